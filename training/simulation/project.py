"""A simulated project: the answers so far, and the rounds that lead to more."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from training.evidence import Evidence, OneOf, Pairs, Source
from training.learning import Fit, Pool, fit
from training.learning.names import Names
from training.planning import Asked, Question, Rules, plan
from training.planning.request import KINDS
from training.simulation.annotator import SimulatedAnnotator

GROWTH = 0.2  # each batch adds this share to the time spent, so rounds grow as its logarithm
LEAST_BATCH = 10
OWNER = 0


@dataclass(eq=False)
class SimulatedProject:
    """Runs the loop of fit, plan and answer. Source 0 is the owner; any annotator may be next."""

    pool: Pool
    class_count: int
    rules: Rules
    annotators: Sequence[SimulatedAnnotator]
    rng: np.random.Generator
    sources: Sequence[Source] = (Source(error_rate=0.001),)
    hints: np.ndarray | None = None
    pairs: list[tuple[int, int, bool, int]] = field(default_factory=list)
    labels: list[tuple[int, list[int], int]] = field(default_factory=list)
    seconds: float = 0.0
    question_count: int = 0
    label_count: int = 0
    _fit: Fit | None = None

    def give_examples(self, examples: Sequence[tuple[int, int]]) -> None:
        """Add the owner's free labels."""
        self.labels += [(image, [index], OWNER) for image, index in examples]
        self._fit = None

    def use_pool(self, pool: Pool) -> None:
        """Switch to other features of the same images."""
        self.pool, self._fit = pool, None

    def evidence(self) -> Evidence:
        """Everything answered so far."""
        answers = Pairs.of(self.pairs), OneOf.of(self.labels)
        return Evidence(answers, sources=self.sources, hints=self.hints)

    def fitted(self) -> Fit:
        """A quick round on the answers so far."""
        if self._fit is None:
            self._fit = fit(self.pool, self.evidence(), self.class_count, rng=self.rng)
        return self._fit

    def named(self) -> np.ndarray | None:
        """[N, K] the class names' guess, for a baseline, unless the labels have refuted it."""
        names = Names.weigh(self.pool, self.evidence())
        return names.chances if names else None

    def work_until(
        self,
        budget: float,
        progress: Callable[[float], None] | None = None,
        most_questions: float = np.inf,
    ) -> None:
        """Answer planned questions until the next does not fit the budget, or none is left."""
        while self.question_count < most_questions:
            kind = "grid" if self.rules.allows("grid") else self.rules.kinds[0]
            least = LEAST_BATCH * self.rules.price(kind, 1)
            stop = self.seconds + max(least, GROWTH * self.seconds)
            stop = budget if stop + (stop - self.seconds) / 2 > budget else stop
            if self.seconds + self._cheapest() > budget:
                return
            count = int((stop - self.seconds) / self.rules.price(kind)) + 2
            asked = Asked(question_count=self.question_count, label_count=self.label_count)
            batch = plan(self.fitted(), self.rules, asked, count=count, rng=self.rng).questions
            for question in batch:
                if self.seconds >= stop or self.question_count >= most_questions:
                    break
                if not self.answer(question, budget):
                    return
            if progress:
                progress(self.seconds)
            if not batch:
                return

    def answer(self, question: Question, budget: float = np.inf) -> bool:
        """Have an annotator answer, unless that would pass the budget."""
        if self.seconds + self.price(question) > budget + 1e-6:
            return False
        # In strict turns, every tenth question, and so every label, could fall to one person.
        person = int(self.rng.integers(len(self.annotators))) if len(self.annotators) > 1 else 0
        self.put_to(person, question)
        return True

    def price(self, question: Question) -> float:
        """The seconds that a question takes."""
        return self.rules.price(question.kind, len(question.images) - 1)

    def put_to(self, person: int, question: Question) -> None:
        """Record one annotator's answer, and the time that it took."""
        first, *others = question.images
        annotator, source = self.annotators[person], OWNER + 1 + person
        if not KINDS[question.kind].candidates:
            self.labels.append((first, [annotator.label(first)], source))
            self.label_count += 1
        else:
            verdicts = zip(others, annotator.compare(first, tuple(others)), strict=True)
            self.pairs += [(first, other, same, source) for other, same in verdicts]
        self.seconds += self.price(question)
        self.question_count += 1
        self._fit = None

    def _cheapest(self) -> float:
        return min(self.rules.price(kind, 1) for kind in self.rules.kinds) - 1e-6
