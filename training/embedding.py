"""Pixels to backbone features."""

import copy
import math
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import nullcontext

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from training import devices
from training.bodies.backbone import Backbone, to_unit_range
from training.bodies.pooled import Pooled
from training.devices import mixed_precision, restoring_threads, with_smaller_batches

CPU_BATCH = 16  # Small enough for the activations to stay in the processor's cache.
TOWER_BATCH = 4  # The same for SigLIP and CLIP, whose activations are eight times as large.
GPU_BATCH = 256
MOST_PARALLEL = 8  # Each holds a batch's activations, and they all share Python's lock.


def embed(
    backbone: Backbone, pixels: NDArray[np.uint8], exact: bool = False
) -> NDArray[np.float32]:
    """Features [N, D] of images [N, S, S, 3], computed on the backbone's device.

    The features are raw: neither centred nor of unit length. `pixels` may be memory-mapped.
    `exact` keeps to float32, which is slower, and agrees with an ONNX export on any machine.
    """
    size = backbone.image_size
    if pixels.dtype != np.uint8 or pixels.shape[1:] != (size, size, 3):
        raise ValueError(
            f"Expected uint8 pixels of shape [N, {size}, {size}, 3], "
            f"not {pixels.dtype} of shape {list(pixels.shape)}."
        )
    backbone.eval()
    on_cpu = backbone.device.type == "cpu"
    batch_size = CPU_BATCH if on_cpu else GPU_BATCH
    mixed = backbone.spec.pretrained and not exact
    mixed = mixed and devices.fast_dtype(backbone.device.type) != torch.float32
    if mixed and on_cpu and isinstance(backbone.net, Pooled) and backbone.net.stands_16_bit_weights:
        backbone, mixed, batch_size = _in_bfloat16(backbone), False, TOWER_BATCH
    copies = max(1, min(torch.get_num_threads(), MOST_PARALLEL, len(pixels))) if on_cpu else 1
    with devices.without_tf32() if exact and backbone.device.type == "cuda" else nullcontext():
        return with_smaller_batches(
            lambda smaller: _embed(backbone, pixels, smaller, copies, mixed), batch_size
        )


def _in_bfloat16(backbone: Backbone) -> Backbone:
    """A copy that runs much faster than autocast, which converts activations at every layer.

    It is made for each call, in the time of about one image, so training never leaves it stale.
    """
    # They keep `requires_grad`: without it, torch copies the weights of SigLIP's attention pooling
    # once for every patch, which takes a third of the time.
    cast = {id(old): nn.Parameter(old.detach().bfloat16()) for old in backbone.parameters()}
    return copy.deepcopy(backbone, cast)


def _embed(
    backbone: Backbone, pixels: NDArray[np.uint8], batch_size: int, copies: int, mixed: bool
) -> NDArray[np.float32]:
    features = np.empty((len(pixels), backbone.feature_dim), dtype=np.float32)
    # As many batches for each copy of `work`, so that none stands idle at the end.
    batches_each = max(1, math.ceil(len(pixels) / (copies * batch_size)))
    batch_size = max(1, math.ceil(len(pixels) / (copies * batches_each)))
    starts, stop = deque(range(0, len(pixels), batch_size)), threading.Event()

    def work() -> None:
        with torch.no_grad(), mixed_precision(backbone.device, mixed):  # Both are per thread.
            while not stop.is_set():
                try:
                    start = starts.popleft()
                except IndexError:
                    return
                batch = torch.from_numpy(np.array(pixels[start : start + batch_size]))
                output = backbone(to_unit_range(batch.to(backbone.device)))
                features[start : start + batch_size] = output.float().cpu().numpy()

    if copies == 1:
        work()
    else:
        _in_parallel(work, copies, stop)
    return features


def _in_parallel(work: Callable[[], None], copies: int, stop: threading.Event) -> None:
    """Share torch's threads out among copies of `work`.

    Threads that share one operation spin at its end until the last arrives. When another process
    wants a core too, that wastes most of the time of both.
    """

    def run_copy(threads: int) -> None:
        torch.get_num_threads()  # A thread's first call resets it to the process's setting.
        torch.set_num_threads(threads)
        work()

    with restoring_threads() as threads, ThreadPoolExecutor(copies) as pool:
        try:
            running = [pool.submit(run_copy, threads // copies) for _ in range(copies)]
            wait(running, return_when=FIRST_EXCEPTION)
        finally:
            stop.set()
    for finished in running:
        finished.result()
