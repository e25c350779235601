"""The metadata files and the dataset card of a Hugging Face imagefolder."""

from collections.abc import Mapping
from pathlib import Path

from django.template.loader import render_to_string

from annotator.core.errors import Refusal
from annotator.exchange.exporting.selection import ChosenPairs
from annotator.exchange.pairing.splits import SPLITS
from annotator.projects.models import Project
from annotator.tables import write_csv

# sentence-transformers takes any further column for an input.
COLUMNS = ("image1_file_name", "image2_file_name", "label")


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
            write_csv(folder / split / "metadata.csv", COLUMNS, rows)
            same_count, images = int(pairs.same.sum()), len(pairs.images())
            splits[split] = {"pairs": len(pairs), "same": same_count, "images": images}
    # A private project's name may well hold a class.
    title = "Image pairs" if project.private else " ".join(project.name.split())
    facts = {"title": title, "private": project.private, "splits": splits, "counts": chosen.counts}
    card = render_to_string("exchange/dataset_card.md", facts)
    (folder / "README.md").write_text(card, encoding="utf-8")
