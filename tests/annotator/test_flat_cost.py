"""Requests cost the database about the same in a project twenty times as large."""

from random import Random

import pytest

from annotator.asking.audit import draw_audit
from annotator.asking.checks import draw_check
from annotator.asking.fallback import Fallback
from annotator.images.models import ImageRole
from annotator.projects.access import Access
from annotator.projects.models import Role
from annotator.questions.models import Answer
from annotator.questions.recording import label_statement, record_answers
from tests.factories import make_images
from tests.query_cost import grow, work_of

API = "/api/v1/projects/fruit/"


def answer_one(client):
    (question,) = client.post(f"{API}questions/lease/", {"count": 1}).json()["questions"]
    reply = {"same": True} if question["kind"] == "pair" else {"classes": ["lime"]}
    address = f"/api/v1/questions/{question['id']}/answer/"
    assert client.put(address, reply | {"duration_ms": 900}).status_code < 300


def read(address):
    def request(client):
        assert client.get(address).status_code == 200

    return request


@pytest.mark.parametrize(
    "visit",
    [answer_one, read(API), read(f"{API}images/?limit=50")],
    ids=["answering", "counts", "list"],
)
def test_a_request_does_not_slow_as_images_and_answers_grow(project, owner, as_user, visit):
    client, costs = as_user(owner), []
    for count in (200, 3800):
        grow(project, owner, count)
        costs.append(sorted(work_of(lambda: visit(client)) for _ in range(5))[2])
    assert costs[1] < 3 * costs[0], costs


@pytest.mark.parametrize(
    "draw",
    [
        lambda access, rng: draw_check(access, ["pair"], rng),
        lambda access, rng: draw_audit(access),
        lambda access, rng: Fallback(access.project, rng).draw("pair"),
    ],
    ids=["check", "audit", "fallback"],
)
def test_drawing_a_question_scans_neither_images_nor_answers(project, owner, annotator, draw):
    access, costs = Access(project, annotator, Role.ANNOTATOR), []
    make_images(project, 20, ImageRole.AUDIT)
    for count in (400, 7600):
        images = grow(project, owner, count)
        labels = [[label_statement(image.pk, [0])] for image in images[::2]]
        record_answers(project, [(Answer(kind="label"), said) for said in labels])
        costs.append(work_of(lambda: [draw(access, Random(seed)) for seed in range(5)]))
    assert costs[1] < 2 * costs[0], costs
