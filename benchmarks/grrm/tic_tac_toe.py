"""Figure 3: who wins at tic-tac-toe, from the upper left 2×2 cells of the final board."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.grrm import protocol
from benchmarks.grrm.protocol import Confusions, cross_validated, robust_distribution
from training.grrm import schemes
from training.grrm.problem import Space, indicators
from training.grrm.rules import most_probable
from training.grrm.transformations import Kernel, binary_noise, parallel, symmetric_noise

# Cells are numbered row by row.
BLOCK = [0, 1, 3, 4]
MIDDLE_COLUMN = [1, 4, 7]
PRIVILEGED = [0, 1, 3, 4, 5, 7, 8]
BLOCKS = Space(np.array(list(product(range(3), repeat=4))), 2, statistic=indicators)
KINDS = ("standard", "noisy", "other domain", "privileged")
START = 80
NOISE = binary_noise(0.1, 0.3)
REGULARISATIONS = (0.003, 0.01, 0.03)


def load(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """Boards (n, 9) of 0, 1 and 2, and labels with 1 for a win for x."""
    table = np.loadtxt(path, str, delimiter=",", skiprows=1)
    return np.searchsorted(["b", "o", "x"], table[:, :-1]), (table[:, -1] == "positive").astype(int)


def noisy_both_ways(
    boards: np.ndarray, y: np.ndarray, rng: np.random.Generator, *, rate: float
) -> Confusions:
    """Figure 3a. Scores are the exact expectation over misread test cells."""
    train, test = protocol.split(y, 0.75, rng)
    noise = binary_noise(rate / 2, rate)
    misread = Kernel(parallel(*[symmetric_noise(3, rate)] * 4).matrix())
    x, seen = boards[train][:, BLOCK], protocol.corrupt(y[train], noise, rng)

    def grrm(regularisation: float, rows: np.ndarray) -> np.ndarray:
        marginal = misread(BLOCKS.empirical(x[rows], seen[rows]).sum(axis=1))
        space = replace(BLOCKS, marginal=marginal)
        source = schemes.features_corrupted_at_test(space, x[rows], seen[rows], misread)
        sources = [schemes.with_label_noise(source, noise)]
        return most_probable(robust_distribution(space, sources, regularisation))

    def validate(regularisation: float, rows: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        examples = misread.push(BLOCKS.empirical(x[held_out], seen[held_out]))
        return protocol.without_noise(_confusion(examples, grrm(regularisation, rows)), noise)

    rule = grrm(cross_validated(REGULARISATIONS, seen, validate), np.arange(len(seen)))
    clean = BLOCKS.empirical(boards[test][:, BLOCK], y[test])
    return {
        "GRRM": _confusion(misread.push(clean), rule),
        "Naive": _confusion(misread.push(clean), most_probable(BLOCKS.empirical(x, seen))),
        "Majority": _confusion(clean, _majority(y[train])),
        "No noise": _confusion(clean, most_probable(BLOCKS.empirical(x, y[train]))),
    }


def four_kinds(
    boards: np.ndarray, y: np.ndarray, rng: np.random.Generator, *, grown: str, count: int
) -> Confusions:
    """Figure 3b: `count` samples of the kind `grown`, and 80 of each other kind."""
    train, test = protocol.split(y, 0.75, rng)
    *first, spare = np.split(train, START * np.arange(1, len(KINDS) + 1))
    rows = dict(zip(KINDS, first, strict=True))
    rows[grown] = np.concatenate([rows[grown], spare[: count - START]])
    seen = y.copy()
    seen[rows["noisy"]] = protocol.corrupt(y[rows["noisy"]], NOISE, rng)
    trusted = np.concatenate([rows["standard"], rows["privileged"]])

    def examples(indices: np.ndarray) -> np.ndarray:
        return BLOCKS.empirical(boards[indices][:, BLOCK], seen[indices])

    def validate(regularisation: float, _: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        kept = {kind: np.setdiff1d(rows[kind], trusted[held_out]) for kind in KINDS}
        rule = _aggregated(boards, seen, kept, regularisation)
        return _confusion(examples(trusted[held_out]), rule)

    trusted = rng.permutation(trusted)
    regularisation = cross_validated(REGULARISATIONS, seen[trusted], validate)
    pooled = examples(np.concatenate([trusted, rows["noisy"]]))
    return {
        "GRRM": _confusion(examples(test), _aggregated(boards, seen, rows, regularisation)),
        "Naive": _confusion(examples(test), most_probable(pooled)),
        "Majority": _confusion(examples(test), _majority(seen[trusted])),
    }


def _aggregated(
    boards: np.ndarray, y: np.ndarray, rows: dict[str, np.ndarray], regularisation: float
) -> np.ndarray:
    """Equation 10 over the four kinds. Each sees only its own cells."""

    def samples(kind: str, cells: list[int]) -> tuple[np.ndarray, np.ndarray]:
        return boards[rows[kind]][:, cells], y[rows[kind]]

    whole_block = np.concatenate([rows[kind] for kind in KINDS if kind != "other domain"])
    marginal = BLOCKS.empirical(boards[whole_block][:, BLOCK], y[whole_block]).sum(axis=1)
    space = replace(BLOCKS, marginal=marginal)
    sources = [
        schemes.standard(space, *samples("standard", BLOCK)),
        schemes.noisy_labels(space, *samples("noisy", BLOCK), NOISE),
        # The domains share the top middle and centre cells.
        schemes.other_domain(
            space, *samples("other domain", MIDDLE_COLUMN), lambda x: x[:, 1::2], lambda x: x[:, :2]
        ),
        schemes.privileged_information(space, *samples("privileged", PRIVILEGED), range(4)),
    ]
    return most_probable(robust_distribution(space, sources, regularisation))


def _confusion(examples: np.ndarray, rule: np.ndarray) -> np.ndarray:
    return examples.T @ np.eye(2)[rule]


def _majority(y: np.ndarray) -> np.ndarray:
    return np.full(len(BLOCKS.points), np.bincount(y).argmax())
