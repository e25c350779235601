"""A whole model as one ONNX graph, from resized pixels to probabilities or embeddings."""

import copy
import json
import logging
import warnings
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from training.bodies.backbone import to_unit_range
from training.bundle.classifier import Classifier
from training.bundle.manifest import write_manifest
from training.bundle.matcher import Matcher

ONNX_FILE = "model.onnx"


class OnnxUnavailable(RuntimeError):
    """The message is written for the user."""


class _Graph(nn.Module):
    """`Readout`, restated in torch for the exporter to trace."""

    def __init__(self, classifier: Classifier) -> None:
        super().__init__()
        readout, model = classifier.readout, classifier.readout.model
        self.backbone = copy.deepcopy(classifier.backbone).cpu()
        self.mean, self.offset = _constant(model.mean), _constant(model.offset)
        self.basis, self.landmarks = _constant(model.basis), _constant(model.landmarks)
        self.projection = _constant(model.projection)
        self.weight = _constant(model.weight[readout.kept])
        self.bias = _constant(model.bias[readout.kept])
        self.merger = _constant(readout.merger)
        self.examples = _constant(readout.examples)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        directions = normalize(self.backbone(to_unit_range(images)) - self.mean)
        closeness = (normalize(directions @ self.basis) @ self.landmarks.T).exp()
        projected = normalize(closeness @ self.projection - self.offset)
        probabilities = (projected @ self.weight.T + self.bias).softmax(dim=1) @ self.merger
        return probabilities, (directions @ self.examples.T).amax(dim=1)


class _EmbeddingGraph(nn.Module):
    """`Space`, restated likewise."""

    def __init__(self, matcher: Matcher) -> None:
        super().__init__()
        self.backbone = copy.deepcopy(matcher.backbone).cpu()
        self.mean = _constant(matcher.space.mean)
        self.basis = _constant(matcher.space.axes @ matcher.space.metric)

    def forward(self, images: Tensor) -> Tensor:
        return normalize((self.backbone(to_unit_range(images)) - self.mean) @ self.basis)


def _constant(array: np.ndarray) -> nn.Parameter:
    return nn.Parameter(torch.tensor(array, dtype=torch.float32), requires_grad=False)


def export_onnx(model: Classifier | Matcher, folder: str | Path) -> None:
    """Write model.onnx, and the classes, preprocessing and thresholds beside it and inside it.

    `images` uint8 [n, S, S, 3] gives `probabilities` [n, classes] and `familiarity` [n], or for
    individuals `embedding` [n, P].
    """
    if not (find_spec("onnx") and find_spec("onnxscript")):
        raise OnnxUnavailable("ONNX export needs two more packages: pip install onnx onnxscript")
    size = model.backbone.image_size
    graph: nn.Module = _EmbeddingGraph(model) if isinstance(model, Matcher) else _Graph(model)
    outputs = ["embedding"] if isinstance(model, Matcher) else ["probabilities", "familiarity"]
    # The exporter warns about its own internals, which a user can do nothing about.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            graph.eval(),
            (torch.zeros(2, size, size, 3, dtype=torch.uint8),),
            input_names=["images"],
            output_names=outputs,
            # Older exporters refuse a size that may be 1. The graph takes one image all the same.
            dynamic_shapes=({0: torch.export.Dim("n", min=2)},),
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # Stack traces, with the paths of the exporting machine.
    program.model.metadata_props["samekind"] = json.dumps(model.description())
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    program.save(folder / ONNX_FILE)
    write_manifest(folder, model.description())
