"""The worker's side of a request for predictions."""

from functools import partial
from typing import Any

from django.core.files.storage import default_storage

from annotator.jobs.running import Run
from annotator.predictions.classifiers import project_classifier
from annotator.predictions.uploads import delete_uploads
from training.bundle import Prediction
from training.imaging import SourceFile, UnreadableImage


def answer_request(run: Run) -> dict[str, Any]:
    files = [
        SourceFile(file["name"], fetch=partial(_read, file["key"])) for file in run.params["files"]
    ]
    try:
        run.progress(0, len(files), "Looking at the images…")
        classifier = project_classifier(run.project)
        results = classifier.predict_files(files, run.params["top"])
        predictions = [{"name": file.path} | _described(result) for file, result in results]
    except Exception:
        # Not `finally`: a job that is interrupted to run again still needs its files.
        delete_uploads(run.job)
        raise
    delete_uploads(run.job)
    return {"model": classifier.origin["version"], "predictions": predictions}


def _read(key: str) -> bytes:
    with default_storage.open(key) as file:
        return file.read()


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
