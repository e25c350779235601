"""A backbone and a catalogue of individuals together: images in, embeddings and matches out."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from training.bodies.backbone import Backbone
from training.bodies.loading import load_backbone, save_backbone
from training.bundle import manifest
from training.bundle.files import over_files, preprocessing
from training.embedding import embed
from training.formats import MODEL
from training.grouping.matching import Catalogue
from training.grouping.space import Space
from training.imaging import SourceFile, UnreadableImage, decode_square


class KnownPhoto(NamedTuple):
    path: str
    group: int
    name: str | None
    similarity: float
    row: int  # in the catalogue


@dataclass(frozen=True)
class Match:
    """`group` and `name` are None for a new individual. `new` is None with no threshold."""

    group: int | None
    name: str | None
    new: bool | None
    score: float
    nearest_group: int
    nearest: list[KnownPhoto]  # The nearest photo of each of the best groups, best first.


@dataclass(frozen=True, eq=False)
class Matcher:
    backbone: Backbone
    space: Space
    catalogue: Catalogue
    paths: list[str]  # row for row with the catalogue
    names: dict[int, str]  # by group
    threshold: float | None = None
    # The held-out answers behind the threshold. With 0, it rests on the groups themselves.
    threshold_pairs: int = 0
    origin: dict[str, Any] = field(default_factory=dict)
    fast: bool = False

    def embed(self, image: str | Path | bytes) -> np.ndarray:
        """One image file as a vector of unit length. Raises `UnreadableImage`."""
        return self.embed_pixels(decode_square(image, self.backbone.image_size)[None])[0]

    def embed_pixels(self, pixels: np.ndarray) -> np.ndarray:
        """[n, P] from preprocessed images, uint8 [n, S, S, 3]."""
        return self.space.embed(embed(self.backbone, pixels, exact=not self.fast))

    def match(self, image: str | Path | bytes, top: int = 3) -> Match:
        """Match one image file. Raises `UnreadableImage`."""
        return self.match_pixels(decode_square(image, self.backbone.image_size)[None], top)[0]

    def match_pixels(self, pixels: np.ndarray, top: int = 3) -> list[Match]:
        if top < 1:
            raise ValueError("Ask for at least one known photo.")
        points = self.embed_pixels(pixels)
        scored = zip(points, self.catalogue.scores(points), strict=True)
        return [self._match(point, scores, top) for point, scores in scored]

    def match_files(
        self, files: Sequence[SourceFile], top: int = 3
    ) -> Iterator[tuple[SourceFile, Match | UnreadableImage]]:
        return over_files(files, self.backbone.image_size, partial(self.match_pixels, top=top))

    def _match(self, point: np.ndarray, scores: np.ndarray, top: int) -> Match:
        nearest = []
        for group in self.catalogue.numbers[np.argsort(-scores, kind="stable")[:top]].tolist():
            start, end = np.searchsorted(self.catalogue.group, [group, group + 1])
            cosines = self.catalogue.points[start:end] @ point
            row, name = int(start + cosines.argmax()), self.names.get(group)
            nearest.append(KnownPhoto(self.paths[row], group, name, float(cosines.max()), row))
        best, score = nearest[0], float(scores.max())
        new = None if self.threshold is None else score < self.threshold
        found, name = (None, None) if new else (best.group, best.name)
        return Match(found, name, new, score, best.group, nearest)

    def description(self) -> dict[str, Any]:
        """What a program needs in order to feed the model and read its results."""
        return {
            "format_version": MODEL.version,
            "purpose": manifest.INDIVIDUALS,
            "origin": self.origin,
            "embedding_size": len(self.space.metric),
            "preprocessing": preprocessing(self.backbone.image_size),
            "thresholds": {"score": self.threshold, "held_out_pairs": self.threshold_pairs},
        }

    def save(self, folder: str | Path) -> None:
        """Write the bundle: safetensors and JSON only."""
        folder = Path(folder)
        save_backbone(self.backbone, folder)
        known = {"points": self.catalogue.points.astype(np.float16), "group": self.catalogue.group}
        arrays = {name: np.ascontiguousarray(a) for name, a in (vars(self.space) | known).items()}
        save_file(arrays, folder / manifest.KNOWN_FILE)
        words = json.dumps({"paths": self.paths, "names": self.names}, ensure_ascii=False)
        (folder / manifest.WORDS_FILE).write_text(words, encoding="utf-8")
        manifest.finish(folder, self.description())

    @classmethod
    def load(cls, path: str | Path, device: torch.device | None = None) -> Self:
        """Read a bundle from its folder or a zip of it. Raises `UnreadableBundle`."""
        with manifest.opened(path, manifest.INDIVIDUALS) as (folder, description):
            arrays = load_file(folder / manifest.KNOWN_FILE)
            words = json.loads((folder / manifest.WORDS_FILE).read_bytes())
            space = Space(arrays["mean"], arrays["axes"], arrays["metric"])
            catalogue = Catalogue(arrays["points"].astype(np.float32), arrays["group"])
            backbone = load_backbone(folder.resolve(), device=device)
            if (backbone.feature_dim, len(words["paths"])) != (
                len(space.mean),
                len(arrays["group"]),
            ):
                raise ValueError("its files come from different models")
            names = {int(group): name for group, name in words["names"].items()}
            thresholds = description["thresholds"]
            limits = thresholds["score"], thresholds["held_out_pairs"]
            return cls(
                backbone, space, catalogue, words["paths"], names, *limits, description["origin"]
            )
