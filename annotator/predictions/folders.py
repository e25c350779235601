"""Classifying a folder, as lines of CSV."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from annotator.core.commands import prepare_data_folder
from annotator.core.errors import Refusal
from annotator.predictions.classifiers import project_classifier
from annotator.predictions.distance import distance_warning
from annotator.projects.creation import existing_project
from annotator.tables import csv_lines
from training.bundle import Classifier, Prediction, UnreadableBundle
from training.bundle.manifest import is_bundle
from training.imaging import SourceFile, UnreadableImage, UnreadableSource, open_source


def prediction_lines(
    project_or_model: str, folder: str, *, top: int, flags: bool, fast: bool
) -> Iterator[str]:
    """Progress, and the files passed over with their reasons, go to stderr."""
    try:
        with open_source(folder) as files:
            classifier = replace(find_classifier(project_or_model), fast=fast)
            top = min(top, len(classifier.classes))
            rows = (
                [path, *_cells(prediction, flags)]
                for path, prediction in _readable(classifier, files, top)
            )
            lines = csv_lines(_headings(top, flags), rows, paths=["path"])
            header, first = next(lines), next(lines, None)
            if first is None:
                raise Refusal(f"There is no image that can be read in {folder}.")
            yield header + first
            yield from lines
    except (UnreadableSource, UnreadableBundle) as error:
        raise Refusal(str(error)) from error


def find_classifier(project_or_model: str) -> Classifier:
    """A model needs no data folder. A folder of images named like a project is not a model."""
    path = Path(project_or_model).expanduser()
    if is_bundle(path) or path.name != project_or_model or path.suffix in (".zip", ".onnx"):
        return Classifier.load(path)
    prepare_data_folder()
    return project_classifier(existing_project(project_or_model))


def _readable(
    classifier: Classifier, files: Sequence[SourceFile], top: int
) -> Iterator[tuple[str, Prediction]]:
    results, familiarity = classifier.predict_files(files, top), []
    for file, result in tqdm(results, "Classifying", len(files), leave=False, disable=None):
        if isinstance(result, UnreadableImage):
            tqdm.write(f"Skipped {file.path}: {result}", file=sys.stderr)
        else:
            familiarity.append(result.familiarity)
            yield file.path, result
    if warning := distance_warning(classifier.readout.examples, familiarity):
        tqdm.write(f"Warning: {warning}", file=sys.stderr)


def _headings(top: int, flags: bool) -> list[str]:
    others = [f"{word}{rank}" for rank in range(2, top + 1) for word in ("class", "confidence")]
    return ["path", "class", "confidence", *others, *(["uncertain", "unfamiliar"] if flags else [])]


def _cells(prediction: Prediction, flags: bool) -> list[object]:
    cells: list[object] = [cell for name, p in prediction.top for cell in (name, f"{p:.4f}")]
    marks = (prediction.uncertain, prediction.unfamiliar) if flags else ()
    return cells + [None if mark is None else int(mark) for mark in marks]
