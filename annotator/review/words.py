"""The evidence as distinct things said, each with everyone who said it."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import Q

from annotator.knowledge.known import Topic, topic_of
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, Reason, Statement


@dataclass(eq=False)
class Word:
    topic: Topic
    claim: str
    class_ids: frozenset[int]
    statement_ids: list[int] = field(default_factory=list)
    ruling: bool = False
    # The model's chance that it is wrong.
    doubt: float = 0

    @property
    def label(self) -> int | None:
        """The class, if this names exactly one."""
        named = self.claim == Claim.ONE_OF and len(self.class_ids) == 1
        return min(self.class_ids) if named else None

    @property
    def definite(self) -> bool:
        return self.claim in PAIR_CLAIMS or self.label is not None

    def rules_out(self, class_id: int) -> bool:
        return (class_id in self.class_ids) == (self.claim == Claim.NONE_OF)


def unfit_images(project: Project) -> set[int]:
    marks = Statement.objects.in_force(project).filter(claim=Claim.UNUSABLE)
    excluded = project.images.filter(excluded=True)
    return {*marks.values_list("image_id", flat=True), *excluded.values_list("id", flat=True)}


def load_words(project: Project, doubts: dict[int, float]) -> dict[Topic, list[Word]]:
    """Each speaker's last word on each image and pair. A ruling silences the rest.

    Checks are left out: a failed one is a mark against its author, and nothing to settle.
    """
    classes, unfit = current_class_ids(project), unfit_images(project)
    statements = Statement.objects.in_force(project).order_by("id")
    rows = statements.exclude(Q(claim=Claim.UNUSABLE) | Q(answer__reason=Reason.CHECK)).values_list(
        *("id", "image_id", "other_id", "claim", "class_ids", "answer__reason"),
        *("answer__author", "answer__origin", "answer__imported_author"),
    )
    last: defaultdict[Topic, dict[object, Word]] = defaultdict(dict)
    for pk, image_id, other_id, claim, class_ids, reason, *speaker in rows.iterator():
        if image_id == other_id or unfit.intersection((image_id, other_id)):
            continue
        if all(each in classes for each in class_ids):
            today = frozenset(classes[each] for each in class_ids)
            ruling = reason == Reason.RULING
            word = Word(topic_of(image_id, other_id), claim, today, [pk], ruling, doubts.get(pk, 0))
            voice = Reason.RULING if ruling else tuple(speaker)
            last[word.topic][voice if word.definite else pk] = word
    return {
        topic: [said[Reason.RULING]] if Reason.RULING in said else _merged(list(said.values()))
        for topic, said in last.items()
    }


def _merged(words: list[Word]) -> list[Word]:
    distinct: dict[object, Word] = {}
    for word in words:
        first = distinct.setdefault((word.claim, word.class_ids), word)
        if first is not word:
            first.statement_ids += word.statement_ids
            first.ruling |= word.ruling
            first.doubt = max(first.doubt, word.doubt)
    return list(distinct.values())
