from datetime import timedelta
from unittest.mock import patch

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.utils import timezone

from annotator.core import filestore
from annotator.jobs import waiting
from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel
from annotator.jobs.running import run_job
from annotator.jobs.uploads import uploads_folder
from tests.factories import run_jobs

URL = "/api/v1/projects/fruit/predict/"
PAGE = "/projects/fruit/predict/"


@pytest.fixture
def send(as_user, new_photos):
    def post(user, *others, **fields):
        lime = SimpleUploadedFile("mine.png", (new_photos / "lime/lime-000.png").read_bytes())
        return as_user(user).post(URL, {"image": [lime, *others]} | fields, format="multipart")

    return post


def kept_files(project):
    return filestore.listing(uploads_folder(project))[1]


def test_waits_for_a_worker_and_keeps_nothing(trained, reviewer, send, monkeypatch):
    monkeypatch.setattr(waiting.time, "sleep", lambda seconds: run_jobs())
    reply = send(reviewer, SimpleUploadedFile("empty.jpg", b""), top=2)
    assert (reply.status_code, reply.data["state"]) == (200, "done")
    lime, empty = reply.data["result"]["predictions"]
    assert (lime["name"], lime["class"], len(lime["top"])) == ("mine.png", "lime", 2)
    assert lime["top"][0] == {"class": "lime", "confidence": lime["confidence"]}
    assert set(empty) == {"name", "error"}
    assert kept_files(trained) == []
    assert trained.images.count() == 90


def test_a_slow_result_is_fetched_later_and_old_requests_are_forgotten(
    trained, owner, send, as_user
):
    with patch.object(timezone, "now", return_value=timezone.now() - timedelta(days=2)):
        abandoned = Job.objects.get(pk=send(owner, wait=0).data["id"])
        cancel(abandoned)
    reply = send(owner, wait=0)
    assert (reply.status_code, reply.data["state"]) == (202, "queued")
    run_jobs()
    assert as_user(owner).get(reply["Location"]).data["result"]["predictions"][0]["class"] == "lime"
    assert kept_files(trained) == []
    assert not Job.objects.filter(pk=abandoned.pk).exists()


def test_a_request_keeps_its_images_through_an_outage(trained, owner, send):
    job_id = send(owner, wait=0).data["id"]
    with patch(
        "annotator.predictions.classifiers.project_classifier", side_effect=OperationalError
    ):
        run_job(job_id, patient=True)
    run_jobs()
    assert Job.objects.get(pk=job_id).result["predictions"][0]["class"] == "lime"


def test_bad_requests_are_refused_before_anything_is_stored(trained, owner, send, monkeypatch):
    assert "top" in send(owner, top=0).data
    assert "image" in send(owner, image=[]).data
    assert "image" in send(owner, image="photo.png").data
    monkeypatch.setenv("SAMEKIND_MAX_FILE_MB", "0.001")
    assert "mine.png: The file is larger" in send(owner).data["detail"]
    assert not trained.jobs.filter(kind="predict").exists()


def test_without_a_model_both_page_and_route_say_so(project, owner, send, as_user):
    reply = send(owner)
    assert reply.status_code == 400 and "no model yet" in reply.data["detail"]
    assert "No model to try yet" in as_user(owner).get(PAGE).text


def test_annotators_and_outsiders_cannot_ask_the_model(annotator, outsider, send, as_user):
    assert [send(user).status_code for user in (annotator, outsider)] == [403, 404]
    assert [as_user(user).get(PAGE).status_code for user in (annotator, outsider)] == [403, 404]
