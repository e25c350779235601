import numpy as np
import pytest

from training.grrm.transformations import (
    Identity,
    Kernel,
    binary_noise,
    deterministic,
    forget,
    parallel,
    series,
    set_valued,
    symmetric_noise,
)


def random_matrices(*shapes):
    rng = np.random.default_rng(0)
    return [rng.dirichlet(np.ones(columns), rows) for rows, columns in shapes]


def test_series_is_the_matrix_product():
    a, b, c = random_matrices((2, 3), (3, 5), (5, 4))
    assert np.allclose(series(Kernel(a), Kernel(b), Kernel(c)).matrix(), a @ b @ c)


def test_parallel_is_the_kronecker_product():
    a, b, c = random_matrices((2, 3), (4, 2), (3, 5))
    composed = parallel(Kernel(a), Kernel(b), Kernel(c))
    assert np.allclose(composed.matrix(), np.kron(np.kron(a, b), c))


def test_nested_compositions_push_by_their_matrix():
    a, b, c, q = random_matrices((2, 3), (3, 4), (8, 5), (1, 6))
    nested = series(parallel(series(Kernel(a), Kernel(b)), deterministic([1, 0, 1], 2)), Kernel(c))
    assert np.allclose(nested(q), q[0] @ np.kron(a @ b, [[0, 1], [1, 0], [0, 1]]) @ c)


def test_parallel_does_not_build_its_matrix():
    many = 200_000
    seen = parallel(Identity(many), binary_noise(0.1, 0.3))(np.tile([0, 1 / many], many))
    assert np.allclose(seen.reshape(many, 2).sum(axis=0), [0.3, 0.7])


def test_named_transformations_by_hand():
    assert np.allclose(binary_noise(0.1, 0.3).matrix(), [[0.9, 0.1], [0.3, 0.7]])
    assert np.allclose(symmetric_noise(3, 0.2).matrix()[1], [0.1, 0.8, 0.1])
    assert np.allclose(set_valued([[1, 1, 0], [0, 0, 1]]).matrix(), [[0.5, 0.5, 0], [0, 0, 1]])
    marginal = parallel(Identity(2), forget(2))
    assert np.allclose(marginal(np.array([[0.1, 0.2], [0.3, 0.4]])), [0.3, 0.7])


@pytest.mark.parametrize(
    "build",
    [
        lambda: Kernel([[0.5, 0.4]]),
        lambda: Kernel([[np.nan, 1]]),
        lambda: binary_noise(-0.1, 0),
        lambda: symmetric_noise(3, 1.2),
        lambda: symmetric_noise(1, 0),
        lambda: set_valued([[0, 0], [1, 0]]),
        lambda: series(Identity(2), Identity(3)),
        lambda: Identity(2)(np.ones(3) / 3),
    ],
)
def test_what_is_not_a_transformation_is_refused(build):
    with pytest.raises(ValueError):
        build()
