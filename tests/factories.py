"""Quick ways to fill a project."""

import hashlib
import random

import numpy as np
from django.db.models import F
from PIL import Image as Picture

from annotator.images.models import ID_LIMIT, Image, ImageRole
from annotator.jobs.models import Job, JobState
from annotator.jobs.running import run_job
from annotator.projects.models import Tally
from annotator.questions.models import Answer, Reason
from annotator.questions.recording import label_statement, pair_statement, record_answers

COLOURS = {"apple": (200, 40, 40), "lime": (70, 190, 60), "plum": (90, 50, 170)}
CLASSES = list(COLOURS)


def write_photos(folder, per_class, seed=0):
    """Noisy squares of one colour for each class, which any body tells apart."""
    rng = np.random.default_rng(seed)
    for name, colour in COLOURS.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(per_class):
            pixels = rng.normal(colour + rng.normal(0, 12, 3), 20, (32, 32, 3))
            picture = Picture.fromarray(pixels.clip(0, 255).astype(np.uint8))
            picture.save(folder / name / f"{name}-{number:03}.png")
    return folder


def make_images(project, count, role=ImageRole.POOL, **fields):
    """Image rows with no pixels behind them."""
    start = Image.with_test_set.filter(project=project).count()
    images = []
    for number in range(start, start + count):
        label = f"{project.slug}/{number}"
        defaults = {"path": f"photo-{number}.png", "width": 32, "height": 32}
        images.append(
            Image(
                id=random.Random(label).randrange(ID_LIMIT),
                project=project,
                sha256=hashlib.sha256(label.encode()).hexdigest(),
                role=role,
                **defaults | fields,
            )
        )
    Tally.objects.filter(project=project).update(image_count=F("image_count") + count)
    return Image.objects.bulk_create(images)


def _give(project, author, kind, statement, fields):
    answer = Answer(kind=kind, author=author, **{"reason": Reason.PLANNED, "seconds": 2} | fields)
    record_answers(project, [(answer, [statement])])
    return answer


def give_pair(author, image, other, same, **fields):
    return _give(image.project, author, "pair", pair_statement(image.pk, other.pk, same), fields)


def give_label(author, image, name, **fields):
    statement = label_statement(image.pk, [image.project.classes.current().get(name=name).pk])
    return _give(image.project, author, "label", statement, fields)


def run_jobs(*kinds):
    """Run waiting jobs here (of these kinds, or all) until none is left, as workers would."""
    waiting = Job.objects.filter(state=JobState.QUEUED).order_by("id")
    if kinds:
        waiting = waiting.filter(kind__in=[kind.name for kind in kinds])
    while job := waiting.first():
        assert run_job(job.pk)
