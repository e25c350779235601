"""The mix of questions in a plan."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from training.constants import MERGE_SHARE
from training.learning import Fit
from training.planning.discovery import discovery_share, novelty_share
from training.planning.drafting import Drafter
from training.planning.request import Asked, Plan, Question, Rules


def plan(
    fit: Fit, rules: Rules, asked: Asked | None = None, *, count: int, rng: np.random.Generator
) -> Plan:
    """Up to `count` questions, ordered so that every prefix is a good batch."""
    asked = asked or Asked()
    mix = _Mix(fit, rules, asked, count, rng)
    awaited = bool(np.any(mix.drafter.history.open & ~mix.drafter.history.free))
    questions: list[Question] = []
    while len(questions) < max(count, 1) and (question := mix.draw()):
        questions.append(question)
    return Plan(questions[:count], settled=not questions and not awaited)


class _Mix:
    """Gives each reason for asking its share of the questions, within the cap on labels."""

    def __init__(
        self, fit: Fit, rules: Rules, asked: Asked, count: int, rng: np.random.Generator
    ) -> None:
        self.drafter = Drafter(fit, rules, asked, count, rng)
        self._rules, self._rng = rules, rng
        missing = int(np.sum(~fit.known[: fit.class_count]))
        self._searching = fit.new_classes or missing > 0
        guessed = int(np.count_nonzero(fit.name_doubt))
        self._confirming_share = discovery_share(fit) if guessed and rules.allows("label") else 0.0
        self._discovery_share = discovery_share(fit) if self._searching else 0.0
        # Later labels would be chosen blind to what the first ones find.
        self._discoveries_left = 2 * missing + 2 if missing and self._discovery_share else 0
        self._novelty_share = novelty_share(fit) if self._searching else 0.0
        self._has_groups = len(fit.anchors) > 0
        # Allowance that went unused is not saved up for a burst of labels.
        self._allowance = min(rules.label_share * asked.question_count - asked.label_count, 0.99)

    def draw(self) -> Question | None:
        """The next question, or None when nothing is left to ask."""
        self._allowance = min(self._allowance + self._rules.label_share, 1.0)
        question = next(filter(None, (draft() for draft in self._drafts())), None)
        if question and question.kind == "label":
            self._allowance -= 1
            self._discoveries_left -= question.reason == "discovery"
        return question

    def _drafts(self) -> Iterator[Callable[[], Question | None]]:
        """Ways to fill the next place: those whose turn it is, then any that has a question."""
        drafter, rules = self.drafter, self._rules
        may_label = rules.allows("label") and (rules.labels_only or self._allowance > 1 - 1e-9)
        may_discover = rules.allows("label") and self._discoveries_left > 0
        if self._is_due(rules.random_share):
            yield drafter.random_pair
        if self._confirming_share and self._is_due(self._confirming_share):
            yield drafter.confirmation
        if may_discover and self._is_due(self._discovery_share):
            yield partial(drafter.novel_label, "discovery")
        searching_share = max(self._discovery_share, 0.1 if rules.labels_only else 0.5)
        if may_label and (self._has_groups or (self._searching and self._is_due(searching_share))):
            yield partial(drafter.novel_label, "explore")
        if self._is_due(MERGE_SHARE):
            yield drafter.merge
        if self._is_due(self._novelty_share):
            yield drafter.novel_comparison
        yield partial(drafter.most_valuable, may_label)
        yield drafter.merge
        if self._confirming_share:
            yield partial(drafter.confirmation, even_if_not_due=True)
        if may_discover or (may_label and self._searching):
            yield partial(drafter.novel_label, "discovery" if may_discover else "explore")
        if self._searching:
            yield drafter.novel_comparison

    def _is_due(self, share: float) -> bool:
        return bool(self._rng.random() < share)
