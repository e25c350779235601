"""The images, features and answers of the large project. Django must be set up first."""

import io
from datetime import timedelta
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from PIL import Image as Picture

from annotator.images.bulk import insert_images
from annotator.images.models import ID_LIMIT, Image, ImageRole
from annotator.images.roles import drawn_role
from annotator.images.storage import put_original
from annotator.projects.creation import create_project
from annotator.projects.models import Project, Purpose, Role, Tally
from annotator.questions.models import Answer, Lane, Question, QuestionState, Reason, Statement
from annotator.questions.queue import Draft
from annotator.questions.recording import label_statement, pair_statement, record_answers
from annotator.rounds.features import active_body, add_features
from annotator.server.welcome import first_administrator

DIMENSIONS = 768  # As DINOv2-small gives.
HIDDEN_DIMENSIONS = 40
SPREAD = 1.5
INDIVIDUAL_SPREAD = 0.6  # With more, an image's neighbours would seldom be of its own group.
SHARD = 500
SIDE = 32
ERROR_RATE = 0.02
SECONDS = {"pair": 1.5, "label": 4.0}


@transaction.atomic
def build_project(
    slug: str, image_count: int, class_count: int, answer_count: int, individuals: bool = False
) -> dict[int, str]:
    """Returns each image's true class by its id. The project itself is not told them."""
    rng = np.random.default_rng(0)
    names = [f"class {number}" for number in range(class_count)]
    owner = first_administrator()
    # The features are made up, so no other body may take over.
    about: dict[str, Any] = {"purpose": Purpose.INDIVIDUALS} if individuals else {"classes": names}
    project = create_project("Large", slug=slug, owner=owner, seed=0, automatic_body=False, **about)
    truth = rng.integers(class_count, size=image_count)
    ids = rng.choice(ID_LIMIT, image_count, replace=False)
    classes = {pk: names[true] for pk, true in zip(ids.tolist(), truth, strict=True)}
    _add_images(project, classes, rng)
    _add_features(project, ids, truth, rng)
    add_answers(project, owner, classes, answer_count, rng)
    project.answers.update(created_at=timezone.now() - timedelta(days=1))
    return classes


def _add_images(project: Project, classes: dict[int, str], rng: np.random.Generator) -> None:
    """Only validation images get a file, since a round reads no others."""
    images = []
    for pk, name in classes.items():
        sha256 = f"{pk:x}"[::-1].ljust(64, "0")
        role = drawn_role(project.seed, sha256)
        about = {"path": f"{name}/{pk}.png", "format": "PNG", "width": SIDE, "height": SIDE}
        images.append(Image(id=pk, project_id=project.pk, sha256=sha256, role=role, **about))
        if role == ImageRole.VALIDATION:
            file = io.BytesIO()
            Picture.new("RGB", (SIDE, SIDE), tuple(rng.integers(256, size=3))).save(file, "PNG")
            put_original(project.pk, sha256, file.getvalue())
    insert_images(images)
    Tally.objects.filter(project=project).update(image_count=len(images))


def _add_features(
    project: Project, ids: np.ndarray, truth: np.ndarray, rng: np.random.Generator
) -> None:
    """Overlapping Gaussian classes, in a subspace."""
    body = active_body(project)
    centres = rng.normal(size=(truth.max() + 1, HIDDEN_DIMENSIONS))
    spread = INDIVIDUAL_SPREAD if project.of_individuals else SPREAD
    hidden = centres[truth] + spread * rng.normal(size=(len(ids), HIDDEN_DIMENSIONS))
    mixing = rng.standard_normal((HIDDEN_DIMENSIONS, DIMENSIONS), dtype=np.float32)
    for start in range(0, len(ids), SHARD):
        rows = slice(start, start + SHARD)
        add_features(body, ids[rows], hidden[rows].astype(np.float32) @ mixing)


def add_answers(
    project: Project, author: User, classes: dict[int, str], count: int, rng: np.random.Generator
) -> None:
    """Simulated answers about new images: one label to nine pairs, after one for each class.

    A pair sets its image beside a named one, of its own class half the time, as the planner does.
    """
    if project.of_individuals:
        return _add_pairs(project, author, classes, count, rng)
    class_ids = dict(project.classes.values_list("name", "id"))
    named: dict[str, list[int]] = {}
    for pk in project.statements.filter(other=None).values_list("image_id", flat=True):
        named.setdefault(classes[pk], []).append(pk)
    fresh = project.images.filter(role=ImageRole.POOL, statements=None, statements_as_other=None)
    chosen = rng.permutation(list(fresh.order_by("id").values_list("id", flat=True)))[:count]
    asked = []
    for turn, pk in enumerate(chosen.tolist()):
        name = classes[pk]
        if name not in named or turn % 10 == 0:
            named.setdefault(name, []).append(pk)
            kind, shown, said = "label", [pk], label_statement(pk, [class_ids[name]])
        else:
            rival = name if rng.random() < 0.5 else list(named)[rng.integers(len(named))]
            other = named[rival][rng.integers(len(named[rival]))]
            same = (rival == name) != (rng.random() < ERROR_RATE)
            kind, shown, said = "pair", [other, pk], pair_statement(other, pk, same)
        asked.append((kind, shown, said))
    return _record(project, author, asked)


def _add_pairs(
    project: Project, author: User, classes: dict[int, str], count: int, rng: np.random.Generator
) -> None:
    """The plan's first pairs. For want of those, random ones, half of them within a group."""
    waiting = project.questions.filter(state=QuestionState.WAITING, lane=Lane.PLANNED)
    planned = waiting.filter(kind="pair", reason=Reason.PLANNED).order_by("id")
    pairs = list(planned.values_list("image_ids", flat=True)[:count])
    if missing := count - len(pairs):
        pool = project.images.filter(role=ImageRole.POOL).values_list("id", flat=True)
        ids = sorted(pool, key=classes.__getitem__)
        for place in rng.choice(len(ids), missing, replace=False):
            step = 1 if rng.random() < 0.5 else rng.integers(1, len(ids))
            pairs.append([ids[place], ids[place - step]])
    asked = []
    for first, second in pairs:
        same = (classes[first] == classes[second]) != (rng.random() < ERROR_RATE)
        asked.append(("pair", [first, second], pair_statement(first, second, same)))
    _record(project, author, asked)


def _record(project: Project, author: User, asked: list[tuple[str, list[int], Statement]]) -> None:
    questions, entries = [], []
    for kind, shown, said in asked:
        question = Draft(kind, shown, Reason.PLANNED).question(project, Lane.PLANNED)
        question.state = QuestionState.CLOSED
        questions.append(question)
        about = {"kind": kind, "reason": Reason.PLANNED, "seconds": SECONDS[kind]}
        answer = Answer(question=question, author=author, author_role=Role.OWNER, **about)
        entries.append((answer, [said]))
    Question.objects.bulk_create(questions, batch_size=500)
    record_answers(project, entries)
