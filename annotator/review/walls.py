"""Confirming a class in bulk: which images a wall shows, and the one answer that it makes."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from annotator.core.errors import Refusal
from annotator.core.ids import id_array
from annotator.images.models import Image
from annotator.knowledge.labels import NONE, Labelling, ModelView, load_labelling
from annotator.knowledge.refusals import refused_classes
from annotator.knowledge.statements import excluded_ids, follow_merges, in_force, one_class
from annotator.projects.access import Access
from annotator.projects.classes import current_class_ids
from annotator.projects.models import ImageClass, Project, QuestionKind
from annotator.projects.revisions import lock_tally, raise_classes_revision
from annotator.questions.budget import pays
from annotator.questions.models import (
    Answer,
    Claim,
    Lane,
    Question,
    QuestionState,
    Reason,
    key_for,
)
from annotator.questions.queue import Draft, add_questions
from annotator.questions.recording import (
    forget_examples,
    label_statement,
    record_answers,
    retract,
)

WALL_SIZE = 24
EXAMPLES = 4
# Nobody looks at one wall for longer, so the rest was a break.
MAX_SECONDS = 600


@dataclass(frozen=True)
class Progress:
    image_class: ImageClass
    total: int
    left: int

    @property
    def confirmed(self) -> int:
        return self.total - self.left


class Walls:
    """A project's present labels, and which of them a reviewer has yet to confirm."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.model = ModelView.of(project)
        self.labelling: Labelling = load_labelling(project, self.model)
        self.references = id_array(
            project.images.filter(is_reference=True).values_list("id", flat=True)
        )
        ids = self.labelling.image_ids
        self.counts = ~np.isin(ids, excluded_ids(project))
        self.confirmed = self._vouched_for() | np.isin(ids, self.references)

    def _vouched_for(self) -> np.ndarray:
        today, ids = current_class_ids(self.project), self.labelling.image_ids
        said = in_force(self.project).filter(
            claim=Claim.ONE_OF, answer__reason__in=[Reason.BULK, Reason.RULING]
        )
        rows = said.values_list("image_id", "class_ids")
        named = [(image, one_class(class_ids, today) or NONE) for image, class_ids in rows]
        image_ids, class_ids = np.array(named, np.int64).reshape(-1, 2).T
        return np.isin(ids, image_ids[self.labelling.at(image_ids).class_ids == class_ids])

    @cached_property
    def progress(self) -> list[Progress]:
        """Of each class that has images, in the order of the class list."""
        total = Counter(self.labelling.class_ids[self.counts].tolist())
        left = Counter(self.labelling.class_ids[self.counts & ~self.confirmed].tolist())
        classes = self.project.classes.current()
        return [Progress(each, total[each.pk], left[each.pk]) for each in classes if total[each.pk]]

    def next_after(self, class_id: int | None) -> ImageClass | None:
        """The next other class that has images left, going round the list."""
        ids = [each.image_class.pk for each in self.progress]
        start = ids.index(class_id) + 1 if class_id in ids else 0
        ahead = self.progress[start:] + self.progress[:start]
        waiting = (each.image_class for each in ahead if each.left)
        return next((each for each in waiting if each.pk != class_id), None)

    def least_sure(self, image_class: ImageClass) -> list[Image]:
        labels = self.labelling
        rows = np.flatnonzero((labels.class_ids == image_class.pk) & self.counts & ~self.confirmed)
        # The model judges no answer about a held-out image, so only its own guess shows its doubt.
        doubted = labels.disputed[rows] | self._guessed_otherwise(rows)
        rows = rows[np.lexsort((labels.confidence[rows], ~doubted))]
        return self._images(labels.image_ids[rows[:WALL_SIZE]].tolist())

    def _guessed_otherwise(self, rows: np.ndarray) -> np.ndarray:
        if (judge := self.model.judge) is None:
            return np.zeros(len(rows), bool)
        guesses = np.append(judge.class_ids, NONE)[judge.rows(self.labelling.image_ids[rows])]
        guesses = follow_merges(guesses, current_class_ids(self.project))
        return (guesses != NONE) & (guesses != self.labelling.class_ids[rows])

    def examples(self, image_class: ImageClass) -> list[Image]:
        """References, then what reviewers have confirmed, then whatever has the best support."""
        labels = self.labelling
        rows = np.flatnonzero((labels.class_ids == image_class.pk) & self.counts)
        is_reference = np.isin(labels.image_ids[rows], self.references)
        keys = labels.confidence[rows], labels.source[rows], self.confirmed[rows], is_reference
        best = rows[np.lexsort(keys)[::-1]]
        # A guess would make a poor example, and so would a disputed label.
        sound = [
            image_id
            for image_id in labels.image_ids[best[:EXAMPLES]].tolist()
            if (label := labels.of(image_id)).source != "predicted" and not label.disputed
        ]
        return self._images(sound)

    def unnamed_odd_ones(self) -> list[int]:
        """Those that nobody has given another class yet."""
        tapped = np.unique(refused_classes(self.project)[:, 0])
        tapped = np.setdiff1d(tapped, self.labelling.image_ids[~self.counts]).tolist()
        return [pk for pk in tapped if self.labelling.of(pk).source in ("", "predicted")]

    def _images(self, image_ids: list[int]) -> list[Image]:
        found = self.project.images.in_bulk(image_ids)
        return [found[each] for each in image_ids if each in found]


def own_walls(access: Access) -> QuerySet[Answer]:
    """The person's answers to walls, newest first."""
    return access.project.answers.filter(
        author=access.user, kind=QuestionKind.GRID, reason=Reason.BULK
    ).order_by("-id")


@transaction.atomic
def answer_wall(
    access: Access, class_id: int, shown: Collection[int], odd: Collection[int], seconds: float
) -> None:
    """The images shown are of this class, but for the odd ones. Sent twice, it counts once."""
    project = access.project
    spent = lock_tally(project).money_spent
    if not project.classes.current().filter(pk=class_id).exists():
        raise Refusal("That class was merged or removed meanwhile, so nothing was saved.")
    if not set(odd) <= set(shown):
        raise Refusal("An odd one out must be on the wall. Nothing was saved.")
    present = project.images.filter(pk__in=shown).values_list("id", flat=True)
    said = [label_statement(pk, [class_id], negated=pk in odd) for pk in sorted(present)]
    if not said:
        raise Refusal("Those images are no longer in the project.")
    if last := own_walls(access).filter(retracted_at=None).first():
        earlier = last.statements.order_by("image_id").values_list("image_id", "claim", "class_ids")
        if list(earlier) == [(each.image_id, each.claim, each.class_ids) for each in said]:
            return
    seconds = min(seconds, MAX_SECONDS)
    price = project.price_of(QuestionKind.GRID, seconds, access.role)
    answer = Answer(
        kind=QuestionKind.GRID,
        reason=Reason.BULK,
        author=access.user,
        author_role=access.role,
        seconds=seconds,
        cost=0 if price and not pays(access, spent) else price,
    )
    record_answers(project, [(answer, said)])
    tapped = [each.image_id for each in said if each.claim == Claim.NONE_OF]
    if forget_examples(project, [label_statement(pk, [class_id]) for pk in tapped]):
        raise_classes_revision(project)
    if QuestionKind.LABEL in project.question_kinds:
        _questions_about(project, tapped).update(state=QuestionState.CLOSED)
        drafts = (Draft(QuestionKind.LABEL, [pk], Reason.CLEANING) for pk in tapped)
        add_questions(project, Lane.REQUESTED, drafts)


@transaction.atomic
def undo_wall(answer: Answer) -> None:
    lock_tally(answer.project)
    answer.refresh_from_db()
    if answer.retracted_at is None:
        retract(answer)
        tapped = answer.statements.filter(claim=Claim.NONE_OF).values_list("image_id", flat=True)
        _questions_about(answer.project, list(tapped)).update(state=QuestionState.CLOSED)


def _questions_about(project: Project, image_ids: list[int]) -> QuerySet[Question]:
    """The open ones that an odd one out raised."""
    asked = project.questions.filter(key__in=[key_for([pk]) for pk in image_ids])
    return asked.filter(lane=Lane.REQUESTED, reason=Reason.CLEANING).exclude(
        state=QuestionState.CLOSED
    )
