import functools

import pytest
import torch

from training import devices
from training.deep.descent import Descent


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_prefers_cuda_then_mps(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    monkeypatch.setattr(devices, "_fault_of", lambda name: "")
    assert devices.best_device().type == expected


def test_a_card_that_cannot_compute_is_passed_over_unless_it_is_asked_for(monkeypatch, caplog):
    def ones(*shape, device, make=torch.ones):
        if device != "cpu":
            raise RuntimeError("CUDA error: no kernel image is available\nmore")
        return make(*shape)

    monkeypatch.setattr(devices, "_fault_of", functools.cache(devices._fault_of.__wrapped__))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", ones)
    assert devices.best_device() == devices.best_device() == torch.device("cpu")
    assert caplog.text.count("no kernel image") == 1
    monkeypatch.setenv("SAMEKIND_DEVICE", "cuda")
    with pytest.raises(ValueError, match=r"SAMEKIND_DEVICE is cuda.*no kernel image"):
        devices.best_device()
    monkeypatch.setenv("SAMEKIND_DEVICE", "CPU")
    assert devices.best_device().type == "cpu"


def test_tf32_is_switched_off_and_back_and_mps_gets_channels_first():
    with devices.without_tf32():
        assert not torch.backends.cudnn.allow_tf32
    assert torch.backends.cudnn.allow_tf32
    assert devices.training_layout(torch.device("mps")) == torch.contiguous_format


def test_a_first_step_that_ran_out_of_memory_can_be_tried_again(monkeypatch):
    weight, made = torch.nn.Parameter(torch.ones(3)), []
    descent = Descent(torch.optim.AdamW([weight], fused=True), torch.device("cpu"))

    def zeros_like(*arguments, make=torch.zeros_like, **options):
        made.append(1)
        if len(made) == 2:
            raise torch.OutOfMemoryError
        return make(*arguments, **options)

    monkeypatch.setattr(torch, "zeros_like", zeros_like)
    devices.with_smaller_batches(lambda size: descent.step(weight.sum(), 0.1), 8)
    assert len(made) > 2 and (weight < 1).all()


@pytest.mark.parametrize(
    ("seconds", "expected"), [(0.5, torch.bfloat16), (0.9, torch.float32), (8, torch.float32)]
)
def test_a_cpu_uses_bfloat16_only_where_it_is_clearly_faster(monkeypatch, seconds, expected):
    monkeypatch.setattr(
        devices, "_product_seconds", {torch.bfloat16: seconds, torch.float32: 1}.get
    )
    assert devices.fast_dtype.__wrapped__("cpu") == expected


def test_the_timing_uses_one_thread_so_that_a_busy_core_cannot_mislead_it(monkeypatch):
    seen = set()
    monkeypatch.setattr(torch.nn.functional, "linear", lambda *_: seen.add(torch.get_num_threads()))
    with devices.restoring_threads():
        torch.set_num_threads(3)
        devices.fast_dtype.__wrapped__("cpu")
        assert (seen, torch.get_num_threads()) == ({1}, 3)


@pytest.mark.parametrize(("native", "expected"), [(True, torch.bfloat16), (False, torch.float16)])
def test_an_older_gpu_falls_back_on_float16(monkeypatch, native, expected):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: native)
    assert devices.fast_dtype.__wrapped__("cuda") == expected


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError("CUDA"), RuntimeError("MPS backend out of memory")]
)
def test_halves_the_batch_until_it_fits(error):
    def attempt(size):
        if size > 20:
            raise error
        return size

    assert devices.with_smaller_batches(attempt, 128) == 16
    with pytest.raises(RuntimeError):
        devices.with_smaller_batches(attempt, 128, least=32)


def test_other_errors_are_not_retried():
    sizes = []

    def attempt(size):
        sizes.append(size)
        raise RuntimeError("shapes differ")

    with pytest.raises(RuntimeError, match="shapes differ"):
        devices.with_smaller_batches(attempt, 128)
    assert sizes == [128]
