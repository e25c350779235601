import pytest
import torch

from training import devices


@pytest.mark.parametrize(
    ("cuda", "mps", "expected"), [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]
)
def test_prefers_cuda_then_mps(monkeypatch, cuda, mps, expected):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: cuda)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: mps)
    assert devices.best_device().type == expected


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
