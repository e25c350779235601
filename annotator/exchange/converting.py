"""Class folders to a pair dataset that names no class. It needs no database or data folder."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from annotator.core.errors import Refusal
from annotator.exchange import anonymous
from annotator.exchange.destination import filling
from annotator.exchange.manifest import write_manifest
from annotator.exchange.pairing.exposure import Exposure, measure_exposure
from annotator.exchange.pairing.sampling import sample_disjoint_pairs, sample_pairs
from annotator.knowledge.groups import Groups
from annotator.knowledge.pairs import Ints, PairSet
from annotator.tables import write_csv
from training.imaging import (
    SourceFile,
    UnreadableImage,
    UnreadableSource,
    decode_with_details,
    open_source,
)
from training.imaging.class_folders import Layout

# Wraps a long loop, given what it is for, as `tqdm` does.
Track = Callable[[Iterable[Any], str], Iterable[Any]]


@dataclass(frozen=True)
class Recipe:
    pairs: int
    disjoint: bool = False
    same_share: float = 0.5
    labels_per_class: int = 1
    image_size: int | None = None

    def __post_init__(self) -> None:
        if self.pairs < 1 or self.labels_per_class < 0:
            raise Refusal("Ask for at least one pair, and for no fewer than 0 labels.")
        if not 0 <= self.same_share <= 1:
            raise Refusal("The share of same pairs must be from 0 to 1.")
        if self.image_size is not None and not 1 <= self.image_size <= 8192:
            raise Refusal("The image size must be from 1 to 8,192 pixels.")


@dataclass(frozen=True)
class Picture:
    file: SourceFile
    class_name: str
    size: tuple[int, int]


@dataclass(frozen=True)
class Converted:
    counts: dict[str, int]
    exposure: Exposure
    image_size: int | None
    skipped: dict[str, str]  # the reason, by path


def convert(
    source: Path,
    out: Path,
    labels_file: Path,
    recipe: Recipe,
    rng: np.random.Generator,
    track: Track,
) -> Converted:
    _check_places(source, out, labels_file if recipe.labels_per_class else None)
    try:
        with open_source(source) as files, filling(out) as draft:
            pictures, skipped = _survey(files, track)
            classes = np.unique([each.class_name for each in pictures], return_inverse=True)[1]
            labelled = _choose_labelled(classes, recipe.labels_per_class, rng)
            pairs = _choose_pairs(classes, labelled, recipe, rng)
            names = anonymous.anonymous_names(np.union1d(pairs.images(), labelled), rng)
            size = recipe.image_size or anonymous.common_size(pictures[n].size for n in names)
            (draft / "images").mkdir()
            for image, name in track(names.items(), "Writing"):
                anonymous.write_plain_image(
                    pictures[image].file.read(), draft / "images" / name, size
                )
            counts = {"pairs": len(pairs), "same": int(pairs.same.sum()), "images": len(names)}
            _write_pairs(draft, pairs, names, counts)
            if recipe.labels_per_class:
                labels = sorted((f"images/{names[n]}", pictures[n].class_name, 1) for n in labelled)
                labels_file.parent.mkdir(parents=True, exist_ok=True)
                write_csv(labels_file, ("path", "class", "reference"), labels)
    except (UnreadableSource, UnreadableImage) as error:
        raise Refusal(str(error)) from error
    return Converted(counts, measure_exposure(pairs, int(classes.max()) + 1), size, skipped)


def _check_places(source: Path, out: Path, labels_file: Path | None) -> None:
    if out.resolve().is_relative_to(source.resolve()):
        raise Refusal(f"Write the dataset outside {source}, or it would pass for a class.")
    if labels_file and labels_file.resolve().is_relative_to(out.resolve()):
        raise Refusal("The labels name classes, so their file must be outside the dataset.")
    if labels_file and labels_file.exists():
        raise Refusal(f"{labels_file} exists already. Move it, or choose with --labels-file.")


def _survey(files: list[SourceFile], track: Track) -> tuple[list[Picture], dict[str, str]]:
    """Each readable image once, and why the other files are left out."""
    layout = Layout(file.path for file in files)
    if not (class_of := layout.classes()):
        raise Refusal(f"This needs a folder for each class, but {layout.why_no_classes()}.")
    pictures: dict[bytes, Picture] = {}
    clashing, skipped = set(), {}
    for file in track(files, "Reading"):
        try:
            content = file.read()
            decoded = decode_with_details(content, at_least=16)
        except UnreadableImage as error:
            skipped[file.path] = str(error)
            continue
        if file.path not in class_of:
            skipped[file.path] = "It is in no class folder."
            continue
        digest = hashlib.sha256(content).digest()
        picture = Picture(file, class_of[file.path], (decoded.width, decoded.height))
        first = pictures.setdefault(digest, picture)
        if first.class_name != picture.class_name:
            clashing.add(digest)
            for each in (first, picture):
                skipped[each.file.path] = "The same image is in another class's folder too."
    kept = [picture for digest, picture in pictures.items() if digest not in clashing]
    if len({picture.class_name for picture in kept}) < 2:
        raise Refusal("This needs a folder for each class, with images in at least two of them.")
    return kept, skipped


def _choose_labelled(classes: Ints, per_class: int, rng: np.random.Generator) -> Ints:
    taken: Counter[int] = Counter()
    chosen = []
    for image in rng.permutation(len(classes)):
        taken[classes[image]] += 1
        if taken[classes[image]] <= per_class:
            chosen.append(image)
    return np.array(chosen, np.int64)


def _choose_pairs(
    classes: Ints, labelled: Ints, recipe: Recipe, rng: np.random.Generator
) -> PairSet:
    """A label gives away its image's partners, so labelled images are paired only if need be."""
    unlabelled = classes.copy()
    unlabelled[labelled] = -1
    count, share = recipe.pairs, recipe.same_share
    for usable in (unlabelled, classes):
        if recipe.disjoint:
            pairs = sample_disjoint_pairs(usable, count, share, rng)
        else:
            pairs = sample_pairs(Groups.of_classes(usable), count, share, np.empty(0, int), rng)
        if len(pairs) == count and (pairs.same.any() or not share or usable is classes):
            return pairs
    kind = "disjoint pairs" if recipe.disjoint else "pairs"
    raise Refusal(f"These {len(classes):,} images make only {len(pairs):,} such {kind}.")


def _write_pairs(
    folder: Path, pairs: PairSet, names: dict[int, str], counts: dict[str, int]
) -> None:
    rows = (
        (f"images/{names[first]}", f"images/{names[second]}", int(same))
        for first, second, same in zip(pairs.first, pairs.second, pairs.same, strict=True)
    )
    write_csv(folder / "pairs.csv", ("image1", "image2", "same"), rows)
    write_manifest(folder, "csv", table="pairs.csv", private=True, counts=counts)
    anonymous.reset_times(folder)
