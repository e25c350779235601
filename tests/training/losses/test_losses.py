import math

import pytest
import torch

from training.losses.labels import cross_entropy, hinge, unbounded_hinge
from training.losses.pairs import PAIR_LOSSES

KERNEL, SAME = torch.tensor([0.5, 0.0, 0.875]), torch.tensor([True, False, False])
LENGTH = math.hypot(0.5, 0.875)


@pytest.mark.parametrize(
    ("name", "beta", "expected"),
    [
        ("distance", 0, (1 - math.sqrt(2) - 0.5) / 3),
        ("ncs", 0, -0.5 / LENGTH),
        ("ncs", -1, -(0.5 - 0.875) / (LENGTH * math.sqrt(3))),
        ("contrastive", 0, -math.log(math.exp(0.5) / (math.exp(0.5) + 1 + math.exp(0.875)))),
        ("mse", 0, (0.5**2 + 0.875**2) / 3),
        ("mse", -1, (0.5**2 + 1 + 1.875**2) / 3),
    ],
)
def test_pair_losses_equal_the_papers_equations(name, beta, expected):
    assert PAIR_LOSSES[name](KERNEL, SAME, beta).item() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", PAIR_LOSSES)
@pytest.mark.parametrize(
    ("kernel", "same"),
    [([0.3, 0.6], [False, False]), ([1.0, 1.0], [True, False]), ([0.0], [True]), ([], [])],
    ids=["no same pair", "no distance", "zero kernel", "no pairs"],
)
def test_awkward_batches_give_modest_gradients(name, kernel, same):
    kernel = torch.tensor(kernel, requires_grad=True)
    loss = PAIR_LOSSES[name](kernel, torch.tensor(same, dtype=torch.bool), 0.0)
    loss.backward()
    assert loss.isfinite()
    assert (kernel.grad.abs() <= 1001).all()


def test_label_losses_equal_the_papers_equations():
    scores, labels = torch.tensor([[2.0, 0.5], [0.0, -1.0]]), torch.tensor([0, 1])
    assert hinge(scores, labels).item() == pytest.approx((0 + 1.5 + 1 + 2) / 2)
    assert unbounded_hinge(scores, labels).item() == pytest.approx((-1.5 + 1) / 2)
    expected = (math.log1p(math.exp(-1.5)) + math.log1p(math.e)) / 2
    assert cross_entropy(scores, labels).item() == pytest.approx(expected)


def test_the_unbounded_hinge_is_for_two_classes():
    with pytest.raises(ValueError, match="two classes"):
        unbounded_hinge(torch.zeros(1, 3), torch.tensor([0]))
