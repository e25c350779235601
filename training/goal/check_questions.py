"""A check's questions: the cheapest that lead nobody, with known "different" pairs mixed in."""

from collections.abc import Collection, Mapping, Sequence
from itertools import islice

import numpy as np

from training.goal.checking import NO_CLASS, Check, Verdict
from training.planning.request import GRID_SIZE, Question, Rules

DECOY_SHARE = 0.2


def seconds_to_check(rules: Rules, per_class: float) -> tuple[float, float]:
    """The seconds and the answers for one label, where each class has so many to check."""
    shown = 1 / (1 - DECOY_SHARE)
    size = float(np.clip(per_class * shown, 1, GRID_SIZE))
    options = {
        "label": (rules.price("label"), 1.0),
        "pair": (shown * rules.price("pair"), shown),
        "grid": (shown * rules.price("grid", round(size)) / round(size), shown / size),
    }
    return min(cost for kind, cost in options.items() if rules.allows(kind))


class CheckDrafter:
    """The check's next questions, with known "different" pairs mixed in."""

    def __init__(
        self,
        check: Check,
        lookalikes: Mapping[int, int],
        shown: Collection[frozenset[int]],
        rng: np.random.Generator,
    ) -> None:
        """`lookalikes` gives sure images their next likeliest class. `shown` pairs are avoided."""
        self._check, self._shown, self._rng = check, shown, rng
        used = {opinion.image for opinion in check.opinions}
        self._decoys = {
            image: index
            for image, index in rng.permutation(list(lookalikes.items())).tolist()
            if image not in used and check.frozen.class_of(image) not in (NO_CLASS, index)
            if index in check.references and image not in check.gone
        }

    @property
    def has_decoys(self) -> bool:
        return bool(self._decoys)

    def questions(self, rate: float, busy: Collection[int], most: int) -> list[Question]:
        """`rate` is the share of errors to expect, and `busy` images are in people's hands."""
        check, rules = self._check, self._check.rules
        # Grids fill up only when drafted far ahead. Pairs can stop at the first possible moment.
        needed = check.sample_needed(rate if rules.allows("grid") else 0)
        per_class = (needed - check.sample) / max(len(check.references), 1)
        by_name = rules.allows("label") and seconds_to_check(rules, per_class)[0] >= rules.price(
            "label"
        )
        wanted = dict.fromkeys(check.doubted)
        for image, index in check.frozen.in_order(min(needed, check.sample + most)):
            if check.verdict(image, index) is Verdict.UNSEEN:
                wanted[image] = None
        names, compared, founding = [], [], set[int]()
        for image in wanted:
            index = check.frozen.class_of(image)
            if check.opinions_on(image):
                names += [] if image in busy else [self._second_opinion(image, index)]
            elif set(check.references.get(index, ())) - {image} and not by_name:
                compared += [] if image in busy else [(image, index)]
            # One name gives the class a reference, and then the rest of it can be compared.
            elif by_name or index not in founding or index == NO_CLASS:
                founding.add(index)
                names += [] if image in busy else [Question("label", (image,), "sample")]
        if not wanted and not busy:
            return names + self._comparisons(self._draw_decoys(check.decoys_owed))
        return names + self._comparisons(self._with_decoys(compared))

    def _second_opinion(self, image: int, index: int) -> Question:
        if self._check.rules.allows("label"):
            return Question("label", (image,), "second opinion")
        kind = self._check.rules.comparisons[0]
        return Question(kind, (self._reference(index, [image]), image), "second opinion")

    def _with_decoys(self, compared: list[tuple[int, int]]) -> list[tuple[int, int]]:
        mixed, sampled = [], dict(compared)
        self._decoys = {key: value for key, value in self._decoys.items() if key not in sampled}
        counts = self._rng.geometric(1 - DECOY_SHARE, len(compared)) - 1
        for (image, index), count in zip(compared, counts.tolist(), strict=True):
            # A decoy joins the grid of a sampled image, so that it costs no grid of its own.
            beside = index if self._check.rules.allows("grid") else None
            mixed += [*self._draw_decoys(count, beside), (image, index)]
        return mixed

    def _draw_decoys(self, count: int, beside: int | None = None) -> list[tuple[int, int]]:
        if not count:
            return []
        class_of = self._check.frozen.class_of
        alike = (image for image, index in self._decoys.items() if beside in (None, index))
        others = (image for image in self._decoys if class_of(image) != beside)
        drawn = list(islice(alike, count)) or list(islice(others, count))
        pairs = [(image, self._decoys.pop(image)) for image in drawn]
        return pairs if beside is None else [(image, beside) for image in drawn]

    def _comparisons(self, wanted: list[tuple[int, int]]) -> list[Question]:
        rules, questions = self._check.rules, []
        for index, images in in_grids(wanted, rules):
            # A reference that is itself being checked stands beside another one.
            if not set(self._check.references[index]) - set(images):
                groups = [[image] for image in images]
            else:
                groups = [self._rng.permutation(images).tolist() if images[1:] else images]
            for group in groups:
                kind = "pair" if len(group) == 1 and rules.allows("pair") else "grid"
                questions.append(Question(kind, (self._reference(index, group), *group), "sample"))
        return questions

    def _reference(self, index: int, images: list[int]) -> int:
        """One that these have not been seen beside, where there is any."""
        others = [each for each in self._check.references[index] if each not in images]
        return (
            others[0]
            if len(others) == 1
            else min(
                self._rng.permutation(others).tolist(),
                key=lambda other: sum(frozenset((other, each)) in self._shown for each in images),
            )
        )


def in_grids(wanted: Sequence[tuple[int, int]], rules: Rules) -> list[tuple[int, list[int]]]:
    """(image, class) couples as classes with their images, packed as far as the rules allow."""
    size = GRID_SIZE if rules.allows("grid") else 1
    grids: list[tuple[int, list[int]]] = []
    filling: dict[int, list[int]] = {}
    for image, index in wanted:
        if index not in filling or len(filling[index]) == size:
            filling[index] = []
            grids.append((index, filling[index]))
        filling[index].append(image)
    return grids
