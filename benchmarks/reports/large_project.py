"""The rows of a large, long-running project, with no pixels or weights behind them."""

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction

from annotator.core.arrays import new_name
from annotator.gallery.models import NEIGHBOURS, POINT, EmbeddingMap
from annotator.images.models import ID_LIMIT, Image, ImageRole
from annotator.knowledge.labels import store_settled
from annotator.knowledge.predictions import Predictions, write_predictions
from annotator.projects.creation import create_project
from annotator.projects.models import Project
from annotator.projects.revisions import raise_revision
from annotator.questions.models import Answer, Reason
from annotator.questions.recording import Entry, label_statement, pair_statement, record_answers
from annotator.rounds.features import active_body
from annotator.rounds.models import AuditRoster, ModelVersion
from annotator.rounds.versions import pack_outputs

CLASS_COUNT = 100
SECONDS, COST = 3, 0.02


@transaction.atomic
def build_project(owner: User, image_count: int, answer_count: int, version_count: int) -> Project:
    rng = np.random.default_rng(0)
    names = [f"class {number}" for number in range(CLASS_COUNT)]
    project = create_project(
        "Large", owner=owner, classes=names, hourly_rate=24, automatic_body=False
    )
    class_ids = np.array(project.classes.current().values_list("id", flat=True))
    ids = rng.choice(ID_LIMIT, image_count, replace=False)
    classes = rng.integers(CLASS_COUNT, size=image_count)
    drawn = [ImageRole.POOL.value, ImageRole.VALIDATION.value, ImageRole.AUDIT.value]
    roles = rng.choice(drawn, image_count, p=[0.85, 0.05, 0.1])
    common = {"project": project, "width": 1, "height": 1}
    Image.objects.bulk_create(
        Image(id=pk, sha256=f"{pk:064}", path=f"{pk}.jpg", role=role, true_class_id=true, **common)
        for pk, role, true in zip(ids.tolist(), roles, class_ids[classes].tolist(), strict=True)
    )
    raise_revision(project, image_count=image_count)

    pairs = rng.choice(ids[roles == ImageRole.POOL], (answer_count, 2)).tolist()
    record_answers(project, [_answer(owner, a, b, int(class_ids[0])) for a, b in pairs])
    audit = np.flatnonzero(roles == ImageRole.AUDIT)
    audit = audit[np.argsort(ids[audit])]
    _add_versions(project, version_count, ids[audit], classes[audit], rng)
    _add_predictions(project, np.sort(ids), class_ids, rng)
    _add_map(project, np.sort(ids), rng)
    return project


def import_labels(project: Project) -> None:
    """A label for every image, as its class folder would give, in place of its ground truth."""
    origin = project.answer_imports.create(name="labels.csv")
    common = {"kind": "label", "reason": Reason.IMPORTED, "origin": origin}
    truth = project.images.values_list("id", "true_class_id")
    entries = [(Answer(**common), [label_statement(pk, [true])]) for pk, true in truth]
    record_answers(project, entries)
    project.images.update(true_class=None)
    project.versions.exclude(folder="").update(last_answer_id=project.answers.latest("id").pk)


def answer_once(project: Project, author: User) -> None:
    """An audit label, which of all answers leaves the pages most to work out again."""
    image = project.images.filter(role=ImageRole.AUDIT).earliest("id")
    answer = Answer(kind="label", reason=Reason.AUDIT, author=author, seconds=SECONDS, cost=COST)
    class_id = project.classes.current()[project.answers.count() % CLASS_COUNT].pk
    record_answers(project, [(answer, [label_statement(image.pk, [class_id])])])


def _answer(author: User, first: int, second: int, class_id: int) -> Entry:
    answer = Answer(kind="pair", reason=Reason.PLANNED, author=author, seconds=SECONDS, cost=COST)
    if first % 10:
        return answer, [pair_statement(first, second, same=bool(second % 2))]
    answer.kind = "label"
    return answer, [label_statement(first, [class_id])]


def _add_versions(
    project: Project, count: int, ids: np.ndarray, classes: np.ndarray, rng: np.random.Generator
) -> None:
    answer_ids = list(project.answers.order_by("id").values_list("id", flat=True))
    hardness, mistakes = rng.random(len(ids)), rng.integers(CLASS_COUNT, size=len(ids))
    common = {
        "project": project,
        "kind": "quick",
        "body": active_body(project),
        "class_ids": list(project.classes.current().values_list("id", flat=True)),
        "audit_roster": AuditRoster.objects.create(project=project, image_ids=ids.tobytes()),
        "evidence_revision": 0,
        "image_count": project.images.count(),
        "training_seconds": 10,
        "losses": {"head": np.geomspace(4, 1, 20).tolist()},
    }
    for number in range(1, count + 1):
        answers = max(1, number * len(answer_ids) // count)
        outputs = np.where(hardness < 0.1 + 0.8 * number**-0.4, mistakes, classes)
        ModelVersion.objects.create(
            number=number,
            last_answer_id=answer_ids[answers - 1],
            answer_count=answers,
            seconds_spent=answers * SECONDS,
            money_spent=answers * COST,
            audit_outputs=pack_outputs(outputs),
            **common,
        )


def _add_predictions(
    project: Project, ids: np.ndarray, class_ids: np.ndarray, rng: np.random.Generator
) -> None:
    """For the newest version."""
    count, statement_ids = len(ids), np.array(project.statements.values_list("id", flat=True))
    classes = rng.integers(CLASS_COUNT, size=count)
    predictions = Predictions(
        image_ids=ids,
        class_ids=class_ids[classes],
        confidence=rng.random(count, np.float32),
        unusable=np.zeros(count, np.float32),
        statement_ids=statement_ids,
        wrong=rng.random(len(statement_ids), np.float32) ** 20,
        person_ids=np.zeros(0, np.int64),
        person_rates=np.zeros((0, 3), np.float32),
    )
    newest = project.versions.latest("number")
    newest.folder = new_name(project.pk, "versions")
    write_predictions(newest.folder, predictions)
    store_settled(project, newest.folder, predictions)
    newest.save()


def _add_map(project: Project, ids: np.ndarray, rng: np.random.Generator) -> None:
    points = np.zeros(len(ids), POINT)
    points["id"], (points["x"], points["y"]) = ids, rng.random((2, len(ids)))
    points["neighbours"] = rng.integers(len(ids), size=(len(ids), NEIGHBOURS))
    EmbeddingMap.objects.create(
        project=project, body=active_body(project), feature_count=len(ids), packed=points.tobytes()
    )
