"""A project's model, written to a folder."""

from pathlib import Path

from annotator.core.errors import Refusal
from annotator.predictions.classifiers import project_classifier
from annotator.projects.models import Project
from training.bundle.onnx_export import OnnxUnavailable, export_onnx


def write_bundle(project: Project, folder: Path) -> None:
    project_classifier(project).save(folder)


def write_onnx(project: Project, folder: Path) -> None:
    try:
        export_onnx(project_classifier(project), folder)
    except OnnxUnavailable as error:
        raise Refusal(str(error)) from error
