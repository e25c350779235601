from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.jobs import recovery
from annotator.jobs.kinds import JobKind, Queue
from annotator.jobs.models import Job
from annotator.jobs.queueing import cancel, enqueue
from annotator.jobs.recovery import release_jobs_of, requeue_abandoned
from annotator.jobs.running import claim, run_job
from annotator.jobs.status import worker_status
from annotator.jobs.waiting import run_and_wait

SAMPLE = JobKind("sample", "Sample", f"{__name__}.handle", Queue.FILES, coalesces=True)


def handle(run):
    if run.params.get("cancel"):
        cancel(Job.objects.get(pk=run.job.pk))
    run.progress(1, 2)
    if run.params.get("refuse"):
        raise Refusal("No, thank you.")
    return {"answer": 1 / run.params.get("divisor", 1)}


def go_silent(job):
    long_ago = timezone.now() - timedelta(hours=1)
    Job.objects.filter(pk=job.pk).update(runner="elsewhere:1", heartbeat_at=long_ago)


def state_of(job):
    job.refresh_from_db()
    return job.state


def test_a_message_delivered_twice_runs_the_job_once(project):
    job = enqueue(SAMPLE, project)
    assert [run_job(job.pk), run_job(job.pk)] == [True, False]
    assert (state_of(job), job.done, job.result) == ("done", 2, {"answer": 1})


def test_a_worker_that_slept_with_this_machine_keeps_its_job(project, monkeypatch):
    job = claim(enqueue(SAMPLE, project).pk)
    Job.objects.update(heartbeat_at=timezone.now() - timedelta(hours=8))
    recovery.requeue_abandoned()
    assert state_of(job) == "running"
    monkeypatch.setattr(recovery, "WAKING_SECONDS", 0)
    recovery.requeue_abandoned()
    assert state_of(job) == "queued"


def test_requests_coalesce_behind_a_running_job(project):
    running = claim(enqueue(SAMPLE, project).pk)
    waiting = {enqueue(SAMPLE, project).pk for _ in range(3)}
    assert len(waiting) == 1
    assert running.pk not in waiting
    assert claim(waiting.pop()) is None


@pytest.mark.parametrize(
    ("params", "error"),
    [({"refuse": True}, "No, thank you."), ({"divisor": 0}, "ZeroDivisionError: division by zero")],
)
def test_a_failure_shows_until_a_later_job_succeeds(project, params, error):
    with pytest.raises(Refusal, match=error):
        run_and_wait(enqueue(SAMPLE, project, params))
    assert [job.error for job in worker_status(project).failures] == [error]
    run_and_wait(enqueue(SAMPLE, project))
    assert worker_status(project).failures == []


def test_a_cancelled_job_stops_at_its_next_report(project):
    job = enqueue(SAMPLE, project, {"cancel": True})
    run_job(job.pk)
    assert (state_of(job), job.result) == ("cancelled", {})


def test_a_dead_workers_job_is_tried_three_times(project):
    job = enqueue(SAMPLE, project)
    states = []
    for _ in range(3):
        claim(job.pk)
        requeue_abandoned()
        assert state_of(job) == "running"
        go_silent(job)
        requeue_abandoned()
        states.append(state_of(job))
    assert states == ["queued", "queued", "failed"]


def test_stopping_on_purpose_uses_up_no_attempt(project):
    job = enqueue(SAMPLE, project)
    for _ in range(4):
        release_jobs_of([claim(job.pk).runner])
    assert (state_of(job), job.attempts) == ("queued", 0)


def test_an_owner_cancels_through_the_api(project, owner, reviewer, as_user):
    url = f"/api/v1/jobs/{enqueue(SAMPLE, project).pk}/"
    assert as_user(reviewer).delete(url).status_code == 403
    assert as_user(owner).delete(url).json()["state"] == "cancelled"
