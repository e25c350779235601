import csv
import tempfile
from pathlib import Path

import pytest

from annotator.exchange.exporting.building import build_export
from annotator.exchange.exporting.options import ExportOptions
from annotator.projects.access import Access
from annotator.projects.models import Role
from tests.annotator.gallery.conftest import classes, publish  # noqa: F401

GALLERY = "/projects/fruit/gallery/"


@pytest.fixture
def access(project, owner):
    return Access(project, owner, Role.OWNER)


@pytest.fixture
def client(as_user, owner):
    return as_user(owner)


def exported(project, format, **options):
    with tempfile.TemporaryDirectory() as folder:
        options = ExportOptions(format=format, **options)
        table = build_export(project, options, Path(folder), lambda *_: None, print)["table"]
        return list(csv.DictReader((Path(folder) / table).read_text().splitlines()))


@pytest.fixture
def labels(project, client):
    """Each path's class, source and dispute, once the gallery, the API and exports agree on it."""

    def read(formats=("labels",)):
        tiles = client.get(GALLERY).context["tiles"]
        shown = {
            t.image.path: (t.class_name, t.label.source, t.label.disputed, t.label.confidence)
            for t in tiles
        }
        listed = client.get("/api/v1/projects/fruit/images/").json()["results"]
        assert shown == {
            row["path"]: (
                row["class"] or "",
                row["source"] or "",
                row["disputed"],
                row["confidence"],
            )
            for row in listed
            if not row["excluded"]
        }
        for format in formats:
            assert shown == {
                row["path"]: (row["class"], row["source"], row["disputed"] == "1", confidence)
                for row in exported(project, format)
                for confidence in [float(row["confidence"]) if row["confidence"] else None]
            }
        return {path: label[:3] for path, label in shown.items()}

    return read
