"""Classifying or matching a folder, as lines of CSV."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from annotator.core.commands import prepare_data_folder
from annotator.core.errors import Refusal
from annotator.predictions.classifiers import project_classifier
from annotator.predictions.distance import distance_warning
from annotator.predictions.matchers import project_matcher, threshold_warning
from annotator.projects.creation import existing_project
from annotator.projects.models import Project
from annotator.tables import csv_lines
from training.bundle import Classifier, Match, Matcher, Prediction, UnreadableBundle
from training.bundle.files import Result
from training.bundle.manifest import is_bundle
from training.imaging import SourceFile, UnreadableImage, UnreadableSource, open_source


def prediction_lines(
    project_or_model: str, folder: str, *, top: int, flags: bool, fast: bool
) -> Iterator[str]:
    """Progress, and the files passed over with their reasons, go to stderr."""
    with _opened(folder) as files:
        classifier = replace(find_classifier(project_or_model), fast=fast)
        top = min(top, len(classifier.classes))
        rows = (
            [path, *_cells(prediction, flags)]
            for path, prediction in _readable(classifier, files, top)
        )
        yield from _some(csv_lines(_headings(top, flags), rows, paths=["path"]), folder)


def find_classifier(project_or_model: str) -> Classifier:
    found = _project_or_path(project_or_model)
    return Classifier.load(found) if isinstance(found, Path) else project_classifier(found)


def _project_or_path(project_or_model: str) -> Project | Path:
    """A model needs no data folder. A folder of images named like a project is not a model."""
    path = Path(project_or_model).expanduser()
    if is_bundle(path) or path.name != project_or_model or path.suffix in (".zip", ".onnx"):
        return path
    prepare_data_folder()
    return existing_project(project_or_model)


def match_lines(project_or_model: str, folder: str, *, top: int, fast: bool) -> Iterator[str]:
    """As `prediction_lines`, for individuals."""
    with _opened(folder) as files:
        found = _project_or_path(project_or_model)
        matcher = Matcher.load(found) if isinstance(found, Path) else project_matcher(found).matcher
        if warning := threshold_warning(matcher):
            tqdm.write(f"Warning: {warning}", file=sys.stderr)
        top = min(top, len(matcher.catalogue.numbers))
        results = replace(matcher, fast=fast).match_files(files, top)
        photos = [f"photo{rank}" for rank in range(1, top + 1)]
        headings = ["path", "group", "name", "new", "score", "nearest_group", *photos]
        rows = (
            [path, *_match_cells(match)] for path, match in _skipping(results, files, "Matching")
        )
        yield from _some(csv_lines(headings, rows, paths=["path", *photos]), folder)


def _match_cells(match: Match) -> list[object]:
    new = None if match.new is None else int(match.new)
    photos = [photo.path for photo in match.nearest]
    return [match.group, match.name, new, f"{match.score:.4f}", match.nearest_group, *photos]


@contextmanager
def _opened(folder: str) -> Iterator[Sequence[SourceFile]]:
    try:
        with open_source(folder) as files:
            yield files
    except (UnreadableSource, UnreadableBundle) as error:
        raise Refusal(str(error)) from error


def _some(lines: Iterator[str], folder: str) -> Iterator[str]:
    header, first = next(lines), next(lines, None)
    if first is None:
        raise Refusal(f"There is no image that can be read in {folder}.")
    yield header + first
    yield from lines


def _skipping(
    results: Iterator[tuple[SourceFile, Result | UnreadableImage]],
    files: Sequence[SourceFile],
    doing: str,
) -> Iterator[tuple[str, Result]]:
    for file, result in tqdm(results, doing, len(files), leave=False, disable=None):
        if isinstance(result, UnreadableImage):
            tqdm.write(f"Skipped {file.path}: {result}", file=sys.stderr)
        else:
            yield file.path, result


def _readable(
    classifier: Classifier, files: Sequence[SourceFile], top: int
) -> Iterator[tuple[str, Prediction]]:
    results, familiarity = classifier.predict_files(files, top), []
    for path, result in _skipping(results, files, "Classifying"):
        familiarity.append(result.familiarity)
        yield path, result
    if warning := distance_warning(classifier.readout.examples, familiarity):
        tqdm.write(f"Warning: {warning}", file=sys.stderr)


def _headings(top: int, flags: bool) -> list[str]:
    others = [f"{word}{rank}" for rank in range(2, top + 1) for word in ("class", "confidence")]
    return ["path", "class", "confidence", *others, *(["uncertain", "unfamiliar"] if flags else [])]


def _cells(prediction: Prediction, flags: bool) -> list[object]:
    cells: list[object] = [cell for name, p in prediction.top for cell in (name, f"{p:.4f}")]
    marks = (prediction.uncertain, prediction.unfamiliar) if flags else ()
    return cells + [None if mark is None else int(mark) for mark in marks]
