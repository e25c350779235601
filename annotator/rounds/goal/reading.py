"""From rows to the goal's arrays: every image's label, and what has been asked about it."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from django.db.models import Max

from annotator.core.ids import id_array, rows_in
from annotator.images.models import ImageRole
from annotator.knowledge.consensus import audit_votes, audit_winner
from annotator.knowledge.labels import UNUSABLE, Labelling, load_labelling
from annotator.knowledge.models import Attempt
from annotator.knowledge.statements import in_force, one_class
from annotator.projects.classes import current_class_ids
from annotator.projects.models import QuestionKind
from annotator.questions.corrections import REFERENCE_NOISE_RATE
from annotator.questions.models import PAIR_CLAIMS, Claim, Outcome, Reason
from annotator.questions.queue import Draft
from annotator.rounds.candidates import Candidate
from annotator.rounds.goal.held_out import held_out_images
from training.goal.mending import Mender, Shown
from training.goal.survey import Survey
from training.goal.vouching import Name, is_foretold
from training.planning import Question, Rules


class WholeSet:
    """The pool's rows and then the held-out images, as one round sees them."""

    def __init__(self, candidate: Candidate, rules: Rules, busy: set[int]) -> None:
        self.candidate, self.project = candidate, candidate.project
        self.rules, self.busy = rules, busy
        self._held_out = held_out_images(candidate)
        self.image_ids = np.append(candidate.training_set.image_ids, self._held_out.image_ids)
        self.class_ids = id_array(candidate.training_set.class_ids)
        self._order = np.argsort(self.image_ids)
        self.today = current_class_ids(self.project)

    def afresh(self) -> "WholeSet":
        return WholeSet(self.candidate, self.rules, self.busy)

    def rows(self, image_ids: Iterable[int]) -> np.ndarray:
        return rows_in(self.image_ids, image_ids, self._order)

    def draft(self, question: Question, reason: Reason) -> Draft:
        image_ids = self.image_ids[list(question.images)].tolist()
        suggested = self.class_ids[list(question.suggestions)].tolist()
        return Draft(question.kind, image_ids, reason, suggested)

    @cached_property
    def labelling(self) -> Labelling:
        return load_labelling(self.project)

    @cached_property
    def to_label(self) -> Labelling:
        """Of every image that needs a label, even one that no model could read."""
        images = self.candidate.images
        every = self.labelling.at(images.ids[~images.excluded])
        return every.at(every.image_ids[every.source != UNUSABLE])

    @cached_property
    def attempt(self) -> int:
        """The number of the next attempt that is no top-up."""
        return (self.project.certificates.aggregate(last=Max("attempt"))["last"] or 0) + 1

    @cached_property
    def _names(self) -> list[tuple[Name, bool]]:
        """Each full label in force, and whether it was imported."""
        columns = {class_id: column for column, class_id in enumerate(self.class_ids.tolist())}
        said = in_force(self.project).filter(claim=Claim.ONE_OF)
        rows = list(
            said.values_list(
                *("image", "class_ids", "answer__reason", "answer__origin__noise_rate"),
                "answer__question__suggestions",
            )
        )
        names = []
        for row, (_, named, reason, noise, offered) in zip(
            self.rows(row[0] for row in rows).tolist(), rows, strict=True
        ):
            if row >= 0 and (class_id := one_class(named, self.today)) in columns:
                firm = reason == Reason.RULING or noise == REFERENCE_NOISE_RATE
                foretold = is_foretold(named[0], offered or [], len(columns))
                name = Name(row, columns[class_id], firm or foretold)
                names.append((name, reason == Reason.IMPORTED and not firm))
        return names

    @property
    def names(self) -> list[Name]:
        return [name for name, _ in self._names]

    def _marked(self, rows: list[int]) -> np.ndarray:
        return np.bincount(id_array(rows), minlength=len(self.image_ids))

    @cached_property
    def audit_classes(self) -> dict[int, int]:
        votes, sampled, _ = audit_votes(self.project, self.today)
        return {pk: audit_winner(votes[pk]).class_id for pk in sampled & votes.keys()}

    @cached_property
    def survey(self) -> Survey:
        labelling = self.labelling.at(self.image_ids)
        imported = self._marked([name.image for name, imported in self._names if imported])
        failed = self.project.certificates.filter(state=Attempt.TOO_MANY_ERRORS)
        survey = Survey(
            self.candidate.fit,
            self._held_out.beliefs,
            labels=rows_in(self.class_ids, labelling.class_ids),
            counted=labelling.source != UNUSABLE,
            imported=(imported > 0) & (imported == self._marked([n.image for n in self.names])),
            surprises=(
                sum(each.errors for each in failed),
                sum(each.sample * each.foretold for each in failed),
            ),
        )
        # Imported labels are as often wrong as the labels under suspicion, so they judge nothing.
        rows = self.rows(self.audit_classes)
        columns = rows_in(self.class_ids, self.audit_classes.values())
        blind = (rows >= 0) & ~survey.imported[rows]
        return survey.audited(dict(zip(rows[blind].tolist(), columns[blind].tolist(), strict=True)))

    @cached_property
    def shown(self) -> Shown:
        project = self.project
        pairs = list(in_force(project).filter(claim__in=PAIR_CLAIMS).values_list("image", "other"))
        asked = project.answers.filter(retracted_at=None, question__isnull=False)
        passed = asked.filter(outcome__in=[Outcome.UNSURE, Outcome.SKIPPED])
        for first, *others in passed.values_list("question__image_ids", flat=True):
            pairs += [(first, other) for other in others]
        ends = self.rows(np.array(pairs, np.int64).ravel()).reshape(-1, 2)
        named = asked.filter(kind=QuestionKind.LABEL).values_list("question__key", flat=True)
        names, busy = self.rows(map(int, named)), self.rows(self.busy)
        return Shown(
            pairs=ends[(ends >= 0).all(axis=1)],
            names=self._marked(names[names >= 0].tolist()),
            named=self._marked([name.image for name in self.names]) > 0,
            busy=set(busy[busy >= 0].tolist()),
        )

    def mender(self) -> Mender:
        goal = self.project.label_goal or 0
        return Mender(self.survey, self.shown, self.rules, goal, self.attempt)

    def audit_drafts(self) -> list[Draft]:
        """The audit by comparisons. With names alone, it is dealt as in any project."""
        project = self.project
        if not (self.rules.comparisons and self.rules.allows("label")):
            return []
        images = project.images.filter(role=ImageRole.AUDIT, excluded=False).order_by("id")
        sample = images.values_list("id", "true_class")[: project.audit_size]
        asked = project.answers.filter(reason=Reason.AUDIT, retracted_at=None)
        compared, done = defaultdict[int, list[int]](list), {*self.audit_classes, *self.busy}
        for *beside, image_id in asked.exclude(question=None).values_list(
            "question__image_ids", flat=True
        ):
            if not beside:
                done.add(image_id)
            elif min(ends := self.rows([*beside, image_id]).tolist()) >= 0:
                compared[ends[1]].append(ends[0])
        rows = self.rows(pk for pk, truth in sample if truth not in self.today and pk not in done)
        wanted = [row for row in rows.tolist() if row >= 0 and self.survey.counted[row]]
        questions = self.mender().audit_questions(wanted, compared)
        return [self.draft(each, Reason.AUDIT) for each in questions]
