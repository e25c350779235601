"""Builds an export of any format in a folder."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.exchange import anonymous
from annotator.exchange.anonymous import Progress
from annotator.exchange.exporting import label_files, log
from annotator.exchange.exporting.options import ExportOptions, Format
from annotator.exchange.exporting.pair_files import write_pairs
from annotator.exchange.exporting.selection import choose_labels, choose_pairs
from annotator.exchange.exporting.snapshot import take_snapshot
from annotator.exchange.manifest import write_manifest
from annotator.exchange.pairing.exposure import Exposure, measure_exposure
from annotator.projects.models import Project

# By name, as these load torch.
MODEL_WRITERS: dict[str, str] = {
    Format.MODEL: "annotator.predictions.exporting.write_bundle",
    Format.ONNX: "annotator.predictions.exporting.write_onnx",
}


def build_export(
    project: Project,
    options: ExportOptions,
    folder: Path,
    progress: Progress,
    show_exposure: Callable[[Exposure], None],
) -> dict[str, Any]:
    """Fill an empty folder, and return its manifest.

    For a private project's pairs, `show_exposure` is called before anything is written, and
    may raise to stop there.
    """
    if options.holds_pairs:
        return _build_pairs(project, options, folder, progress, show_exposure)
    facts = _origin(project)
    if options.format in MODEL_WRITERS:
        import_string(MODEL_WRITERS[options.format])(project, folder)
    elif options.format == Format.LOG:
        facts |= {"table": log.TABLE, "counts": log.write_log(folder, project)}
    else:
        snapshot = take_snapshot(project)
        chosen, as_folders = choose_labels(snapshot, options), options.format == Format.FOLDERS
        counts = label_files.write_labels(folder, snapshot, chosen, as_folders, progress)
        facts |= {"table": label_files.TABLE, "counts": counts}
    return write_manifest(folder, options.format, **facts)


def _build_pairs(
    project: Project,
    options: ExportOptions,
    folder: Path,
    progress: Progress,
    show_exposure: Callable[[Exposure], None],
) -> dict[str, Any]:
    snapshot = take_snapshot(project)
    chosen = choose_pairs(snapshot, options)
    if project.private:
        show_exposure(measure_exposure(chosen.pairs, len(snapshot.class_names)))
    table = write_pairs(folder, snapshot, chosen, options, progress)
    facts = {"private": True} if project.private else _origin(project)
    manifest = write_manifest(folder, options.format, table=table, counts=chosen.counts, **facts)
    if project.private:
        anonymous.reset_times(folder)
    return manifest


def _origin(project: Project) -> dict[str, Any]:
    return {"project": project.name, "created_at": timezone.now().isoformat(timespec="seconds")}
