"""A deep round's images, resized, in one file."""

from pathlib import Path

import numpy as np

from annotator.images.models import Image
from annotator.images.pixels import model_pixels
from annotator.jobs.running import Run

READ_BATCH = 128
MOST_PIXEL_BYTES = 4 << 30


def write_pixels(path: Path, image_ids: list[int], size: int, run: Run) -> list[int]:
    """A .npy file with a row for each id. Returns the rows whose image could not be read."""
    lost_rows, blank = [], np.zeros((size, size, 3), np.uint8)
    header = {"descr": "|u1", "fortran_order": False, "shape": (len(image_ids), size, size, 3)}
    # Written, not memory-mapped: a full disk is then an error and not a crash.
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, len(image_ids), READ_BATCH):
            run.progress(start, len(image_ids), "Reading images")
            batch = image_ids[start : start + READ_BATCH]
            read = dict(
                zip(*model_pixels(list(Image.objects.filter(pk__in=batch)), size), strict=True)
            )
            lost_rows += [start + n for n, image_id in enumerate(batch) if image_id not in read]
            file.writelines(read.get(image_id, blank).tobytes() for image_id in batch)
    return lost_rows
