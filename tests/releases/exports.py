"""Writes each kind of export, and reads from one all that a program may depend on."""

import csv
import hashlib
import json
from pathlib import Path

import numpy as np

from tests.releases.comparing import read_csv
from tests.releases.story.acting import command

# It brings the `split` column, and leaves nothing to chance.
ALL_IN_TRAIN = ("--splits", "1,0,0")
OF_PAIRS = ("csv", "jsonl", "parquet", "huggingface")
# By the folder's name in a record: the project, the format and any flags.
OF_TABLES = {
    **{name: ("fruit", name) for name in ("csv", "huggingface", "labels", "folders", "log")},
    **{name: ("fruit", name, *ALL_IN_TRAIN) for name in ("jsonl", "parquet")},
    "embeddings": ("fruit", "embeddings"),
    "certified": ("orchard", "labels"),
    "groups": ("herd", "groups"),
    "individuals-embeddings": ("herd", "embeddings"),
    "coco": ("traps", "coco"),
    "boxes-and-frames": ("traps", "labels"),
}
OF_GRAPHS = {"onnx": ("fruit", "onnx"), "individuals-onnx": ("herd", "onnx")}
OF_MODELS = {
    "model": ("fruit", "model"),
    "strong-model": ("orchard", "model"),
    "individuals-model": ("herd", "model"),
}
ALL = OF_TABLES | OF_GRAPHS | OF_MODELS
# What each model prints for the same photos: the command, and the file in a record.
PRINTED = {
    "model": ("predict", "predictions.csv"),
    "strong-model": ("predict", "strong-predictions.csv"),
    "individuals-model": ("match", "matches.csv"),
}


def write(name, folder):
    project, format, *flags = ALL[name]
    command("export", project, folder, "--format", format, *flags)
    return folder


def recorded(release, names):
    """Those that the release had."""
    return sorted(name for name in names if (release / "exports" / name).is_dir())


def contents(folder):
    """Its tables, its images, its records and the public part of its manifest."""
    manifest = json.loads((folder / "samekind-export.json").read_bytes())
    found = {"format": manifest["format"], "table": manifest["table"]}
    for file in filter(Path.is_file, folder.rglob("*")):
        name = file.relative_to(folder).as_posix()
        if file.suffix in READERS:
            types, rows = READERS[file.suffix](file)
            found[name] = {"first columns": list(types)[:3], "types": types, "rows": rows}
        elif file.suffix == ".png":
            found[name] = hashlib.sha256(file.read_bytes()).hexdigest()
        elif name in RECORDS:
            found[name] = RECORDS[name](file)
    if "certificate" in manifest:
        found["certificate"] = _certified(manifest["certificate"], folder)
    return found


def _certified(record, folder):
    """The digest changes when the table gains a column, but must be the table's."""
    digest = hashlib.sha256((folder / record["table"]).read_bytes()).hexdigest()
    return record | {"table_sha256": record["table_sha256"] == digest}


def _croissant(file):
    described = json.loads(file.read_bytes())
    fields = (field for table in described["recordSet"] for field in table["field"])
    types = {field["@id"]: field["dataType"] for field in fields}
    return {"conformsTo": described["conformsTo"], "fields": types}


RECORDS = {
    "annotations.json": lambda file: json.loads(file.read_bytes()),
    "certificate.json": lambda file: _certified(json.loads(file.read_bytes()), file.parent),
    "certificate.html": lambda file: "a page for people",
    "croissant.json": _croissant,
}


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
        "image_size": size,
        **{name: model[name] for name in ("classes", "purpose", "thresholds") if name in model},
    }


def _port(port):
    shape = [side if isinstance(side, int) else "any" for side in port.shape]
    return {"name": port.name, "type": port.type, "shape": shape}


def _swatches(size):
    """Colours between the classes too, where a change is not hidden by a probability of 1."""
    rng = np.random.default_rng(0)
    colours = rng.uniform(0, 255, (24, 1, 1, 3))
    return rng.normal(colours, 20, (24, size, size, 3)).clip(0, 255).astype(np.uint8)
