"""A backbone and a readout together: images in, named classes out."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from training.bodies.backbone import Backbone
from training.bodies.loading import load_backbone, save_backbone
from training.bundle import manifest
from training.bundle.files import over_files, preprocessing
from training.bundle.readout import Readout
from training.bundle.thresholds import Thresholds
from training.embedding import embed
from training.imaging import SourceFile, UnreadableImage, decode_square
from training.learning.model import QuickModel

# Nothing that version 3 adds is in a classifier, so readers of version 2 can still open one.
FORMAT_VERSION = 2


@dataclass(frozen=True)
class Prediction:
    """The flags are None where the model had too few validation images to set a threshold."""

    top: list[tuple[str, float]]  # Classes and their probabilities, likeliest first.
    familiarity: float
    uncertain: bool | None
    unfamiliar: bool | None

    @property
    def label(self) -> str:
        return self.top[0][0]

    @property
    def confidence(self) -> float:
        return self.top[0][1]


@dataclass(frozen=True, eq=False)
class Classifier:
    backbone: Backbone
    readout: Readout
    origin: dict[str, Any] = field(default_factory=dict)  # Where it came from, for its readers.
    # Allows 16 bits where they are faster. Near ties may then differ by machine, and from ONNX.
    fast: bool = False

    @property
    def classes(self) -> list[str]:
        return self.readout.classes

    def preprocess(self, image: str | Path | bytes) -> np.ndarray:
        """An image file, by path or content, as the model sees it: uint8 [S, S, 3]."""
        return decode_square(image, self.backbone.image_size)

    def embed(self, image: str | Path | bytes) -> np.ndarray:
        """One image file as a vector of unit length. Raises `UnreadableImage`."""
        features = embed(self.backbone, self.preprocess(image)[None], exact=not self.fast)
        return self.readout.model.project(features)[0]

    def predict(self, image: str | Path | bytes, top: int = 3) -> Prediction:
        """Classify one image file. Raises `UnreadableImage`."""
        return self.predict_pixels(self.preprocess(image)[None], top)[0]

    def predict_pixels(self, pixels: np.ndarray, top: int = 3) -> list[Prediction]:
        """Classify preprocessed images, uint8 [n, S, S, 3]."""
        if top < 1:
            raise ValueError("Ask for at least one class.")
        features = embed(self.backbone, pixels, exact=not self.fast)
        scores = self.readout.probabilities(features), self.readout.familiarity(features)
        return [self._prediction(*pair, top) for pair in zip(*scores, strict=True)]

    def predict_files(
        self, files: Sequence[SourceFile], top: int = 3
    ) -> Iterator[tuple[SourceFile, Prediction | UnreadableImage]]:
        """Classify what `training.imaging.open_source` lists, in order and in bounded memory."""
        return over_files(files, self.backbone.image_size, partial(self.predict_pixels, top=top))

    def _prediction(self, probabilities: np.ndarray, familiarity: float, top: int) -> Prediction:
        limits = self.readout.thresholds
        best = np.argsort(-probabilities, kind="stable")[:top]
        return Prediction(
            top=[(self.classes[index], float(probabilities[index])) for index in best],
            familiarity=float(familiarity),
            uncertain=_below(probabilities.max(), limits.confidence),
            unfamiliar=_below(familiarity, limits.familiarity),
        )

    def description(self) -> dict[str, Any]:
        """What a program needs in order to feed the model and read its results."""
        return {
            "format_version": FORMAT_VERSION,
            "origin": self.origin,
            "classes": self.classes,
            "outputs": self.readout.outputs,
            "preprocessing": preprocessing(self.backbone.image_size),
            "thresholds": asdict(self.readout.thresholds),
        }

    def save(self, folder: str | Path) -> None:
        """Write the bundle: safetensors and JSON only."""
        folder = Path(folder)
        save_backbone(self.backbone, folder)
        self.readout.model.save(folder / manifest.HEAD_FILE)
        save_file({"examples": self.readout.examples}, folder / manifest.EXAMPLES_FILE)
        manifest.finish(folder, self.description())

    @classmethod
    def load(cls, path: str | Path, device: torch.device | None = None) -> Self:
        """Read a bundle from its folder or a zip of it. Raises `UnreadableBundle`."""
        with manifest.opened(path, manifest.CLASSES) as (folder, description):
            readout = Readout(
                QuickModel.load(folder / manifest.HEAD_FILE),
                tuple(description["outputs"]),
                load_file(folder / manifest.EXAMPLES_FILE)["examples"],
                Thresholds(**description["thresholds"]),
            )
            backbone = load_backbone(folder.resolve(), device=device)
            if backbone.feature_dim != len(readout.model.mean):
                raise ValueError("its files come from different models")
            return cls(backbone, readout, description["origin"])


def _below(score: float, threshold: float | None) -> bool | None:
    return None if threshold is None else float(score) < threshold
