"""Where to compute, and at what precision."""

import ctypes
import functools
import logging
import os
import platform
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import torch

logger = logging.getLogger(__name__)

T = TypeVar("T")

BFLOAT16_GAIN = 1.3  # Less than this could be timing noise, and is not worth the lost precision.


def best_device() -> torch.device:
    """`SAMEKIND_DEVICE`, else CUDA, else MPS, else the CPU. One that cannot compute is left out."""
    if name := os.environ.get("SAMEKIND_DEVICE", "").strip().lower():
        if fault := _fault_of(name):
            raise ValueError(f"SAMEKIND_DEVICE is {name}, which does not work here. {fault}")
        return torch.device(name)
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    working = (name for name, there in present.items() if there and not _fault_of(name))
    return torch.device(next(working, "cpu"))


@functools.cache
def _fault_of(name: str) -> str:
    """A card that is older than this build of PyTorch is listed, but has no code to run."""
    try:
        torch.ones(2, 2, device=name).square().sum().item()
    except (RuntimeError, AssertionError, ImportError) as error:
        if isinstance(error, RuntimeError) and is_out_of_memory(error):
            return ""
        fault = str(error).partition("\n")[0]
        logger.warning("PyTorch cannot compute on %s, so it is not used: %s", name, fault)
        return fault or type(error).__name__
    return ""


def training_layout(device: torch.device) -> torch.memory_format:
    """On MPS, BatchNorm's backward pass is wrong for channels last in some versions of PyTorch."""
    return torch.contiguous_format if device.type == "mps" else torch.channels_last


@contextmanager
def without_tf32() -> Iterator[None]:
    """By default CUDA convolves float32 with a mantissa of ten bits."""
    before = torch.backends.cudnn.allow_tf32, torch.backends.cuda.matmul.allow_tf32
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    try:
        yield
    finally:
        torch.backends.cudnn.allow_tf32, torch.backends.cuda.matmul.allow_tf32 = before


@functools.cache
def fast_dtype(device_type: str) -> torch.dtype:
    """The type for mixed precision on this kind of device: float32 where nothing is faster."""
    if device_type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native else torch.float16
    # Many CPUs only emulate bfloat16, several times slower, and no flag says so reliably.
    if device_type == "cpu" and (
        _product_seconds(torch.bfloat16) * BFLOAT16_GAIN < _product_seconds(torch.float32)
    ):
        return torch.bfloat16
    return torch.float32


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    """A context in which layers run at `fast_dtype`."""
    dtype = fast_dtype(device.type) if enabled else torch.float32
    if dtype == torch.float32:
        return torch.autocast("cpu", enabled=False)
    return torch.autocast(device.type, dtype=dtype)


@contextmanager
def restoring_threads() -> Iterator[int]:
    """Gives torch's number of threads, and puts it back afterwards."""
    threads = torch.get_num_threads()
    try:
        yield threads
    finally:
        torch.set_num_threads(threads)


def with_smaller_batches(attempt: Callable[[int], T], batch_size: int, least: int = 1) -> T:
    """Call `attempt(batch_size)`, halving the size each time that the device runs out of memory."""
    while True:
        try:
            return attempt(batch_size)
        except RuntimeError as error:
            if not is_out_of_memory(error) or batch_size // 2 < least:
                raise
        # Outside the handler, whose traceback keeps the failed attempt's tensors alive.
        batch_size //= 2
        if torch.cuda.is_available():
            torch.cuda.empty_cache()


def reuse_freed_memory() -> None:
    """Have glibc keep up to 512 MiB of freed tensors' memory, from now on in this process.

    By default each large activation is mapped afresh, and the page faults take about a fifth of
    a small net's training time on a CPU, and up to a sixth of the time to embed.
    """
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # From malloc.h.
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
        ctypes.CDLL(None).mallopt(trim_threshold, 512 << 20)


def is_out_of_memory(error: RuntimeError) -> bool:
    # Only CUDA raises the dedicated class; MPS and the CPU allocator say it in words.
    words = ("out of memory", "can't allocate memory")
    return isinstance(error, torch.OutOfMemoryError) or any(word in str(error) for word in words)


def _product_seconds(dtype: torch.dtype) -> float:
    """The best of a few timings of one matrix product, in CPU time so that load does not count."""
    rows, weights = torch.ones(512, 384, dtype=dtype), torch.ones(768, 384, dtype=dtype)
    timings = []
    with restoring_threads():
        torch.set_num_threads(1)  # With more, waiting for a busy core counts as CPU time too.
        for _ in range(6):
            start, wall_start = time.thread_time(), time.perf_counter()
            torch.nn.functional.linear(rows, weights)
            # Windows counts CPU time in steps longer than the product takes.
            timings.append(time.thread_time() - start or time.perf_counter() - wall_start)
    return min(timings)
