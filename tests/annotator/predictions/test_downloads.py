import io
import json
import zipfile

import numpy as np
import pytest

from annotator.exchange.job_kinds import EXPORT
from annotator.predictions.classifiers import project_classifier
from tests.factories import CLASSES, run_jobs
from training.bundle import Classifier
from training.imaging import decode_square

PAGE, EXPORTS = "/projects/fruit/export/", "/api/v1/projects/fruit/exports/"


def download(client):
    run_jobs(EXPORT)
    made = client.get(EXPORTS).json()["results"][0]
    assert made["state"] == "done", made["error"]
    assert f'href="{made["url"]}"' in client.get(PAGE).text
    return b"".join(client.get(made["url"]).streaming_content)


def test_the_pages_model_and_the_apis_onnx_predict_as_the_project_does(
    trained, owner, as_user, new_photos, tmp_path
):
    import onnxruntime

    client, photos = as_user(owner), sorted(new_photos.rglob("*.png"))
    expected = list(map(project_classifier(trained).predict, photos))
    assert [each.label for each in expected] == CLASSES

    client.post(PAGE, {"format": "model"}, format="multipart")
    (tmp_path / "model.zip").write_bytes(download(client))
    assert list(map(Classifier.load(tmp_path / "model.zip").predict, photos)) == expected

    client.post(EXPORTS, {"format": "onnx"})
    archive = zipfile.ZipFile(io.BytesIO(download(client)))
    model = json.loads(archive.read("samekind-model.json"))
    pixels = [decode_square(photo, model["preprocessing"]["image_size"]) for photo in photos]
    session = onnxruntime.InferenceSession(archive.read("model.onnx"))
    probabilities, _ = session.run(None, {"images": np.stack(pixels)})
    assert [model["classes"][best] for best in probabilities.argmax(axis=1)] == CLASSES
    assert probabilities.max(axis=1) == pytest.approx([e.confidence for e in expected], abs=1e-4)


def test_without_a_model_the_page_says_so(project, owner, as_user):
    client = as_user(owner)
    client.post(EXPORTS, {"format": "onnx"})
    run_jobs(EXPORT)
    assert "has no model yet" in client.get(PAGE).text
