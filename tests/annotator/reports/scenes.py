"""Projects with answers and model versions, made without training anything."""

import hashlib
from dataclasses import asdict

import numpy as np

from annotator.images.models import ImageRole
from annotator.projects.revisions import raise_revision
from annotator.questions.models import Answer, Reason
from annotator.questions.recording import record_answers
from annotator.reports.comparison import LabelCurves
from annotator.reports.job_kinds import LABELS_ALONE
from annotator.rounds.candidates import totals_now
from annotator.rounds.features import active_body
from annotator.rounds.models import AuditRoster
from annotator.rounds.versions import pack_outputs
from tests.factories import make_images


def class_ids(project):
    return dict(project.classes.current().values_list("name", "id"))


def with_truth(project, role=ImageRole.AUDIT, fields=None, **counts):
    """`with_truth(project, apple=3, lime=2)` adds audit images with ground truth, in that order."""
    ids = class_ids(project)
    images = [
        image
        for name, count in counts.items()
        for image in make_images(project, count, role, true_class_id=ids[name], **fields or {})
    ]
    raise_revision(project)
    return images


def spend(author, project, count, kind="pair", **fields):
    """Answers that cost time and say nothing."""
    fields = {"reason": Reason.PLANNED, "seconds": 2, "author_role": "annotator"} | fields
    answers = [Answer(kind=kind, author=author, **fields) for _ in range(count)]
    record_answers(project, [(answer, []) for answer in answers])
    return answers


def add_version(project, guesses, **fields):
    """A version trained on the answers so far that gives each image a class name, or None."""
    ids = class_ids(project)
    images = sorted(guesses, key=lambda image: image.pk)
    # A class that a model can guess has an example.
    project.classes.update(example_image_id=images[0].pk if images else None)
    outputs = [list(ids).index(guesses[image]) if guesses[image] else -1 for image in images]
    packed = np.array([image.pk for image in images], "<i8").tobytes()
    roster, _ = AuditRoster.objects.get_or_create(
        project=project, digest=hashlib.sha256(packed).hexdigest(), defaults={"image_ids": packed}
    )
    defaults = {
        "number": project.versions.count() + 1,
        "kind": "quick",
        "body": active_body(project),
        "head": "marginal",
        "class_ids": list(ids.values()),
        "folder": "weights",
        "image_count": len(images),
        "device": "cpu",
        "training_seconds": 0.4,
        "losses": {"head": [1.1, 0.6, 0.4]},
        "audit_roster": roster,
        "audit_outputs": pack_outputs(np.array(outputs)),
    }
    return project.versions.create(**defaults | totals_now(project) | fields)


def guesses_with(images, wrong):
    """Right about all but the last `wrong` images in id order, which is a shuffle."""
    names = {pk: name for name, pk in class_ids(images[0].project).items()}
    guesses = {}
    for place, image in enumerate(sorted(images, key=lambda image: -image.pk)):
        others = [name for pk, name in names.items() if pk != image.true_class_id]
        guesses[image] = others[0] if place < wrong else names[image.true_class_id]
    return guesses


def learning_curve(author, project, errors, audit_size=300, **fields):
    """One version for each error rate, with the answers doubling from 25 between them."""
    each = audit_size // 3
    images = with_truth(project, apple=each, lime=each, plum=each)
    given = 0
    for step, error in enumerate(errors):
        given += len(spend(author, project, 25 * 2**step - given, **fields))
        add_version(project, guesses_with(images, round(error * len(images))))
    return images


def store_curves(project, accuracies, **fields):
    """Random labels score `accuracies` at 10, 100 and 1,000 labels."""
    scores = {"random_labels": [(each, each) for each in accuracies]}
    ids = list(class_ids(project).values())
    curves = LabelCurves("truth", [10, 100, 1000], scores, False, 90, ids, 0, 0)
    project.jobs.create(kind=LABELS_ALONE.name, state="done", result=asdict(curves) | fields)


def change(project, **settings):
    for name, value in settings.items():
        setattr(project, name, value)
    project.save()
