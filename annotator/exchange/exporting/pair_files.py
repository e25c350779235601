"""A pair export: which pairs it holds, each image's split, its table and any images."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
from django.template.loader import render_to_string

from annotator.core.errors import Refusal
from annotator.exchange import anonymous
from annotator.exchange.exporting.croissant import write_croissant
from annotator.exchange.exporting.files import Columns, write_copy, write_table
from annotator.exchange.exporting.options import ExportOptions, Format
from annotator.exchange.exporting.snapshot import CHUNK, Snapshot
from annotator.exchange.pairing.sampling import balanced, disjoint, sample_pairs
from annotator.exchange.pairing.splits import SPLITS, assign_splits
from annotator.knowledge.consensus import agreed_labels, unusable_rows
from annotator.knowledge.groups import Groups, find_groups
from annotator.knowledge.pairs import Ints, PairSet
from annotator.knowledge.statements import REASONS
from annotator.projects.models import Project
from annotator.tables import write_csv

COLUMNS: Columns = {
    **{"image1": str, "image2": str, "same": int, "source": str},
    **{"votes_same": int, "votes_different": int, "confidence": float, "reason": str},
    **{"sha256_1": str, "sha256_2": str, "split": str},
}
# A hash finds the original, and the rest trace a pair to the model's view of its classes.
NOT_PRIVATE = ("votes_same", "votes_different", "confidence", "reason", "sha256_1", "sha256_2")

# Writes one image into a folder, and returns its file.
WriteImage = Callable[[int, Path], Path]
# sentence-transformers takes any further column for an input.
METADATA_COLUMNS = ("image1_file_name", "image2_file_name", "label")


@dataclass(frozen=True)
class ChosenPairs:
    pairs: PairSet
    split: Ints | None  # [images]
    counts: dict[str, int]


def random_stream(snapshot: Snapshot, options: ExportOptions, purpose: str) -> np.random.Generator:
    """A stream for each purpose, so that asking for inferred pairs does not move the splits."""
    return np.random.default_rng([snapshot.project.seed, options.seed, *purpose.encode()])


def choose_pairs(snapshot: Snapshot, options: ExportOptions) -> ChosenPairs:
    pairs = answered = snapshot.answered_pairs()
    split = choose_splits(snapshot, answered, options)
    rng = random_stream(snapshot, options, "pairs")
    counts = {}
    if split is not None:
        pairs = answered.take(split[answered.first] == split[answered.second])
        counts["dropped_for_splits"] = len(answered) - len(pairs)
    if options.inferred:
        labels = agreed_labels(snapshot.votes, snapshot.model.chance_wrong)
        groups, counts["images_in_conflict"] = find_groups(answered, labels)
        groups.of[unusable_rows(snapshot.votes)] = -1
        pairs = PairSet.joined(pairs, *_inferred(groups, answered, split, options, rng))
    if options.disjoint:
        before, pairs = len(pairs), disjoint(pairs, rng)
        counts["dropped_for_disjoint"] = before - len(pairs)
    totals = {"pairs": len(pairs), "same": int(pairs.same.sum())}
    totals["inferred"] = int((pairs.reason < 0).sum())
    return ChosenPairs(pairs, split, totals | counts)


def choose_splits(snapshot: Snapshot, answered: PairSet, options: ExportOptions) -> Ints | None:
    if not options.splits or not snapshot.images:
        return None
    subjects = [image.subject for image in snapshot.images]
    rng = random_stream(snapshot, options, "splits")
    return assign_splits(subjects, answered, options.splits, rng)


def _inferred(
    groups: Groups,
    answered: PairSet,
    split: Ints | None,
    options: ExportOptions,
    rng: np.random.Generator,
) -> list[PairSet]:
    """Drawn within each split, so that none is dropped. The splits share the cap."""
    shares = np.array(options.splits if split is not None else [1])
    caps = np.diff(np.round(shares.cumsum() / shares.sum() * options.max_inferred), prepend=0)
    share = 0.5 if options.same_share is None else options.same_share
    parts = []
    for number, cap in enumerate(caps):
        within = (
            groups
            if split is None
            else replace(groups, of=np.where(split == number, groups.of, -1))
        )
        pairs = sample_pairs(within, int(cap), share, answered.keys(), rng)
        parts.append(pairs if options.same_share is None else balanced(pairs, share))
    return parts


def write_pairs(
    folder: Path,
    snapshot: Snapshot,
    chosen: ChosenPairs,
    options: ExportOptions,
    progress: anonymous.Progress,
) -> str:
    """Returns the name of the table."""
    private = snapshot.project.private
    paths = {row: image.path for row, image in enumerate(snapshot.images)}
    order = chosen.pairs.images().tolist()
    write_image = _ordinary_writer(snapshot)
    if private:
        rng = random_stream(snapshot, options, f"names at {snapshot.revision}")
        chosen = replace(chosen, pairs=anonymous.shuffled(chosen.pairs, rng))
        names = anonymous.anonymous_names(chosen.pairs.images(), rng)
        order, write_image = list(names), _private_writer(snapshot, names)

    is_imagefolder = options.format == Format.HUGGINGFACE
    copies = {}
    for done, row in enumerate(order if private or is_imagefolder else ()):
        progress(done, len(order))
        split = SPLITS[0 if chosen.split is None else chosen.split[row]]
        place = folder / split / "images" if is_imagefolder else folder / "images"
        place.mkdir(parents=True, exist_ok=True)
        copies[row] = write_image(row, place).relative_to(folder).as_posix()
    if is_imagefolder:
        write_imagefolder(folder, snapshot.project, chosen, copies)

    left_out = {*(NOT_PRIVATE if private else ()), *(["split"] if chosen.split is None else ())}
    columns = {name: kind for name, kind in COLUMNS.items() if name not in left_out}
    records = _records(snapshot, chosen, copies if private else paths, progress)
    table = f"pairs.{Format.CSV if is_imagefolder else options.format}"
    write_table(folder / table, columns, ([each[name] for name in columns] for each in records))
    write_croissant(
        folder / table, columns, "pairs" if private else f"{snapshot.project.slug}-pairs"
    )
    return table


def _ordinary_writer(snapshot: Snapshot) -> WriteImage:
    # Named by hash: a folder called "test" in a user's path would pass for a split.
    return lambda row, place: write_copy(
        snapshot.original(row), place / snapshot.images[row].sha256
    )


def _private_writer(snapshot: Snapshot, names: Mapping[int, str]) -> WriteImage:
    sizes = ((snapshot.images[row].width, snapshot.images[row].height) for row in names)
    size = anonymous.common_size(sizes, max(anonymous.USUAL_SIZE, snapshot.project.image_size))

    def write(row: int, place: Path) -> Path:
        anonymous.write_plain_image(snapshot.original(row), place / names[row], size, accepted=True)
        return place / names[row]

    return write


def _records(
    snapshot: Snapshot, chosen: ChosenPairs, paths: Mapping[int, str], progress: anonymous.Progress
) -> Iterator[dict[str, object]]:
    total = len(chosen.pairs)
    for start in range(0, total, CHUNK):
        progress(start, total)
        chunk = chosen.pairs.take(np.arange(start, min(start + CHUNK, total)))
        lists = [getattr(chunk, each.name).tolist() for each in fields(chunk)]
        for first, second, same, confidence, yes, no, reason in zip(*lists, strict=True):
            yield {
                "image1": paths[first],
                "image2": paths[second],
                "same": int(same),
                "source": "answered" if reason >= 0 else "inferred",
                "votes_same": yes,
                "votes_different": no,
                "confidence": round(confidence, 4),
                "reason": REASONS[reason] if reason >= 0 else "",
                "sha256_1": snapshot.images[first].sha256,
                "sha256_2": snapshot.images[second].sha256,
                "split": "" if chosen.split is None else SPLITS[chosen.split[first]],
            }


def write_imagefolder(
    folder: Path, project: Project, chosen: ChosenPairs, copies: Mapping[int, str]
) -> None:
    """`copies` gives each image's file, as `split/images/name`."""
    if not len(chosen.pairs):
        raise Refusal("There are no pairs to export, and Hugging Face cannot load an empty set.")
    splits = {}
    for number, split in enumerate(SPLITS if chosen.split is not None else SPLITS[:1]):
        pairs = chosen.pairs
        if chosen.split is not None:
            pairs = pairs.take(chosen.split[pairs.first] == number)
        if len(pairs):
            rows = (
                (copies[first].partition("/")[2], copies[second].partition("/")[2], int(same))
                for first, second, same in zip(pairs.first, pairs.second, pairs.same, strict=True)
            )
            write_csv(folder / split / "metadata.csv", METADATA_COLUMNS, rows)
            same_count, images = int(pairs.same.sum()), len(pairs.images())
            splits[split] = {"pairs": len(pairs), "same": same_count, "images": images}
    # A private project's name may well hold a class.
    title = "Image pairs" if project.private else " ".join(project.name.split())
    facts = {"title": title, "private": project.private, "splits": splits, "counts": chosen.counts}
    card = render_to_string("exchange/dataset_card.md", facts)
    (folder / "README.md").write_text(card, encoding="utf-8")
