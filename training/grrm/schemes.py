"""The supervision schemes of Tables 1 and 2. Each turns samples into a `Source`.

Throughout, `x` (m, r) holds feature rows and `y` (m,) labels from 0. Table 2's schemes are lists
of sources: semi-supervision is `standard` with `unlabelled`, variable quality is several
`noisy_labels`, and adaptation from several domains is several `other_domain`.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from training.grrm.problem import Source, Space
from training.grrm.transformations import (
    Identity,
    Transformation,
    binary_noise,
    deterministic,
    forget,
    parallel,
    series,
)

Representation = Callable[[np.ndarray], np.ndarray]
MAX_SET_MEMBERS = 16


def standard(space: Space, x: np.ndarray, y: np.ndarray) -> Source:
    """Samples like the test examples: T = T̃ = I, which makes equation 6 plain RRM."""
    empirical = space.empirical(x, y)
    return Source(empirical, len(y), space.statistic(space.points), Identity(empirical.size))


def noisy_labels(space: Space, x: np.ndarray, y: np.ndarray, noise: Transformation) -> Source:
    """Labels seen through `noise`, from the classes to any set of answers: T = I ⊗ T(Ỹ|Y)."""
    seen = standard(replace(space, class_count=noise.shape[1]), x, y)
    return replace(seen, test_to_bridge=parallel(Identity(len(space.points)), noise))


def with_label_noise(source: Source, noise: Transformation) -> Source:
    """Combine any scheme with noisy labels (section 3.2): T is followed by I ⊗ T(Ỹ|Y)."""
    on_labels = parallel(Identity(source.statistic.shape[0]), noise)
    return replace(source, test_to_bridge=series(source.test_to_bridge, on_labels))


def multiple_labels(
    space: Space, x: np.ndarray, candidates: np.ndarray, extra_rates: float | Sequence[float]
) -> Source:
    """Sets that hold the true class, as a mask (m, K). A wrong class k joins at its extra rate."""
    count = space.class_count
    alone = deterministic(set_codes(np.eye(count, dtype=bool)), 2**count)
    extras = parallel(*(binary_noise(rate, 0) for rate in np.broadcast_to(extra_rates, count)))
    return noisy_labels(space, x, set_codes(candidates), series(alone, extras))


def weak_multi_labels(
    space: Space, x: np.ndarray, tags: np.ndarray, missing_rates: float | Sequence[float]
) -> Source:
    """Part of each sample's tags, as a mask (m, t). The 2ᵗ classes are numbered by `set_codes`."""
    rates = np.broadcast_to(missing_rates, tags.shape[1])
    return noisy_labels(space, x, set_codes(tags), parallel(*(binary_noise(0, r) for r in rates)))


def set_codes(members: np.ndarray) -> np.ndarray:
    """Number the sets in a mask (m, t) as binary numerals, with the first column highest."""
    if members.shape[1] > MAX_SET_MEMBERS:
        raise ValueError(f"Every subset is listed, so at most {MAX_SET_MEMBERS} members fit.")
    return members.astype(int) @ 2 ** np.arange(members.shape[1])[::-1]


def privileged_information(
    space: Space, x: np.ndarray, y: np.ndarray, test_columns: Sequence[int]
) -> Source:
    """Rows of which only `test_columns` exist at test: T̃ = T(X|X̃) ⊗ I drops the rest.

    That T̃ is a function onto the bridge, so it is applied to the samples and rules out no Q.
    """
    return standard(space, x[:, list(test_columns)], y)


def features_corrupted_at_test(
    space: Space, x: np.ndarray, y: np.ndarray, corruption: Transformation
) -> Source:
    """Clean samples, where test features pass through `corruption` (n, n): T̃ = T(X|X̃) ⊗ I."""
    on_features = parallel(corruption, Identity(space.class_count))
    return replace(standard(space, x, y), training_to_bridge=on_features)


def features_corrupted_in_training(
    space: Space, x: np.ndarray, y: np.ndarray, corruption: Transformation
) -> Source:
    """Samples whose features passed through `corruption` (n, n): T = T(X̃|X) ⊗ I."""
    on_features = parallel(corruption, Identity(space.class_count))
    return replace(standard(space, x, y), test_to_bridge=on_features)


def other_domain(
    space: Space,
    x: np.ndarray,
    y: np.ndarray,
    represent: Representation,
    represent_training: Representation | None = None,
) -> Source:
    """Samples that match the test examples only in a shared representation: T = T̃ = T(B|Z).

    `represent` maps test rows to it, and training rows too unless they have a map of their own.
    """
    of_test, of_training = represent(space.points), (represent_training or represent)(x)
    points = np.unique(np.concatenate([of_test, of_training]), axis=0)
    bridge = Space(points, space.class_count, statistic=space.statistic)
    to_bridge = deterministic(bridge.index(of_test), len(points))
    on_features = parallel(to_bridge, Identity(space.class_count))
    return replace(standard(bridge, of_training, y), test_to_bridge=on_features)


def missing_features(space: Space, x: np.ndarray, y: np.ndarray, missing: Sequence[int]) -> Source:
    """Samples whose `missing` columns hold nothing of use, such as NaN: T = T(X̄|X) ⊗ I."""
    return other_domain(space, x, y, lambda rows: np.delete(rows, list(missing), axis=1))


def unlabelled(space: Space, x: np.ndarray) -> Source:
    """Features alone: T = T(X|Z). They inform Q's marginal, if the space leaves that free."""
    return noisy_labels(space, x, np.zeros(len(x), int), forget(space.class_count))
