import mlcroissant
import pytest

from annotator.exchange.exporting.building import build_export
from annotator.exchange.exporting.options import ExportOptions
from annotator.image_imports.job_kinds import IMPORT
from annotator.image_imports.starting import start_import
from tests.factories import give_label, give_pair, run_jobs


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "huggingface", "labels", "folders"])
def test_mlcroissant_validates_and_loads_an_export(project, owner, photos, tmp_path, kind):
    start_import(project, photos)
    run_jobs(IMPORT)
    first, second, third = project.images.order_by("path")[:3]
    give_pair(owner, first, second, True)
    give_pair(owner, first, third, False)
    give_label(owner, first, name := project.classes.first().name)
    manifest = build_export(project, ExportOptions(kind), tmp_path, lambda *done: None, print)

    dataset = mlcroissant.Dataset(tmp_path / "croissant.json")
    assert not dataset.metadata.issues.errors
    if "pairs" in manifest["counts"]:
        assert [row["pairs/same"] for row in dataset.records("pairs")] == [1, 0]
    else:
        classes = [row["labels/class"] for row in dataset.records("labels")]
        assert classes[:3] == [name.encode(), name.encode(), None]
        assert len(classes) == project.images.count()
