from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.stripes import BRIEF_SMALL_NET, stripes
from training.bodies.loading import load_backbone
from training.deep import tuning
from training.deep.known_pairs import KnownPairs
from training.deep.recipes import Tuning, recipes_for

PIXELS, LABELS = stripes(40, np.random.default_rng(0))
PAIRS = KnownPairs(LABELS, 2, np.zeros((0, 2), int))
UNHURRIED = Tuning(BRIEF_SMALL_NET, seconds=1e9, flips=True, seed=0)


@pytest.fixture(autouse=True)
def _few_steps(monkeypatch):
    monkeypatch.setattr(tuning, "LEAST_STEPS", 8)


def new_net(name="small-convnet"):
    return load_backbone(name, 32, torch.device("cpu"))


def test_a_resumed_run_ends_exactly_as_an_unbroken_one(monkeypatch, tmp_path):
    def die(progress):
        if progress.step == 4:
            raise SystemExit

    monkeypatch.setattr(tuning, "CHECKPOINT_SECONDS", -1)
    unbroken, resumed, checkpoint, steps = new_net(), new_net(), tmp_path / "checkpoint", []
    losses = tuning.tune(unbroken, PIXELS, PAIRS, UNHURRIED)
    with pytest.raises(SystemExit):
        tuning.tune(new_net(), PIXELS, PAIRS, UNHURRIED, checkpoint, die)
    again = tuning.tune(
        resumed, PIXELS, PAIRS, UNHURRIED, checkpoint, lambda p: steps.append(p.step)
    )
    assert steps == [5, 6, 7, 8]
    assert again == losses
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict(), atol=0, rtol=0)


def test_a_damaged_checkpoint_means_a_fresh_start(tmp_path):
    (tmp_path / "checkpoint").write_bytes(b"cut short")
    assert len(tuning.tune(new_net("tiny"), PIXELS, PAIRS, UNHURRIED, tmp_path / "checkpoint")) == 8


def test_the_time_budget_ends_a_run(monkeypatch):
    monkeypatch.setattr(tuning, "_clock", lambda device: iter(range(100)).__next__)
    assert len(tuning.tune(new_net("tiny"), PIXELS, PAIRS, replace(UNHURRIED, seconds=3))) == 3


def test_only_the_last_layers_change_under_a_partial_recipe():
    net, before = new_net(), new_net().state_dict()
    recipe = replace(BRIEF_SMALL_NET, trained_share=0.25)
    tuning.tune(net, PIXELS, PAIRS, replace(UNHURRIED, recipe=recipe))
    changed = [
        key for key, value in net.state_dict().items() if not torch.equal(value, before[key])
    ]
    assert {key.split(".")[1] for key in changed} == {"13", "14"}


def test_it_carries_on_with_a_smaller_batch_after_running_out_of_memory():
    net, sizes = new_net("tiny"), []

    def limit_memory(module, inputs):
        sizes.append(len(inputs[0]))
        if sizes[-1] > 10:
            raise torch.OutOfMemoryError

    net.register_forward_pre_hook(limit_memory)
    tuning.tune(
        net, PIXELS, PAIRS, replace(UNHURRIED, recipe=replace(BRIEF_SMALL_NET, batch_size=32))
    )
    assert sizes == [32, 16] + [8] * 8


def test_a_run_that_diverges_stops():
    net = new_net("tiny")
    net.net.conv.bias.data.fill_(torch.nan)
    with pytest.raises(FloatingPointError):
        tuning.tune(net, PIXELS, PAIRS, UNHURRIED)


@pytest.mark.parametrize(
    ("name", "device", "expected"),
    [
        ("facebook/dinov2-small", "cpu", ["a small net from scratch", "the last blocks"]),
        ("facebook/dinov2-small", "cuda", ["the whole pretrained net"]),
        ("small-convnet", "cpu", ["the whole net"]),
    ],
)
def test_recipes_suit_the_device_and_share_the_budget(name, device, expected):
    recipes = recipes_for(name, device)
    assert [recipe.name for recipe in recipes] == expected
    assert sum(recipe.time_share for recipe in recipes) == 1
