"""An export that differs from the recorded one is caught, unless it only adds."""

import shutil

import pytest

from tests.releases import checksums, exports
from tests.releases.comparing import assert_holds

RECORDED = checksums.HERE / "0.1.0" / "exports"


@pytest.fixture
def copy_of(tmp_path):
    return lambda format: shutil.copytree(RECORDED / format, tmp_path / format)


def compare(copy, read=exports.contents):
    assert_holds(read(copy), read(RECORDED / copy.name))


def replace(file, old, new):
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


@pytest.mark.parametrize(
    ("file", "old", "new", "fault"),
    [
        ("jsonl/pairs.jsonl", '"reason"', '"why"', "reason is gone"),
        ("jsonl/pairs.jsonl", '"same": 1', '"same": true', "types.same"),
        ("jsonl/pairs.jsonl", '"reason": "imported"', '"reason": "planned"', "reason was"),
        ("jsonl/samekind-export.json", '"format": "jsonl"', '"format": "json"', "format was"),
        ("huggingface/train/metadata.csv", "label", "same", "was 'label'"),
        ("huggingface/train/metadata.csv", ".png,1", ".png,1.0", "types.label"),
        ("folders/labels.csv", ",apple/1-0.png", ",apple/0.png", "copy was"),
        ("folders/apple/1-0.png", "IEND", "IEND ", "apple/1-0.png was"),
    ],
)
def test_a_changed_file(copy_of, file, old, new, fault):
    copy = copy_of(file.split("/")[0])
    replace(copy.parent / file, old, new)
    with pytest.raises(AssertionError, match=fault):
        compare(copy)


def test_a_parquet_column_may_be_added_but_not_retyped(copy_of):
    import pyarrow.parquet

    file = copy_of("parquet") / "pairs.parquet"
    table = pyarrow.parquet.ParquetFile(file).read()
    pyarrow.parquet.write_table(table.append_column("new", table["same"]), file)
    compare(file.parent)
    pyarrow.parquet.write_table(table.set_column(2, "same", table["same"].cast("int8")), file)
    with pytest.raises(AssertionError, match="same was 'int64'"):
        compare(file.parent)


def swap_the_outputs(graph):
    graph.output.reverse()


def fix_the_batch(graph):
    graph.input[0].type.tensor_type.shape.dim[0].dim_value = 24


def give_logarithms(graph):
    (softmax,) = (node for node in graph.node if node.op_type == "Softmax")
    softmax.op_type = "LogSoftmax"


@pytest.mark.parametrize(
    ("change", "fault"),
    [(swap_the_outputs, "outputs"), (fix_the_batch, "inputs"), (give_logarithms, "results")],
)
def test_a_changed_graph(copy_of, change, fault):
    import onnx

    file = copy_of("onnx") / "model.onnx"
    model = onnx.load(file)
    change(model.graph)
    onnx.save(model, file)
    with pytest.raises(AssertionError, match=rf"^\.{fault}"):
        compare(file.parent, exports.graph)
