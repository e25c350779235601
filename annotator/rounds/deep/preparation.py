"""From a project's rows to a deep round's trial and pixels."""

from functools import partial
from pathlib import Path

import numpy as np

from annotator.images.models import Image
from annotator.images.pixels import model_pixels
from annotator.jobs.running import Run
from annotator.projects.models import Project
from annotator.rounds.evidence import load_evidence
from annotator.rounds.features import load_features
from annotator.rounds.models import Body
from annotator.rounds.validation import validation_answers
from training.deep.trial import Trial
from training.evidence import Evidence, OneOf, Pairs
from training.learning import Fit, fit

READ_BATCH = 128
MOST_PIXEL_BYTES = 4 << 30


def prepare_trial(project: Project, body: Body, most_images: int) -> tuple[Trial, list[int]]:
    """The trial, and the id of each image in its rows. Audit images are never among them."""
    features = load_features(body)
    training_set = load_evidence(project, features)
    answers = validation_answers(project)
    held_out = {*answers.labels, *(image for pair in answers.pairs for image in pair[:2])}
    image_ids = training_set.image_ids.tolist() + sorted(
        held_out & set(features.image_ids.tolist())
    )
    row_of = {image_id: row for row, image_id in enumerate(image_ids)}
    column_of = {class_id: column for column, class_id in enumerate(training_set.class_ids)}

    labels = {
        image: column_of[label]
        for image, label in answers.labels.items()
        if image in row_of and label in column_of
    }
    # A pair of labelled images would count those labels a second time.
    pairs = [
        (row_of[first], row_of[second], same, 0)
        for first, second, same in answers.pairs
        if first in row_of and second in row_of and not (first in labels and second in labels)
    ]
    validation = Evidence(
        [Pairs.of(pairs), OneOf.of((row_of[image], [label], 0) for image, label in labels.items())]
    )
    most_images = min(most_images, MOST_PIXEL_BYTES // (3 * body.image_size**2))
    quick_round = partial(_quick_round, project, len(column_of))
    rng = np.random.default_rng(project.seed)
    trial = Trial(
        features.of(image_ids), training_set.evidence, validation, quick_round, rng, most_images
    )
    return trial, [image_ids[row] for row in trial.rows]


def _quick_round(
    project: Project, class_count: int, features: np.ndarray, evidence: Evidence
) -> Fit:
    rng = np.random.default_rng(project.seed)
    return fit(
        features,
        evidence,
        class_count,
        rng=rng,
        head=project.head,
        new_classes=project.allow_new_classes,
    )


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
