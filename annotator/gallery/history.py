"""What has been said about one image, and how that leads to its label."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from annotator.gallery.labelling import Labelling
from annotator.images.models import Image, thumbnail_url
from annotator.knowledge.predictions import load_predictions
from annotator.projects.classes import class_names
from annotator.questions.models import Claim, Statement, excluded_user_ids
from annotator.rounds.models import ModelVersion

MOST_SHOWN = 100
LONGEST_CHAIN = 8
# A reference image can be in thousands of pairs, so each step of the search reads only so many.
PAIRS_PER_STEP = 400
DOUBT = 0.5


@dataclass(frozen=True)
class Said:
    statement: Statement
    words: str
    other_id: int | None
    # Why it does not count, or counts for little; empty for a sound answer.
    caveat: str

    @property
    def other_url(self) -> str:
        return "" if self.other_id is None else thumbnail_url(self.other_id)


def statements_about(image: Image) -> QuerySet[Statement]:
    return Statement.objects.filter(Q(image=image) | Q(other=image))


def history_of(image: Image, version: ModelVersion | None) -> list[Said]:
    """The newest statements about it, undone and overruled ones too."""
    project = image.project
    related = statements_about(image).select_related("answer__author", "answer__origin")
    names = dict(project.classes.values_list("id", "name")) | class_names(project)
    excluded = excluded_user_ids(project)
    doubted = _doubted(version)
    return [
        Said(
            statement,
            _words(statement, names),
            statement.other_id if statement.image_id == image.pk else statement.image_id,
            _caveat(statement, excluded, doubted),
        )
        for statement in related.order_by("-id")[:MOST_SHOWN]
    ]


def chain_to_name(image: Image, labelling: Labelling, version: ModelVersion | None) -> list[int]:
    """The shortest run of trusted "same" answers from this image to one that somebody named."""
    class_id, doubted = labelling.of(image.pk).class_id, _doubted(version)
    same = Statement.objects.in_force(image.project).filter(claim=Claim.SAME)
    chains = {image.pk: [image.pk]}
    frontier = {image.pk}
    for _ in range(LONGEST_CHAIN):
        touching = same.filter(Q(image__in=frontier) | Q(other__in=frontier)).order_by("id")
        reached = set()
        for statement_id, *ends in touching.values_list("id", "image", "other")[:PAIRS_PER_STEP]:
            near, far = ends if ends[0] in frontier else ends[::-1]
            label = labelling.of(far)
            if far in chains or statement_id in doubted or label.class_id != class_id:
                continue
            chains[far] = [*chains[near], far]
            if label.state == "answered":
                return chains[far]
            reached.add(far)
        frontier = reached
    return []


def _doubted(version: ModelVersion | None) -> set[int]:
    if version is None:
        return set()
    predictions = load_predictions(version)
    return set(predictions.statement_ids[predictions.wrong >= DOUBT].tolist())


def _words(statement: Statement, names: dict[int, str]) -> str:
    classes = list(dict.fromkeys(names[class_id] for class_id in statement.class_ids))
    if statement.claim == Claim.ONE_OF:
        return f"It is {classes[0]}" if len(classes) == 1 else f"One of {', '.join(classes)}"
    if statement.claim == Claim.NONE_OF:
        return f"Not {' or '.join(classes)}"
    if statement.claim == Claim.UNUSABLE:
        return "Empty or unusable"
    return "Same as" if statement.claim == Claim.SAME else "Different from"


def _caveat(statement: Statement, excluded_people: set[int], doubted: set[int]) -> str:
    if statement.answer.retracted_at:
        return "Undone"
    if statement.overruled_by_id:
        return "Overruled"
    if statement.answer.author_id in excluded_people:
        return "Person excluded"
    return "Probably wrong" if statement.pk in doubted else ""
