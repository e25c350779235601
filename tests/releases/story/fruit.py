"""A project of classes, with every kind of answer and decision, and a private project."""

import hashlib
import itertools
import re
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from annotator.images.roles import drawn_role
from annotator.jobs.queueing import enqueue
from annotator.projects.models import Project
from annotator.questions.models import Lane, Reason
from annotator.questions.queue import Draft
from annotator.reports.job_kinds import RESCORING
from tests.factories import COLOURS, run_jobs
from tests.releases.story.acting import PASSWORD, api, command, lease, send, write_photos
from training.deep.recipes import WHOLE_NET

API = api("fruit")
PAGE = "/projects/fruit/"
ROLES = {"andy": "annotator", "zoë": "annotator", "rita": "reviewer"}


def live(olive, photos):
    """Returns the people who joined."""
    project = _project_with_images(olive, photos)
    people = {name: _join(olive, name, role) for name, role in ROLES.items()}
    _import_answers(project, photos)
    grid = [image.pk for name in COLOURS for image in _pool(project, name)[1:3]]
    Draft("grid", grid, Reason.PLANNED).question(project, Lane.PLANNED).save()
    _annotate(project, people["andy"], 36)
    _annotate(project, people["zoë"], 4, truthful=False)
    run_jobs()
    _import_later_images(olive, project, photos)
    command("import_images", "fruit", write_photos(photos / "test", 2, seed=11), "--labels", "test")
    _decide(olive, people["rita"], project)
    run_jobs()
    _train_deep()
    send(olive.put, f"{API}models/{project.versions.get(kind='deep').pk}/pin/")
    return people


def _project_with_images(olive, photos):
    settings = {"name": "Fruit ✓", "slug": "fruit", "image_size": 16, "instructions": "By colour."}
    settings |= {"classes": ["apple", "lime", "plum", "damson", "fig", "kiwi"], "audit_size": 2}
    settings |= {"question_kinds": ["pair", "label", "grid"], "label_share": 0.4}
    settings |= {"hourly_rate": 12.5, "currency": "€", "allow_new_classes": True}
    send(olive.post, "/api/v1/projects/", settings, "json")
    first = write_photos(photos / "first", 10, seed=1)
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

    early, late = hashes(first), hashes(write_photos(later, 3, seed=2))

    def fills(seed):
        roles = [Counter(drawn_role(seed, each) for each in group) for group in (early, late)]
        return roles[0]["validation"] == roles[0]["audit"] == 4 and roles[1]["audit"] == 2

    return next(filter(fills, itertools.count()))


def _pool(project, name):
    return list(project.images.filter(role="pool", path__startswith=name).order_by("path"))


def invite(olive, role):
    page = send(olive.post, f"{PAGE}team/invitations/", {"role": role, "note": "A colleague"})
    return re.search(r"/join/\w+/", page.content.decode())[0]


def _join(olive, name, role):
    person = APIClient()
    form = {"username": name, "password": PASSWORD, "again": PASSWORD}
    send(person.post, invite(olive, role), form, status=[302])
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
        (question,) = lease(person, "fruit", 1)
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


def keep_a_secret(olive, photos):
    """Too small for a model, and with an erased image."""
    settings = {"name": "Secret", "slug": "secret", "private": True, "image_size": 16}
    send(olive.post, "/api/v1/projects/", settings, "json")
    command("import_images", "secret", write_photos(photos / "secret", 1, seed=3))
    doomed = Project.objects.get(slug="secret").images.first()
    send(olive.post, f"/projects/secret/settings/erase/image/{doomed.pk}/")
