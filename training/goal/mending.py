"""Which labels to ask about, and when the check becomes cheaper than more mending."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from training.constants import HEAD_START, MENDED, RARE_SLACK, SPREAD, USUAL_ERROR, WORTHWHILE
from training.goal.bounds import Bound, risk_of
from training.goal.check_questions import in_grids, seconds_to_check
from training.goal.survey import Survey
from training.planning.request import GRID_SIZE, Question, Rules

MOST_NAMES, MOST_TRIES, MOST_COMPARISONS = 2, 2, 4  # for one image; tries are with one class
LEAST_DOUBT = 1e-4
LEAST_GROUP = 3
MEMBERS = 8
SUGGESTIONS = 3
STEPS = 30
AUDIT_COVER = 0.9


@dataclass(frozen=True, eq=False)
class Shown:
    """What people have been asked, by the survey's rows."""

    pairs: np.ndarray
    """[M, 2], answered or not."""
    names: np.ndarray
    """[N] how often each image's name was asked for."""
    named: np.ndarray
    """[N] whether somebody has named it, in any way."""
    busy: Collection[int] = ()


@dataclass(frozen=True)
class Outlook:
    """The cheapest way to a certificate from here: so many questions to mend, then the check."""

    mending: int
    answers: float
    seconds: float
    names: float
    """Of the answers."""


@dataclass(frozen=True, eq=False)
class Mender:
    survey: Survey
    shown: Shown
    rules: Rules
    goal: float
    attempt: int = 1

    @cached_property
    def _members(self) -> dict[int, list[int]]:
        """By class, the pool images that answers place there most surely."""
        fit, survey, members = self.survey.fit, self.survey, defaultdict[int, list[int]](list)
        pool = slice(len(fit.pool))
        placed = (fit.group == survey.labels[pool]) & (fit.group >= 0) & (fit.unusable < 0.5)
        rows = np.flatnonzero(placed & (survey.doubt[pool] < 0.5))
        for row in rows[np.argsort(survey.doubt[rows], kind="stable")].tolist():
            if len(kept := members[int(fit.group[row])]) < MEMBERS:
                kept.append(row)
        return dict(members)

    @cached_property
    def _by_name(self) -> np.ndarray:
        """[N] whether only a name can help. A comparison never overturns a name."""
        survey, count = self.survey, len(self.survey.labels)
        compared = np.bincount(self.shown.pairs.ravel(), minlength=count)
        # An image that stands for its class has been shown often, but is not hard.
        hard = (compared >= MOST_COMPARISONS) & (survey.doubt > 0.1)
        matchless = ~np.isin(survey.classes[:, 0], list(self._members))
        return self.shown.named | hard | matchless | (not self.rules.comparisons)

    @cached_property
    def _askable(self) -> np.ndarray:
        survey = self.survey
        may_name = self.rules.allows("label") & (self.shown.names < MOST_NAMES)
        classes = np.append(survey.labels, -1)[self.shown.pairs[:, ::-1]]
        tried = self.shown.pairs[classes == survey.classes[self.shown.pairs, 0]]
        may_compare = np.bincount(tried, minlength=len(survey.labels)) < MOST_TRIES
        return np.where(self._by_name, may_name, may_compare) & (survey.doubt > LEAST_DOUBT)

    @cached_property
    def _due(self) -> np.ndarray:
        """[N] whether an image may belong to a class that is losing too many of its images."""
        survey, sizes = self.survey, np.append(self.survey.class_sizes, 0)
        astray = survey.chances * (survey.classes != survey.labels[:, None])
        astray *= survey.counted[:, None]
        lost = np.bincount(survey.classes.ravel() % len(sizes), astray.ravel(), len(sizes))
        neglected = lost > np.maximum(RARE_SLACK * (1 - self.goal) * sizes, 0.5)
        return np.any(neglected[survey.classes] & (astray > 0.1), axis=1) & self._askable

    @cached_property
    def _prices(self) -> np.ndarray:
        rules = self.rules
        size = {"pair": 1, "grid": GRID_SIZE // 3}
        compare = min((rules.price(k, size[k]) / size[k] for k in rules.comparisons), default=0)
        return np.where(self._by_name, rules.price("label"), compare)

    @cached_property
    def order(self) -> np.ndarray:
        """The rows worth asking about: those of neglected classes, then by doubt for the price."""
        rows = np.flatnonzero(self._askable)
        worth = self.survey.doubt[rows] / self._prices[rows]
        return rows[np.lexsort((-worth, ~self._due[rows]))]

    @cached_property
    def unconfirmed(self) -> list[int]:
        """A typical image of each class that has labels but no named image, largest first.

        A group that fits no class counts as one, as only a name gives its images labels.
        """
        survey, fit = self.survey, self.survey.fit
        if not self.rules.allows("label"):
            return []
        labels, pool = survey.labels.copy(), slice(len(fit.pool))
        unnamed = np.flatnonzero((labels[pool] < 0) & (fit.group >= fit.class_count))
        unnamed = unnamed[np.bincount(fit.group[unnamed])[fit.group[unnamed]] >= LEAST_GROUP]
        labels[unnamed] = fit.group[unnamed]
        lacking = ~np.isin(labels, labels[self.shown.named & survey.counted]) & (labels >= 0)
        rows = np.flatnonzero((lacking & survey.counted & (self.shown.names == 0))[pool])
        sureness = np.where(survey.labels[rows] < 0, 1, 1 - survey.doubt[rows])
        merit = sureness * (1 + fit.pool.typicality[rows] + (fit.group[rows] >= 0))
        rows = rows[np.argsort(-merit)]
        _, first, sizes = np.unique(labels[rows], return_index=True, return_counts=True)
        return rows[first[np.argsort(-sizes, kind="stable")]].tolist()

    @cached_property
    def steps_left(self) -> int:
        """The questions to ask before the check, if each mends only its own label."""
        return self._cheapest_way(0).mending

    def outlook(self) -> Outlook:
        return self._cheapest_way(SPREAD if self.steps_left else 0)

    def _cheapest_way(self, spread: float) -> Outlook:
        survey, rules, order = self.survey, self.rules, self.order
        count, confirming = max(int(survey.counted.sum()), 1), len(self.unconfirmed)
        bound = _usual_bound(count, self.goal, self.attempt)
        wrong = survey.doubt.sum()
        left = wrong - MENDED * np.append(0, survey.doubt[order].cumsum())
        spent = np.append(0, self._prices[order].cumsum())
        names = np.append(0, self._by_name[order].cumsum())
        known = len(self.shown.pairs) + self.shown.named.sum() + HEAD_START * len(self._members) + 1
        steps = np.geomspace(1, len(order) + 1, STEPS).round().astype(int) - 1
        options = []
        for step in np.unique(steps.clip(int(self._due.sum()))).tolist():
            rate = min(left[step], wrong * (known / (known + step)) ** spread) / count
            sample = bound.expected_sample(rate)
            seconds, answers = seconds_to_check(rules, sample / max(len(self._members), 1))
            more_names = (confirming + sample * rate) * rules.allows("label")
            outlook = Outlook(
                mending=confirming + step,
                answers=step + sample * answers + more_names,
                seconds=spent[step] + sample * seconds + more_names * rules.price("label"),
                names=names[step] + more_names + sample * (not rules.comparisons),
            )
            # A long check is no way round mending: it would be given up.
            seconds = outlook.seconds * (1 + WORTHWHILE * bool(outlook.mending))
            options.append((max(rate / (1 - self.goal), 0.5), seconds, step, outlook))
        return min(options)[-1]

    def questions(self, rows: Sequence[int], rng: np.random.Generator) -> list[Question]:
        """Each of these rows beside its likeliest class, or to be named."""
        survey, rules = self.survey, self.rules
        rows = [row for row in rows if row not in self.shown.busy]
        near = self.shown.pairs[np.isin(self.shown.pairs, rows).any(axis=1)]
        spent = set(map(frozenset, near.tolist()))
        drafted: list[tuple[int, Question]] = []
        places, compared = {row: place for place, row in enumerate(rows)}, []
        for row in rows:
            if self._by_name[row]:
                drafted.append((places[row], self.name(row, "doubt")))
            else:
                compared.append((row, int(survey.classes[row, 0])))
        for index, images in in_grids(compared, rules):
            members = [each for each in self._members[index] if each not in images]
            repeats = Counter(
                m for m in members for image in images if frozenset((m, image)) in spent
            )
            if members:
                reference = min(rng.permutation(members).tolist(), key=repeats.__getitem__)
                kind = "pair" if len(images) == 1 and rules.allows("pair") else "grid"
                shown = (reference, *rng.permutation(images).tolist())
                drafted.append((places[images[0]], Question(kind, shown, "doubt")))
        return [question for _, question in sorted(drafted, key=lambda each: each[0])]

    def audit_questions(
        self, rows: Sequence[int], compared: Mapping[int, list[int]]
    ) -> list[Question]:
        """For audit images: beside a named image of the likeliest class, and named if two fail.

        It waits until most classes have such an image, or the sample would favour those that do.
        """
        survey = self.survey
        named = np.flatnonzero(
            (self.shown.named & survey.counted & (survey.doubt < 0.5))[: len(survey.fit.pool)]
        )
        named = named[np.argsort(-survey.doubt[named], kind="stable")]
        surest = dict(zip(survey.labels[named].tolist(), named.tolist(), strict=True))
        if np.isin(survey.labels, list(surest)).mean() < AUDIT_COVER and self.unconfirmed:
            return []
        questions, kind = [], self.rules.comparisons[0]
        for row in rows:
            reference = surest.get(int(survey.classes[row, 0]))
            tried = survey.labels[compared.get(row, [])]
            if (
                reference is not None
                and len(tried) < MOST_TRIES
                and survey.labels[reference] not in tried
            ):
                questions.append(Question(kind, (reference, row), "audit"))
            elif row in compared or not self.unconfirmed:
                questions.append(Question("label", (row,), "audit"))
        return questions

    def name(self, row: int, reason: str) -> Question:
        likely = self.survey.classes[row, :SUGGESTIONS][
            self.survey.chances[row, :SUGGESTIONS] > 0.01
        ]
        return Question("label", (row,), reason, tuple(likely.tolist()))


@lru_cache(maxsize=8)
def _usual_bound(count: int, goal: float, attempt: int) -> Bound:
    return Bound(count, goal, risk_of(attempt), (1 - USUAL_ERROR) ** 2)
