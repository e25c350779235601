import json

import numpy as np
import pytest

from tests.tiny_models import write_random_clip, write_tiny_siglip
from training.bundle import onnx_export
from training.bundle.onnx_export import ONNX_FILE, OnnxUnavailable, export_onnx


@pytest.mark.parametrize("write", [lambda folder: "tiny", write_tiny_siglip, write_random_clip])
@pytest.mark.slow
def test_onnxruntime_predicts_what_the_classifier_does(write, classifier_on, swatches, tmp_path):
    import onnxruntime

    classifier = classifier_on(write(tmp_path / "body"))
    export_onnx(classifier, tmp_path)
    session = onnxruntime.InferenceSession(tmp_path / ONNX_FILE)
    described = json.loads(session.get_modelmeta().custom_metadata_map["samekind"])
    for pixels in (swatches[60:61], swatches[61:68]):
        probabilities, familiarity = session.run(None, {"images": pixels})
        expected = classifier.predict_pixels(pixels)
        labels = [described["classes"][index] for index in probabilities.argmax(axis=1)]
        assert labels == [each.label for each in expected]
        assert np.allclose(probabilities.max(axis=1), [p.confidence for p in expected], atol=1e-4)
        assert np.allclose(familiarity, [p.familiarity for p in expected], atol=1e-4)


def test_the_missing_extra_is_named(classifier, tmp_path, monkeypatch):
    monkeypatch.setattr(onnx_export, "find_spec", lambda name: None)
    with pytest.raises(OnnxUnavailable, match="pip install onnx onnxscript"):
        export_onnx(classifier, tmp_path)
