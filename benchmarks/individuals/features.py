"""The grouping library alone, on features, beside a plain method.

    python -m benchmarks.individuals.features FEATURES.npz [--pairs 0 300 1000] [--match]

The file holds `train_x` [N, D] and `train_y` [N]. No pair is spent on the random sample.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, ward
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from training.evidence import Pairs
from training.grouping.matching import Catalogue
from training.grouping.parts import Parts, renumbered
from training.grouping.questions import choose_pairs
from training.grouping.regrouping import regroup
from training.grouping.result import Grouping
from training.grouping.said import Said
from training.grouping.space import Space
from training.learning.arrays import unit

WARD_SIZE = 6


def ours(
    features: np.ndarray, truth: np.ndarray, marks: list[int], burst: int
) -> Iterator[tuple[int, np.ndarray]]:
    """The groups at each of these numbers of pairs, or where nothing is left to ask."""
    space, answers = Space.learn(features), list[tuple[int, int, bool, int]]()
    reduced = space.reduce(features)
    outcome = regroup(Grouping.start(space, len(truth)), reduced, Said.of(Pairs.of([]), len(truth)))
    for mark in marks:
        while len(answers) < mark and len(outcome.doubts.worth):
            count = min(burst, mark - len(answers))
            pairs = choose_pairs(outcome.doubts, outcome.grouping.placing.group, count)
            answers += [(one, other, truth[one] == truth[other], 0) for one, other in pairs]
            outcome = regroup(outcome.grouping, reduced, Said.of(Pairs.of(answers), len(truth)))
        yield len(answers), outcome.grouping.placing.group


def plain(features: np.ndarray, truth: np.ndarray, marks: list[int]) -> Iterator[np.ndarray]:
    """Ward's clusters, then a question about the two nearest groups that no answer sets apart."""
    points = unit(features - features.mean(axis=0))
    group = renumbered(fcluster(ward(points), len(points) // WARD_SIZE, "maxclust"))
    sums, sizes, faces = Parts.of(points, group)
    alike = unit(sums) @ unit(sums).T
    np.fill_diagonal(alike, -np.inf)
    for count in range(max(marks) + 1):
        if count in marks:
            yield group.copy()
        one, other = np.unravel_index(alike.argmax(), alike.shape)
        if truth[faces[one]] == truth[faces[other]]:
            one, other = (one, other) if sizes[one] >= sizes[other] else (other, one)
            group[group == other] = one
            sums[one], sizes[one] = sums[one] + sums[other], sizes[one] + sizes[other]
            apart = np.isinf(alike[one]) | np.isinf(alike[other])
            alike[one] = alike[:, one] = np.where(apart, -np.inf, unit(sums) @ unit(sums[[one]])[0])
            alike[other] = alike[:, other] = -np.inf
        alike[one, other] = alike[other, one] = -np.inf


def matching(features: np.ndarray, truth: np.ndarray) -> str:
    """With true groups. A fifth of the individuals is kept out, and a fifth of all images."""
    rng = np.random.default_rng(0)
    new = np.isin(truth, rng.permutation(np.unique(truth))[: len(np.unique(truth)) // 5])
    tried = rng.random(len(truth)) < 0.2
    rows = np.flatnonzero(~new & ~tried)
    rows = rows[np.argsort(truth[rows])]
    space = Space.learn(features[rows])
    space = space.fitted_to(space.reduce(features[rows]), truth[rows])
    catalogue = Catalogue(space.embed(features[rows]), truth[rows])
    scores, known = catalogue.scores(space.embed(features[tried])), ~new[tried]
    right = (catalogue.numbers[scores.argmax(axis=1)] == truth[tried])[known].mean()
    return f"AUC for new {roc_auc_score(known, scores.max(axis=1)):.3f}, right group {right:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--pairs", type=int, nargs="+", default=[0, 300, 1000])
    parser.add_argument("--burst", type=int, default=50, help="Answers to a round.")
    parser.add_argument("--match", action="store_true")
    options = parser.parse_args()
    stored = np.load(options.file)
    features, truth = stored["train_x"].astype(np.float32), stored["train_y"]
    if options.match:
        print(matching(features, truth), flush=True)
    runs = (
        ours(features, truth, options.pairs, options.burst),
        plain(features, truth, options.pairs),
    )
    for (count, group), baseline in zip(*runs, strict=True):
        scores = [adjusted_rand_score(truth, each) for each in (group, baseline)]
        print(f"{count} pairs: ARI {scores[0]:.3f}, plain method {scores[1]:.3f}", flush=True)


if __name__ == "__main__":
    main()
