from unittest.mock import Mock

import pytest
import torch

from annotator.jobs.models import Job
from annotator.projects.models import Tally
from annotator.projects.revisions import raise_revision
from annotator.rounds.deep import job
from annotator.rounds.deep.triggers import consider_deep_round
from annotator.rounds.job_kinds import DEEP_ROUND, GPU_CHECK, QUICK_ROUND
from annotator.rounds.models import ModelVersion
from tests.factories import give_pair, make_images, run_jobs
from training.deep.trial import NotEnoughAnswers

ROUTE = "/api/v1/projects/fruit/deep-round/"


def test_an_owner_starts_one_round_and_can_cancel_it(project, owner, as_user):
    client = as_user(owner)
    assert client.get(ROUTE).json() == {"job": None}
    reply = client.post(ROUTE)
    started = reply.json()["job"]
    assert (reply.status_code, started["state"]) == (202, "queued")
    Job.objects.filter(pk=started["id"]).update(state="running")
    assert client.post(ROUTE).json()["job"]["id"] == started["id"]
    client.delete(f"/api/v1/jobs/{started['id']}/")
    assert client.post(ROUTE).json()["job"]["id"] != started["id"]


@pytest.mark.parametrize(
    ("person", "read", "start"),
    [("reviewer", 200, 403), ("annotator", 403, 403), ("outsider", 404, 404)],
)
def test_nobody_else_may_start_one(project, as_user, request, person, read, start):
    client = as_user(request.getfixturevalue(person))
    assert (client.get(ROUTE).status_code, client.post(ROUTE).status_code) == (read, start)


@pytest.mark.parametrize(("device", "expected"), [("cuda", [200, 300, 450]), ("cpu", [])])
def test_rounds_start_by_themselves_only_on_a_gpu(project, monkeypatch, device, expected):
    monkeypatch.setattr(job, "best_device", lambda: torch.device(device))
    rounds = project.jobs.filter(kind=DEEP_ROUND.name).order_by("id")
    for count in (199, 200, 299, 300, 449, 450):
        Tally.objects.update(answer_count=count)
        consider_deep_round(ModelVersion(project=project, kind="quick", answer_count=count))
        run_jobs(GPU_CHECK)
        rounds.update(state="done")
    assert [each.params["answer_count"] for each in rounds] == expected


def test_a_new_version_prompts_the_check(striped, monkeypatch):
    monkeypatch.setattr("annotator.rounds.deep.triggers.FIRST_ANSWERS", 10)
    raise_revision(striped)
    run_jobs(QUICK_ROUND)
    assert striped.jobs.filter(kind=GPU_CHECK.name).exists()


@pytest.mark.parametrize(
    ("fault", "outlives_answers"), [(NotEnoughAnswers, False), (job.TrainingFailed, True)]
)
def test_a_failure_is_shown_until_its_cause_changes(
    project, owner, as_user, monkeypatch, fault, outlives_answers
):
    def shown():
        on_dashboard = "Deep training failed" in client.get("/projects/fruit/").text
        assert client.get(ROUTE).json()["outdated"] != on_dashboard
        return on_dashboard

    monkeypatch.setattr(job, "DeepRound", Mock(side_effect=fault("It cannot be done.")))
    client, images = as_user(owner), make_images(project, 2)
    client.post(ROUTE)
    run_jobs(DEEP_ROUND)
    assert shown()
    give_pair(owner, *images, True)
    assert shown() == outlives_answers
    client.patch("/api/v1/projects/fruit/", {"image_size": 16})
    assert not shown()
