"""python -m benchmarks.quick_round

Processor seconds for one quick round on made-up features of 768 dimensions.
"""

import time

import numpy as np

from training.evidence import Evidence, OneOf, Pairs
from training.learning import Pool, fit
from training.planning import Rules, plan

SIZES = ((10_000, 10, 2000), (100_000, 100, 20_000))


def made_up_answers(truth: np.ndarray, count: int, rng: np.random.Generator) -> Evidence:
    """Nine pairs to each label; half of the pairs are "same", as the planner's are."""
    examples = np.unique(truth, return_index=True)[1]
    images = rng.permutation(len(truth))[:count]
    labelled, compared = [*examples, *images[: count // 10]], images[count // 10 :]
    others = np.where(
        rng.random(len(compared)) < 0.5, truth[compared], rng.permutation(truth[compared])
    )
    pairs = Pairs.of(
        (examples[c], row, truth[row] == c, 0) for row, c in zip(compared, others, strict=True)
    )
    return Evidence((pairs, OneOf.of((row, [truth[row]], 0) for row in labelled)))


def main() -> None:
    print("| Images | Classes | Answers | Pool, once | Fit | Plan of 200 |\n" + "|---" * 6 + "|")
    for images, classes, answers in SIZES:
        rng = np.random.default_rng(0)
        truth = rng.integers(classes, size=images)
        hidden = rng.normal(size=(classes, 40))[truth] + 1.5 * rng.normal(size=(images, 40))
        features = hidden.astype(np.float32) @ rng.standard_normal((40, 768), dtype=np.float32)
        evidence, clock = made_up_answers(truth, answers, rng), [time.process_time()]
        pool = Pool.build(features, rng)
        _ = pool.graph, pool.typicality
        clock.append(time.process_time())
        result = fit(pool, evidence, classes, rng=rng)
        clock.append(time.process_time())
        plan(result, Rules(), count=200, rng=rng)
        clock.append(time.process_time())
        print(
            f"| {images:,} | {classes} | {answers:,} |", *(f"{s:.1f} s |" for s in np.diff(clock))
        )


if __name__ == "__main__":
    main()
