"""Builds an export of any format in a folder, and says what it holds."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.utils import timezone
from django.utils.module_loading import import_string

from annotator.exchange import anonymous
from annotator.exchange.anonymous import Progress
from annotator.exchange.exporting import coco_files, group_files, label_files, log
from annotator.exchange.exporting.options import ExportOptions, Format
from annotator.exchange.exporting.pair_files import choose_pairs, write_pairs
from annotator.exchange.exporting.snapshot import take_snapshot
from annotator.exchange.manifest import write_manifest
from annotator.exchange.pairing.exposure import Exposure, measure_exposure
from annotator.projects.models import Project

# By name, as these load torch.
MODEL_WRITERS: dict[str, str] = {
    Format.MODEL: "annotator.predictions.classifiers.write_bundle",
    Format.ONNX: "annotator.predictions.classifiers.write_onnx",
}
WORDS = {
    "pairs": "Pairs",
    "same": "same",
    "images": "Images",
    "rows": "Rows",
    "boxes": "Boxes",
    "groups": "groups",
    "answered": "answered",
    "inferred": "inferred",
    "predicted": "predicted",
    "unusable": "unusable",
    "without_class": "with no class yet",
    "without_group": "with no group yet",
    "not_embedded": "more left out, which the model has yet to look at",
    "unusable_boxes": "more left out as unusable",
    "whole_images": "whole images left out",
    "disputed": "disputed",
    "dropped_for_splits": "pairs dropped because they would cross splits",
    "dropped_for_disjoint": "pairs dropped to keep each image in one pair",
    "images_in_conflict": "images left out of inferred pairs because their answers conflict",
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
    elif options.format == Format.GROUPS:
        facts |= group_files.write_groups(project, folder)
    elif options.format == Format.EMBEDDINGS:
        facts |= group_files.write_embeddings(project, folder, progress)
    elif options.format == Format.COCO:
        facts |= coco_files.write_coco(folder, take_snapshot(project))
    elif options.format == Format.LOG:
        facts |= {"table": log.TABLE, "counts": log.write_log(folder, project)}
    else:
        facts |= label_files.write_labels(folder, take_snapshot(project), options, progress)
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


def describe_counts(counts: dict[str, int]) -> str:
    """For example “Pairs: 120 (61 same; 20 inferred).”"""
    total = next((name for name in ("pairs", "images", "rows", "boxes") if name in counts), None)
    if total is None:
        return ""
    details = [
        f"{counts[name]:,} {words}"
        for name, words in WORDS.items()
        if words.islower() and (counts.get(name) or (name in counts and "dropped" in name))
    ]
    return f"{WORDS[total]}: {counts[total]:,}" + (f" ({'; '.join(details)})." if details else ".")
