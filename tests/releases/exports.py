"""Writes each kind of export, and reads from one all that a program may depend on."""

import csv
import hashlib
import json
from pathlib import Path

import numpy as np

from tests.releases.comparing import read_csv
from tests.releases.story import command

# It brings the `split` column, and leaves nothing to chance.
ALL_IN_TRAIN = ("--splits", "1,0,0")
FLAGS = {
    **dict.fromkeys(("csv", "labels", "log", "model", "huggingface", "folders", "onnx"), ()),
    **dict.fromkeys(("jsonl", "parquet"), ALL_IN_TRAIN),
}
OF_PAIRS = ("csv", "jsonl", "parquet", "huggingface")
OF_TABLES = (*OF_PAIRS, "labels", "folders", "log")


def write(format, folder):
    command("export", "fruit", folder, "--format", format, *FLAGS[format])
    return folder


def contents(folder):
    """Its tables, its images and the public part of its manifest."""
    manifest = json.loads((folder / "samekind-export.json").read_bytes())
    found = {"format": manifest["format"], "table": manifest["table"]}
    for file in filter(Path.is_file, folder.rglob("*")):
        name = file.relative_to(folder).as_posix()
        if file.suffix in READERS:
            types, rows = READERS[file.suffix](file)
            found[name] = {"first columns": list(types)[:3], "types": types, "rows": rows}
        elif file.suffix == ".png":
            found[name] = hashlib.sha256(file.read_bytes()).hexdigest()
    return found


def _csv(file):
    """CSV has no types, but its readers guess them: 1.0 in place of 1 changes their guess."""
    text = file.read_text("utf-8")
    rows = list(csv.DictReader(text.splitlines()))
    whole = {name: all(row[name].isdigit() for row in rows) for name in rows[0]}
    return {name: "whole" if whole[name] else "other" for name in whole}, read_csv(text)


def _jsonl(file):
    rows = [json.loads(line) for line in file.read_bytes().splitlines()]
    return {name: sorted({type(row[name]).__name__ for row in rows}) for name in rows[0]}, rows


def _parquet(file):
    import pyarrow.parquet

    table = pyarrow.parquet.ParquetFile(file).read()
    return {column.name: str(column.type) for column in table.schema}, table.to_pylist()


READERS = {".csv": _csv, ".jsonl": _jsonl, ".parquet": _parquet}


def graph(folder, pixels=None):
    """An ONNX export's inputs and outputs, its results, and the public part of its manifest.

    Lists, so that none may be added: programs feed every input, and unpack the outputs in order.
    """
    import onnxruntime

    model = json.loads((folder / "samekind-model.json").read_bytes())
    size = model["preprocessing"]["image_size"]
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    results = session.run(None, {"images": _swatches(size) if pixels is None else pixels})
    return {
        "inputs": [_port(each) for each in session.get_inputs()],
        "outputs": [_port(each) for each in session.get_outputs()],
        "results": [each.tolist() for each in results],
        **{"classes": model["classes"], "image_size": size, "thresholds": model["thresholds"]},
    }


def _port(port):
    shape = [side if isinstance(side, int) else "any" for side in port.shape]
    return {"name": port.name, "type": port.type, "shape": shape}


def _swatches(size):
    """Colours between the classes too, where a change is not hidden by a probability of 1."""
    rng = np.random.default_rng(0)
    colours = rng.uniform(0, 255, (24, 1, 1, 3))
    return rng.normal(colours, 20, (24, size, size, 3)).clip(0, 255).astype(np.uint8)
