"""The worker's side of a request for predictions."""

from functools import partial
from typing import Any

from annotator.jobs.running import Run
from annotator.jobs.uploads import read_upload, using_up
from annotator.predictions.classifiers import project_classifier
from training.bundle import Prediction
from training.imaging import SourceFile, UnreadableImage


def answer_request(run: Run) -> dict[str, Any]:
    sent = run.params["files"]
    files = [SourceFile(each["name"], fetch=partial(read_upload, each["stored"])) for each in sent]
    with using_up(each["stored"] for each in sent):
        run.progress(0, len(files), "Looking at the images…")
        classifier = project_classifier(run.project)
        results = classifier.predict_files(files, run.params["top"])
        predictions = [{"name": file.path} | _described(result) for file, result in results]
    return {"model": classifier.origin["version"], "predictions": predictions}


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
