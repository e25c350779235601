"""The worker's side: a project's classifier, its predictions and its exports."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from annotator.core.errors import Refusal
from annotator.core.ids import id_array
from annotator.images.models import ImageRole
from annotator.jobs.running import Run
from annotator.jobs.uploads import read_upload, using_up
from annotator.knowledge.consensus import known_labels
from annotator.predictions.distance import distance_warning
from annotator.predictions.matchers import project_matcher
from annotator.predictions.serving import output_names, serves_groups, version_to_serve
from annotator.projects.classes import class_names
from annotator.projects.models import Project
from annotator.rounds.backbones import open_backbone
from annotator.rounds.features import load_features
from annotator.rounds.models import ModelVersion
from annotator.rounds.versions import load_model
from training.bundle import Classifier, Matcher, Prediction
from training.bundle.onnx_export import OnnxUnavailable, export_onnx
from training.bundle.readout import MAX_EXAMPLES, Readout
from training.imaging import SourceFile, UnreadableImage
from training.learning.model import NEVER


def project_classifier(project: Project) -> Classifier:
    """The pinned or newest version, with today's class names and validation labels."""
    version = version_to_serve(project)
    origin = {"project": project.name, "version": version.number, "answers": version.answer_count}
    return Classifier(open_backbone(version.body), _readout(project, version), origin)


def _readout(project: Project, version: ModelVersion) -> Readout:
    model = load_model(version)
    features = load_features(version.body)
    # Images that came after a pinned version are not familiar to it.
    seen = features.image_ids[: version.image_count]

    def sample(role: ImageRole) -> np.ndarray:
        """Id order is random."""
        image_ids = project.images.filter(role=role, excluded=False).values_list("id", flat=True)
        return np.intersect1d(id_array(image_ids), seen)[:MAX_EXAMPLES]

    def features_of(image_ids: np.ndarray) -> np.ndarray:
        return features.of(image_ids).reshape(-1, len(model.mean))

    readout = Readout.of(model, output_names(version), features_of(sample(ImageRole.POOL)))
    if model.bias[readout.kept].max() <= NEVER:
        raise Refusal(
            f"Model {version.number} has no example of any class, so it cannot name one. "
            "Name an image of each class first."
        )
    labels, names = known_labels(project, ImageRole.VALIDATION), class_names(project)
    validation = np.union1d(sample(ImageRole.VALIDATION), np.intersect1d(id_array(labels), seen))
    truth = [names.get(labels.get(image_id, -1)) for image_id in validation.tolist()]
    return readout.calibrated(features_of(validation), truth, project.target_accuracy)


def answer_request(run: Run) -> dict[str, Any]:
    sent = run.params["files"]
    files = [SourceFile(each["name"], fetch=partial(read_upload, each["stored"])) for each in sent]
    with using_up(each["stored"] for each in sent):
        run.progress(0, len(files), "Looking at the images…")
        classifier = project_classifier(run.project)
        results = list(classifier.predict_files(files, run.params["top"]))
        predictions = [{"name": file.path} | _described(result) for file, result in results]
    familiarity = [result.familiarity for _, result in results if isinstance(result, Prediction)]
    warning = distance_warning(classifier.readout.examples, familiarity)
    return {"model": classifier.origin["version"], "predictions": predictions, "warning": warning}


def _described(result: Prediction | UnreadableImage) -> dict[str, Any]:
    if isinstance(result, UnreadableImage):
        return {"error": str(result)}
    return {
        "class": result.label,
        "confidence": result.confidence,
        "top": [{"class": name, "confidence": confidence} for name, confidence in result.top],
        "uncertain": result.uncertain,
        "unfamiliar": result.unfamiliar,
    }


def _exported(project: Project) -> Classifier | Matcher:
    if serves_groups(project):
        return project_matcher(project).matcher
    return project_classifier(project)


def write_bundle(project: Project, folder: Path) -> None:
    _exported(project).save(folder)


def write_onnx(project: Project, folder: Path) -> None:
    try:
        export_onnx(_exported(project), folder)
    except OnnxUnavailable as error:
        raise Refusal(str(error)) from error
