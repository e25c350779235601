"""What the story and the tests both do to an installation: commands, requests and photos."""

from io import StringIO
from unittest.mock import patch

import numpy as np
from django.core.management import call_command
from PIL import Image as Picture
from rest_framework.test import APIClient

from tests.factories import COLOURS, run_jobs

# Neither opens anything but a copy of the recorded folder.
PASSWORD = "made up for the tests"
TOKEN = "made-up-for-the-tests"
# In a record, it stands for the folder in which the story happened.
NOWHERE = "/nonexistent/samekind"


def api(slug):
    return f"/api/v1/projects/{slug}/"


def command(*arguments):
    said = StringIO()
    call_command(*map(str, arguments), stdout=said, stderr=StringIO())
    return said.getvalue()


def send(method, address, data=None, format="multipart", status=(200, 201, 202, 204, 302)):
    reply = method(address, data, format=format)
    assert reply.status_code in status, (address, reply.status_code, reply.content[:500])
    return reply


def with_token():
    return APIClient(headers={"Authorization": f"Token {TOKEN}"})


def picture_of(name, rng, shape=(6, 8)):
    pixels = rng.normal(COLOURS[name] + rng.normal(0, 12, 3), 20, (*shape, 3))
    return Picture.fromarray(pixels.clip(0, 255).astype(np.uint8))


def write_photos(folder, per_class, seed):
    rng = np.random.default_rng(seed)
    for name in COLOURS:
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(per_class):
            picture_of(name, rng).save(folder / name / f"{seed}-{number}.png")
    return folder


def lease(person, slug, count):
    reply = send(person.post, f"{api(slug)}questions/lease/", {"count": count}, "json")
    return reply.data["questions"]


def answer_all(person, project):
    """Truly, until nothing is left to ask. The last fruit in an image's path is what it shows."""
    paths = project.images.values_list("id", "path")
    truth = {pk: max(COLOURS, key=path.rfind) for pk, path in paths}
    for _ in range(40):
        run_jobs()
        if not (questions := lease(person, project.slug, 25)):
            return
        for question in questions:
            first, *others = (image["id"] for image in question["images"])
            alike = [each for each in others if truth[each] == truth[first]]
            replies = {"pair": {"same": bool(alike)}, "grid": {"matches": alike}}
            reply = replies.get(question["kind"], {"classes": [truth[first]]})
            address = f"/api/v1/questions/{question['id']}/answer/"
            send(person.put, address, reply | {"duration_ms": 2000}, "json")
    raise AssertionError(f"The questions of {project.slug} do not end.")


def run_jobs_as_if_large():
    """Only a large project stores a neighbour index and the learner's memory, or reads them."""
    with (
        patch("training.learning.index.MOST_EXACT", 5),
        patch("training.learning.quick_round.SMALL_POOL", 0),
    ):
        run_jobs()
