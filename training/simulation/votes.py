"""Real people's votes, for a simulated annotator that errs as they do."""

import csv
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np


def read_votes(table: Path, paths: Sequence[str], classes: Sequence[str]) -> np.ndarray:
    """[N, K] counts, from a CSV with a column of files and then one for each class.

    A row belongs to the image whose path ends as the row's does, or the other way round, so that
    `train/cat/1.png` finds `cat/1.png`. An image without a row gets zeros.
    """
    try:
        with table.open(newline="", encoding="utf-8-sig") as file:
            (_, *names), *rows = filter(None, csv.reader(file))
        counts = np.array([row[1:] for row in rows], dtype=float).reshape(len(rows), len(names))
    except (OSError, ValueError, csv.Error) as error:
        raise ValueError(f"Cannot read {table} as a table of votes: {error}") from error
    if unknown := sorted(set(names) - set(classes)):
        raise ValueError(f"{table} has votes for classes with no folder: {', '.join(unknown)}.")
    if not np.all(np.isfinite(counts) & (counts >= 0)):
        raise ValueError(f"{table} has a count that is negative or not a number.")
    by_name = defaultdict(list)
    for row, count in zip(rows, counts, strict=True):
        parts = row[0].replace("\\", "/").split("/")
        by_name[parts[-1]].append((parts, count))
    votes, columns = np.zeros((len(paths), len(classes))), [classes.index(name) for name in names]
    for image, path in enumerate(paths):
        own = path.split("/")
        fits = [(p, c) for p, c in by_name[own[-1]] if p[-len(own) :] == own[-len(p) :]]
        if fits:
            # One table may cover the test images too, under the same names.
            votes[image, columns] = max(fits, key=lambda fit: "test" not in fit[0])[1]
    if not votes.any():
        raise ValueError(f"No row of {table} names a training image.")
    return votes
