"""Exports made in the background, and kept in storage as zip files for download."""

import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import default_storage

from annotator.exchange.exporting.building import build_export
from annotator.exchange.exporting.downloads import KEPT_EXPORTS, archive_name, exports_of
from annotator.exchange.exporting.options import ExportOptions
from annotator.exchange.exporting.summary import describe_counts
from annotator.exchange.pairing.exposure import Exposure
from annotator.jobs.running import Run
from annotator.jobs.scratch import scratch_folder

COMPRESSIBLE = (".csv", ".jsonl", ".json", ".md")


class NotAccepted(Exception):
    """The owner has yet to see what these pairs give away."""


def run_export(run: Run) -> dict[str, Any]:
    options = ExportOptions(**run.params["options"])
    result: dict[str, Any] = {"format": options.format, "ready": False}

    def show_exposure(exposure: Exposure) -> None:
        result["exposure"] = asdict(exposure) | {"sentences": exposure.sentences()}
        if not (options.disjoint or run.params["accept_exposure"]):
            raise NotAccepted

    with scratch_folder(run.job) as scratch, suppress(NotAccepted):
        folder, archive = scratch / "export", scratch / "export.zip"
        folder.mkdir()
        manifest = build_export(run.project, options, folder, run.progress, show_exposure)
        # With its manifest, a lone table makes two entries.
        lone_table = manifest.get("table") if len(list(folder.iterdir())) == 2 else None
        _pack(folder, archive, run)
        _store(archive, run)
        result |= manifest | {"ready": True, "bytes": archive.stat().st_size}
        result |= {"table": lone_table, "summary": describe_counts(manifest.get("counts", {}))}
    return result


def _pack(folder: Path, archive: Path, run: Run) -> None:
    files = sorted(file for file in folder.rglob("*") if file.is_file())
    with zipfile.ZipFile(archive, "w") as packed:
        for done, file in enumerate(files):
            run.progress(done, len(files), "Packing")
            method = zipfile.ZIP_DEFLATED if file.suffix in COMPRESSIBLE else zipfile.ZIP_STORED
            packed.write(file, file.relative_to(folder), method)
            file.unlink()  # so that the disk need not hold the export twice


def _store(archive: Path, run: Run) -> None:
    name = archive_name(run.job)
    default_storage.delete(name)  # left by an attempt that crashed
    with archive.open("rb") as stream:
        default_storage.save(name, File(stream))
    for old in exports_of(run.project).filter(finished_at__isnull=False)[KEPT_EXPORTS - 1 :]:
        default_storage.delete(archive_name(old))
        old.delete()
