import json
import re

import numpy as np
import pytest
from scipy.io import savemat

from benchmarks.sufficient_labels import __main__ as command
from benchmarks.sufficient_labels import datasets, tables
from training.deep import two_step
from training.deep.descent import paper_steps

PIXELS = np.random.default_rng(0).integers(0, 256, (20, 32, 32, 3), dtype=np.uint8)
LABELS = np.arange(20, dtype=np.uint8) % 10


def write_idx(path, array):
    path.write_bytes(
        bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()
    )


@pytest.mark.parametrize("name", ["svhn", "cifar-10"])
def test_reads_the_colour_data_sets(name, tmp_path):
    for part in ("train", "test"):
        arrays = {"X": PIXELS.transpose(1, 2, 3, 0), "y": np.where(LABELS, LABELS, 10)[:, None]}
        savemat(tmp_path / f"{part}_32x32.mat", arrays)
    for part in ("test_batch", *(f"data_batch_{number}" for number in range(1, 6))):
        planes = PIXELS.transpose(0, 3, 1, 2).reshape(20, -1)
        np.column_stack([LABELS, planes]).tofile(tmp_path / f"{part}.bin")
    test = datasets.load(name, tmp_path)[1]
    assert np.array_equal(test.pixels, PIXELS)
    assert np.array_equal(test.labels, LABELS)


def test_prints_our_figure_beside_the_papers_and_skips_finished_runs(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(two_step, "HEAD_STEPS", 2)
    for part in ("train", "t10k"):
        write_idx(tmp_path / f"{part}-images-idx3-ubyte", PIXELS[:, :28, :28, 0])
        write_idx(tmp_path / f"{part}-labels-idx1-ubyte", LABELS)
    results = tmp_path / "results.json"
    arguments = ["mnist", str(tmp_path), "--epochs", "1", "--seeds", "1", "--results", str(results)]
    command.main([*arguments, "--only", "hinge", "online", "40"])
    first = capsys.readouterr().out
    ours = json.loads(results.read_text())["mnist online 20x1 one-cycle"]["0"]["accuracy"][
        "hinge/1"
    ]
    assert f"| hinge | 10 | online | 1 | 1 | {ours:.2f} | 99.23 ± 0.05 |" in first
    assert "| hinge | 10 | 80 | 1 | 0 | not run | 99.12 ± 0.08 |" in first
    assert re.search(r"\| hinge \| online \| [0-5] of 5 \| [\d.]+ \| [\d.]+ \| 99.23 \|", first)
    monkeypatch.delattr(command, "perform")
    command.main([*arguments, "--only", "online"])
    assert capsys.readouterr().out == first


def test_the_full_schedule_is_the_papers():
    runs = tables.table_runs("svhn", "hinge", 73_257, epochs=None, full=True)
    assert [run.supervision for run in runs] == ["hinge", "146514", "293028", "online"]
    for schedule in (run.schedule() for run in runs):
        assert (schedule.epochs, schedule.learning_rate, schedule.shape) == (350, 0.1, paper_steps)
