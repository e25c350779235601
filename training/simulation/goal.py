"""A simulated project that works to a goal for its labels, and proves it."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from training.constants import USUAL_ERROR
from training.evidence import Evidence, OneOf, Pairs, Source
from training.goal.check_questions import CheckDrafter
from training.goal.checking import Check, Frozen, Opinion, Outcome
from training.goal.mending import Mender, Shown
from training.goal.plans import mending_plan
from training.goal.survey import HeldOut, Survey, Word
from training.goal.vouching import Name, is_foretold, vouched
from training.learning import Pool, fit
from training.planning import Asked, Question
from training.simulation.annotator import SimulatedAnnotator
from training.simulation.scenario import Dataset, Scenario

HELD_OUT_SHARE, VALIDATION_SHARE = 0.15, 0.05
AUDIT_SIZE, AUDIT_SHARE = 100, 1 / 4
BATCH, GROWTH = 30, 0.05
OWNER, FOLDERS, ANNOTATOR = range(3)


@dataclass(frozen=True)
class Stage:
    """The state after a round."""

    seconds: float
    answer_count: int
    share_right: float
    estimate: float
    seconds_left: float


@dataclass(frozen=True)
class Ending:
    certified: bool
    accuracy_low: float | None
    share_right: float
    seconds: float
    check_seconds: float
    answer_count: int
    attempts: int
    sample: int
    errors: int


class GoalRun:
    """The live product's loop on arrays. Rows are shuffled, and the last ones are held out."""

    def __init__(
        self,
        data: Dataset,
        scenario: Scenario,
        goal: float,
        rng: np.random.Generator,
        imported: np.ndarray | None = None,
    ) -> None:
        """`imported` [N] are labels, perhaps wrong, that the images come with."""
        order = rng.permutation(len(data.train_y))
        self.size = size = max(round(len(order) * (1 - HELD_OUT_SHARE)), min(len(order), 2))
        self.truth, self.class_count = data.train_y[order], data.class_count
        votes = None if data.votes is None else data.votes[order]
        annotator_rng, self.rng = rng.spawn(2)
        self.annotator = SimulatedAnnotator(
            self.truth, self.class_count, annotator_rng, scenario.error_rate, votes
        )
        self.pool = Pool.build(data.train_x[order[:size]], self.rng)
        self.held_out = data.train_x[order[size:]]
        self.hints = None if data.hints is None else data.hints[order[:size]]
        self.rules, self.goal = scenario.rules(), goal
        self.pairs: list[tuple[int, int, bool]] = []
        self.names: list[tuple[int, int, int, bool]] = []  # image, class, source, foretold
        if imported is not None:
            self.names += [(row, int(k), FOLDERS, False) for row, k in enumerate(imported[order])]
        elif not scenario.cold:
            examples = replace(self.annotator, truth=self.truth[:size]).examples()
            self.names += [(row, index, OWNER, False) for row, index in examples]
        self.seconds, self.answer_count, self.label_count = 0.0, 0, 0
        self.surprises = np.zeros(2)
        self.audited: dict[int, int] = {}
        self.compared: dict[int, list[int]] = {}
        self.stages: list[Stage] = []

    def run(
        self, budget: float, progress: Callable[[float], None] = lambda seconds: None
    ) -> Ending:
        attempt, check_seconds = 1, 0.0
        while self.seconds < budget:
            mender = self.look(attempt)
            progress(self.seconds)
            count = max(BATCH, round(GROWTH * self.answer_count))
            asked = Asked(question_count=self.answer_count, label_count=self.label_count)
            questions = mending_plan(mender, asked, count, self.rng)
            if self.audit(mender, len(questions) or AUDIT_SIZE) or questions:
                for question in questions:
                    self.answer(question)
                # Validation answers mend no label, but the product asks for them.
                kind = (self.rules.comparisons or ["label"])[0]
                self.seconds += VALIDATION_SHARE * len(questions) * self.rules.price(kind, 1)
                continue
            began, last = self.seconds, not len(mender.order)
            check, outcome = self.check(mender, last)
            check_seconds += self.seconds - began
            if outcome is Outcome.PASSED:
                labels = check.frozen.classes.copy()
                labels[list(check.corrections)] = list(check.corrections.values())
                facts = self.seconds, check_seconds, self.answer_count, attempt, check.sample
                right = float(np.mean(labels == self.truth))
                return Ending(True, check.accuracy_low, right, *facts, len(check.errors))
            if last or outcome is not Outcome.TOO_MANY_ERRORS:
                break
            self.surprises += len(check.errors), check.sample * mender.survey.raw_doubt.mean()
            attempt += 1
        right = float(np.mean(self.look(attempt).survey.labels == self.truth))
        return Ending(
            False, None, right, self.seconds, check_seconds, self.answer_count, attempt - 1, 0, 0
        )

    def audit(self, mender: Mender, count: int) -> bool:
        """Its share of `count` questions, or the rest of it. False if there was nothing to ask."""
        sample = range(self.size, min(self.size + AUDIT_SIZE, len(self.truth)))
        rows = [row for row in sample if row not in self.audited]
        rows = rows if count == AUDIT_SIZE else rows[: round(count * AUDIT_SHARE)]
        questions = [Question("label", (row,), "audit") for row in rows]
        if self.rules.comparisons:
            questions = mender.audit_questions(rows, self.compared)
        for question in questions:
            ((row, reference, said, _),) = self.answer(question)
            assert said is not None
            self.compared.setdefault(row, []).extend(question.images[:-1])
            if reference is None:
                self.audited[row] = said
            elif said:
                self.audited[row] = int(mender.survey.labels[reference])
        return bool(questions)

    def look(self, attempt: int) -> Mender:
        """A round: fit on the pool's answers, then weigh every label."""
        size, count = self.size, len(self.truth)
        pairs = Pairs.of((a, b, same, ANNOTATOR) for a, b, same in self.pairs if max(a, b) < size)
        names = OneOf.of((row, [k], source) for row, k, source, _ in self.names if row < size)
        sources = Source(error_rate=0.001), Source(), Source()
        evidence = Evidence((pairs, names), sources=sources, hints=self.hints)
        fitted = fit(self.pool, evidence, self.class_count, rng=self.rng)
        rates, labels = fitted.rates, fitted.label
        words = [
            Word(row, (k,), True, rates.label[source], False)
            for row, k, source, _ in self.names
            if row >= size
        ] + [
            Word(max(a, b), (labels[min(a, b)],), same, USUAL_ERROR, True)
            for a, b, same in self.pairs
            if min(a, b) < size <= max(a, b) and labels[min(a, b)] >= 0
        ]
        beliefs = HeldOut(self.held_out, words).beliefs(fitted)
        labels, source_of = np.append(labels, beliefs.classes[:, 0]), np.full(count, -1)
        asked = np.zeros(count, np.int64)
        for row, index, source, _ in self.names:
            labels[row], source_of[row] = index, source
            asked[row] += source == ANNOTATOR
        everyone, surprises = np.ones(count, bool), (self.surprises[0], self.surprises[1])
        survey = Survey(fitted, beliefs, labels, everyone, source_of == FOLDERS, surprises)
        survey = survey.audited(self.audited)
        compared = np.array([pair[:2] for pair in self.pairs], np.int64).reshape(-1, 2)
        mender = Mender(
            survey, Shown(compared, asked, source_of >= 0), self.rules, self.goal, attempt
        )
        right = float(np.mean(labels == self.truth))
        self.stages.append(
            Stage(
                self.seconds, self.answer_count, right, survey.share_right, mender.outlook().seconds
            )
        )
        return mender

    def check(self, mender: Mender, last: bool) -> tuple[Check, Outcome]:
        survey, rows = mender.survey, np.arange(len(self.truth))
        frozen = Frozen(rows, survey.labels, int(self.rng.integers(2**62)))
        names = [
            Name(row, k, source == OWNER or foretold) for row, k, source, foretold in self.names
        ]
        references = vouched(names, survey.labels, survey.doubt)
        lookalikes = survey.lookalikes(np.flatnonzero(survey.fit.group >= 0))
        check = Check(frozen, self.goal, mender.attempt, self.rules, [], references, last=last)
        shown = {frozenset(pair[:2]) for pair in self.pairs}
        return follow(check, lookalikes, shown, 1 - survey.share_right, self.answer, self.rng)

    def answer(self, question: Question) -> list[Opinion]:
        first, *others = question.images
        self.seconds += self.rules.price(question.kind, len(others))
        self.answer_count += 1
        if not others:
            index = self.annotator.label(first)
            foretold = is_foretold(index, question.suggestions, self.class_count)
            self.names.append((first, index, ANNOTATOR, foretold))
            self.label_count += 1
            return [Opinion(first, None, index)]
        said = list(zip(others, self.annotator.compare(first, tuple(others)), strict=True))
        self.pairs += [(first, other, bool(same)) for other, same in said]
        return [Opinion(other, first, int(same)) for other, same in said]


def follow(
    check: Check,
    lookalikes: dict[int, int],
    shown: set[frozenset[int]],
    rate: float,
    answer: Callable[[Question], list[Opinion]],
    rng: np.random.Generator,
    batch: int = BATCH,
) -> tuple[Check, Outcome]:
    """Have a check's questions answered until it is decided. `rate` is the errors expected."""
    while True:
        drafter = CheckDrafter(check, lookalikes, shown, rng)
        if (outcome := check.outcome(drafter.has_decoys)) is not Outcome.OPEN:
            return check, outcome
        count = max(batch, round(GROWTH * check.sample))
        questions = drafter.questions(rate, (), len(check.frozen.images))[:count]
        opinions = [opinion for question in questions for opinion in answer(question)]
        if not opinions:
            raise RuntimeError("An undecided check has no question left.")
        check = replace(check, opinions=[*check.opinions, *opinions])
