"""A short life of a made-up installation, which leaves a row in every table.

The script gives every answer. It goes through commands, routes and forms where it can.
"""

import hashlib
import itertools
import re
import shutil
from collections import Counter
from dataclasses import replace
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import numpy as np
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from PIL import Image as Picture
from rest_framework.test import APIClient

from annotator.accounts.models import Token
from annotator.accounts.tokens import digest_of
from annotator.images.models import Image
from annotator.images.roles import drawn_role
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.worker import sweep
from annotator.projects.models import Membership, Project
from annotator.questions.models import Answer, Decision, Lane, Reason, Statement
from annotator.questions.queue import Draft
from annotator.reports.job_kinds import RESCORING
from annotator.rounds.job_kinds import QUICK_ROUND
from annotator.rounds.models import ModelVersion
from annotator.server.models import SigningKey
from tests.factories import COLOURS, run_jobs
from training.deep.recipes import WHOLE_NET

# Neither opens anything but a copy of the recorded folder.
PASSWORD = "made up for the tests"
TOKEN = "made-up-for-the-tests"
API = "/api/v1/projects/fruit/"
PAGE = "/projects/fruit/"
ROLES = {"andy": "annotator", "zoë": "annotator", "rita": "reviewer"}
EVERY_CHOICE_OF = [
    *((Answer, "kind"), (Answer, "outcome"), (Statement, "claim"), (Decision, "kind")),
    *((Image, "role"), (Membership, "role"), (ModelVersion, "kind")),
]


def command(*arguments):
    said = StringIO()
    call_command(*map(str, arguments), stdout=said, stderr=StringIO())
    return said.getvalue()


def send(method, address, data=None, format="multipart", status=(200, 201, 202, 204, 302)):
    reply = method(address, data, format=format)
    assert reply.status_code in status, (address, reply.status_code, reply.content[:500])
    return reply


def live(photos: Path) -> None:
    olive = _owner()
    project = _project_with_images(olive, photos)
    people = {name: _join(olive, name, role) for name, role in ROLES.items()}
    _import_answers(project, photos)
    grid = [image.pk for name in COLOURS for image in _pool(project, name)[1:3]]
    Draft("grid", grid, Reason.PLANNED).question(project, Lane.PLANNED).save()
    _annotate(project, people["andy"], 36)
    _annotate(project, people["zoë"], 4, truthful=False)
    run_jobs()
    _import_later_images(olive, project, photos)
    _decide(olive, people["rita"], project)
    run_jobs()
    _train_deep()
    send(olive.put, f"{API}models/{project.versions.get(kind='deep').pk}/pin/")
    _private_project(olive, photos)
    _leave_things_unfinished(olive, people["andy"], project)
    _check_that_nothing_is_missing()


def _check_that_nothing_is_missing():
    ours = [model for model in apps.get_models() if model.__module__.startswith("annotator.")]
    missing = [model._meta.label for model in ours if not model.objects.exists()]
    for model, name in EVERY_CHOICE_OF:
        choices = {value for value, _ in model._meta.get_field(name).choices}
        missing += choices.difference(model.objects.values_list(name, flat=True))
    assert not missing, f"The story leaves no {missing}."
    assert not Job.objects.filter(state="failed").exists(), Job.objects.values("error")


def _owner():
    olive = APIClient()
    link = command("add_user", "olive", "--admin").strip()
    send(olive.post, link, {"password": PASSWORD, "again": PASSWORD}, status=[302])
    command("token", "olive")
    Token.objects.update(digest=digest_of(TOKEN))
    return olive


def _write_photos(folder, per_class, seed):
    rng = np.random.default_rng(seed)
    for name, colour in COLOURS.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number in range(per_class):
            pixels = rng.normal(colour + rng.normal(0, 12, 3), 20, (6, 8, 3)).clip(0, 255)
            Picture.fromarray(pixels.astype(np.uint8)).save(folder / name / f"{seed}-{number}.png")
    return folder


def _project_with_images(olive, photos):
    settings = {"name": "Fruit ✓", "slug": "fruit", "image_size": 16, "instructions": "By colour."}
    settings |= {"classes": ["apple", "lime", "plum", "damson", "fig", "kiwi"], "audit_size": 2}
    settings |= {"question_kinds": ["pair", "label", "grid"], "label_share": 0.4}
    settings |= {"hourly_rate": 12.5, "currency": "€", "allow_new_classes": True}
    send(olive.post, "/api/v1/projects/", settings, "json")
    first = _write_photos(photos / "first", 10, seed=1)
    Project.objects.update(seed=_seed_that_fills_each_role(first, later=photos / "later"))
    shutil.copy(first / "lime" / "1-0.png", first / "lime" / "the same, again é.png")
    (first / "plum" / "broken.jpg").write_text("not an image")
    command("import_images", "fruit", first)
    (photos / "subjects.csv").write_text("path,subject\napple/1-0.png,tree\napple/1-1.png,tree\n")
    command("import_subjects", "fruit", photos / "subjects.csv")
    project = Project.objects.get()
    rows = [f"{_pool(project, name)[0].path},{name}" for name in COLOURS]
    (photos / "references.csv").write_text("\n".join(["path,class", *rows]))
    command("import_references", "fruit", photos / "references.csv")
    return project


def _seed_that_fills_each_role(first, later):
    def hashes(folder):
        return [hashlib.sha256(file.read_bytes()).hexdigest() for file in folder.rglob("*.png")]

    early, late = hashes(first), hashes(_write_photos(later, 3, seed=2))

    def fills(seed):
        roles = [Counter(drawn_role(seed, each) for each in group) for group in (early, late)]
        return roles[0]["validation"] == roles[0]["audit"] == 4 and roles[1]["audit"] == 2

    return next(filter(fills, itertools.count()))


def _pool(project, name):
    return list(project.images.filter(role="pool", path__startswith=name).order_by("path"))


def _invite(olive, role):
    page = send(olive.post, f"{PAGE}team/invitations/", {"role": role, "note": "A colleague"})
    return re.search(r"/join/\w+/", page.content.decode())[0]


def _join(olive, name, role):
    person = APIClient()
    form = {"username": name, "password": PASSWORD, "again": PASSWORD}
    send(person.post, _invite(olive, role), form, status=[302])
    return person


def _import_answers(project, photos):
    apples, limes = _pool(project, "apple"), _pool(project, "lime")
    rows = [f"{apples[1].path},{apples[2].path},1,Ann", f"{apples[1].path},{limes[1].path},0,Ann"]
    (photos / "pairs.csv").write_text("\n".join(["image1,image2,same,annotator", *rows]))
    command("import_answers", "fruit", photos / "pairs.csv", "--noise-rate", 0.1)
    aside = project.images.filter(role="validation")
    rows = [f"{image.path},{image.path.split('/')[0]}" for image in aside]
    (photos / "labels.csv").write_text("\n".join(["path,class", *rows]))
    command("import_answers", "fruit", photos / "labels.csv")


def _annotate(project, person, count, truthful=True):
    """The first answers of each kind are the unusual ones, and the very first is undone."""
    truth = {image.pk: image.path.split("/")[0] for image in project.images.all()}
    unusual = {
        "pair": [{"skip": True}, {"unsure": True}],
        "label": [{"classes": ["apple", "lime", "plum"]}, {"not_classes": ["fig"]}],
        "grid": [],
    }
    for number in range(count):
        (question,) = _lease(person, 1)
        first, *others = ids = [image["id"] for image in question["images"]]
        alike = [each for each in others if (truth[each] == truth[first]) == truthful]
        reply = {
            "pair": {"same": bool(alike)},
            "label": {"classes": [truth[first].replace("plum", "damson")]},
            "grid": {"matches": alike},
        }[question["kind"]]
        if truthful and unusual[question["kind"]] and number:
            reply = unusual[question["kind"]].pop()
        elif truthful and number == count - 1:
            reply = {"unusable": ids[-1:]}
        address = f"/api/v1/questions/{question['id']}/answer/"
        send(
            person.put, address, reply | {"duration_ms": 1500 + 70 * number, "revision": 1}, "json"
        )
        if number == 0:
            send(person.delete, f"{address}?revision=2")
            send(person.put, address, reply | {"duration_ms": 900, "revision": 3}, "json")


def _lease(person, count):
    return send(person.post, f"{API}questions/lease/", {"count": count}, "json").data["questions"]


def _import_later_images(olive, project, photos):
    """Uploaded, with ground truth. Some are audit images that the first model never saw."""
    archive = Path(shutil.make_archive(photos / "later", "zip", photos / "later"))
    origin = send(olive.post, f"{API}image-imports/", {"labels": "truth"}).data["id"]
    upload = {"file": SimpleUploadedFile(archive.name, archive.read_bytes())}
    send(olive.post, f"{API}image-imports/{origin}/files/", upload)
    send(olive.post, f"{API}image-imports/{origin}/start/")
    run_jobs()
    enqueue(RESCORING, project)
    run_jobs()


def _decide(olive, rita, project):
    classes = dict(project.classes.values_list("name", "id"))
    for name, change in {
        "damson": {"action": "merge", "into": classes["plum"]},
        "fig": {"action": "remove"},
        "kiwi": {"action": "rename", "name": "kiwi, gold"},
    }.items():
        send(olive.post, f"{PAGE}classes/{classes[name]}/", change, status=[302])
    restored, excluded = (image.pk for image in _pool(project, "lime")[-2:])
    for action, images in (("exclude", [restored, excluded]), ("restore", [restored])):
        send(rita.post, f"{PAGE}gallery/act/", {"action": action, "images": images})
    wrong = project.statements.filter(answer__author__username="zoë", other__isnull=False).last()
    claim = "different" if wrong.claim == "same" else "same"
    verdict = {"verdict": f"{claim}:{wrong.image_id}:{wrong.other_id}", "seconds": 4}
    send(rita.post, f"{PAGE}review/", verdict)
    for method in (olive.put, olive.delete, olive.put):
        send(method, f"{API}quality/zoë/exclusion/")


def _train_deep():
    """It wins whatever it learns, and stays the tiny net so that its weights are small."""
    brief = replace(WHOLE_NET, batch_size=16, most_epochs=1)
    with (
        patch("annotator.rounds.deep.job.recipes_for", return_value=[brief]),
        patch("training.deep.trial.Verdict.wins", True),
    ):
        command("train", "fruit", "--deep")


def _private_project(olive, photos):
    """Too small for a model, and with an erased image."""
    settings = {"name": "Secret", "slug": "secret", "private": True, "image_size": 16}
    send(olive.post, "/api/v1/projects/", settings, "json")
    command("import_images", "secret", _write_photos(photos / "secret", 1, seed=3))
    doomed = Project.objects.get(slug="secret").images.first()
    send(olive.post, f"/projects/secret/settings/erase/image/{doomed.pk}/")


def _leave_things_unfinished(olive, andy, project):
    send(olive.post, f"{API}exports/", {}, "json")
    for address in (f"{API}map/", f"{PAGE}review/"):
        send(olive.get, address)
    run_jobs()
    _lease(andy, 2)
    _invite(olive, "owner")
    command("add_user", "newcomer")
    origin = send(olive.post, f"{API}image-imports/", {}).data["id"]
    piece = {
        "file": SimpleUploadedFile("big.zip", b"PK"),
        "places": '[{"path": "big.zip", "size": 9}]',
    }
    send(olive.post, f"{API}image-imports/{origin}/files/", piece)
    APIClient().post("/sign-in/", {"username": "olive", "password": "wrong"}, format="multipart")
    sweep([])
    SigningKey.objects.create(value=TOKEN)
    enqueue(QUICK_ROUND, project)
