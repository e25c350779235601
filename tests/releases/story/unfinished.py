"""What is under way when the installation stops: leases, links, uploads and waiting jobs."""

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from annotator.jobs.queueing import enqueue
from annotator.jobs.worker import sweep
from annotator.projects.models import Project
from annotator.rounds.job_kinds import QUICK_ROUND
from annotator.server.models import SigningKey
from tests.factories import run_jobs
from tests.releases.story.acting import TOKEN, api, command, lease, send
from tests.releases.story.fruit import API, PAGE, invite
from tests.releases.story.traps import write_boxed_photo


def leave(olive, andy, photos):
    send(olive.post, f"{API}exports/", {}, "json")
    for address in (f"{API}map/", f"{PAGE}review/"):
        send(olive.get, address)
    _estimate_an_import(olive, photos)
    run_jobs()
    lease(andy, "fruit", 2)
    invite(olive, "owner")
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
    photo = _upload(photos / "later" / "lime" / "2-0.png")
    send(olive.post, f"{api('herd')}match/", {"image": photo, "wait": 0})
    enqueue(QUICK_ROUND, Project.objects.get(slug="fruit"))


def _estimate_an_import(olive, photos):
    """Its photo, its boxes, its table of subjects and its previews all wait in storage."""
    boxes = write_boxed_photo(photos / "waiting", photos / "waiting.json", seed=10)
    table = SimpleUploadedFile("subjects.csv", b"path,subject\n10.png,hedge\n")
    imports = f"{api('traps')}image-imports/"
    origin = send(olive.post, imports, {"boxes": _upload(boxes), "subject_table": table}).data["id"]
    send(olive.post, f"{imports}{origin}/files/", {"file": _upload(photos / "waiting" / "10.png")})
    send(
        olive.post,
        f"{imports}{origin}/estimate/",
        {"totals": {"files": 6000, "bytes": 10**6}},
        "json",
    )


def _upload(file):
    return SimpleUploadedFile(file.name, file.read_bytes())
