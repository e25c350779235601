"""How many classes someone could work out from a set of pairs and a few known images."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from annotator.knowledge.pairs import Ints, PairSet, components

NEARLY_ALL = 0.5


@dataclass(frozen=True)
class Exposure:
    """The worst case: the known images are those that give most away. They are not counted."""

    images: int
    classes: int  # the number of groups, where the classes are not known
    from_one_image: int
    from_one_per_class: int
    if_two_classes: int | None = None  # from one image, where the classes are not known

    def sentences(self) -> list[str]:
        said = [
            f"The pairs hold {self.images:,} images. Someone who knows one image's class can work "
            f"out up to {self.from_one_image:,} more. Someone who knows one image for each of "
            f"{self.classes:,} classes can work out up to {self.from_one_per_class:,} more."
        ]
        if self.if_two_classes is not None:
            said.append(
                "The classes are not listed, so each group counts as one. If there are only two, "
                f"one image gives away up to {self.if_two_classes:,} more."
            )
        elif self.classes == 2:
            said.append("With two classes, “different” gives a class away as surely as “same”.")
        if self.from_one_per_class > max(self.classes, NEARLY_ALL * (self.images - self.classes)):
            said.append(
                "The pairs form about one group for each class, so they are the full labelling "
                "without the names."
            )
        return said


def measure_exposure(pairs: PairSet, class_count: int) -> Exposure:
    """`class_count` is 0 or 1 where the classes are not known; each group then counts as one."""
    images, ends = np.unique(np.stack([pairs.first, pairs.second]), return_inverse=True)
    first, second = ends.reshape(2, -1)
    # With two classes, "different" settles the other image's class too.
    tells = pairs.same | (class_count == 2)
    group = components(first[tells], second[tells], len(images))
    sizes = np.bincount(group)
    seeds = np.argsort(-sizes, kind="stable")[: class_count if class_count > 1 else sum(sizes > 1)]
    known = seeds.tolist()
    if class_count > 2:
        known = _eliminate(known, group[first[~tells]], group[second[~tells]], class_count)
    return Exposure(
        images=len(images),
        classes=class_count if class_count > 1 else len(seeds),
        from_one_image=int(sizes.max(initial=1)) - 1,
        from_one_per_class=int(sizes[known].sum()) - len(seeds),
        if_two_classes=None if class_count > 1 else measure_exposure(pairs, 2).from_one_image,
    )


def _eliminate(seeds: list[int], first: Ints, second: Ints, class_count: int) -> list[int]:
    """The seeds, and the groups that differ from every class but one."""
    differs = defaultdict(list)
    for one, other in zip(first.tolist(), second.tolist(), strict=True):
        differs[one].append(other)
        differs[other].append(one)
    class_of = {seed: number for number, seed in enumerate(seeds)}
    ruled_out = defaultdict[int, set[int]](set)
    known = list(seeds)
    for group in known:  # grows as it is walked
        for other in differs[group]:
            ruled_out[other].add(class_of[group])
            if other not in class_of and len(ruled_out[other]) == class_count - 1:
                (class_of[other],) = set(range(class_count)) - ruled_out[other]
                known.append(other)
    return known
