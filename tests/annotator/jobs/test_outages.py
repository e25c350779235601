import errno
import threading

import pytest
from django.db import OperationalError, connection, transaction

from annotator.core.outages import Outage, outage_behind
from annotator.jobs.kinds import NEEDS_PATH, JobKind, Queue
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import claim, run_job
from annotator.jobs.worker import handle_message

ASKED_FOR = JobKind("asked_for", "Asked for", f"{__name__}.handle", Queue.FILES)
AUTOMATIC = JobKind(
    "automatic", "Automatic", f"{__name__}.handle", Queue.FILES, coalesces=True, automatic=True
)
TROUBLE = {"disk": OSError(errno.ENOSPC, "No space"), "database": OperationalError("Gone away")}


def handle(run):
    if trouble := run.params.get("trouble"):
        raise TROUBLE[trouble]


@pytest.mark.parametrize(
    ("kind", "trouble", "patient", "expected"),
    [
        (ASKED_FOR, "database", True, ("queued", 0, f"Waiting. {Outage.DATABASE}", "")),
        (ASKED_FOR, "database", False, ("failed", 1, "", Outage.DATABASE)),
        (AUTOMATIC, "disk", True, ("queued", 0, f"Waiting. {Outage.DISK}", "")),
        (ASKED_FOR, "disk", True, ("failed", 1, "", Outage.DISK)),
    ],
)
def test_which_jobs_wait_out_an_outage(project, kind, trouble, patient, expected):
    job = enqueue(kind, project, {"trouble": trouble})
    run_job(job.pk, patient=patient)
    job.refresh_from_db()
    assert (job.state, job.attempts, job.message, job.error) == expected


def test_a_fault_in_a_query_is_no_outage(db):
    with pytest.raises(Exception, match="nowhere") as caught, connection.cursor() as cursor:
        cursor.execute("SELECT * FROM nowhere")
    assert outage_behind(caught.value) is None


@pytest.mark.django_db(transaction=True)
def test_a_waiting_job_cannot_start_until_the_change_that_relies_on_it_is_committed(project):
    job = enqueue(AUTOMATIC, project, wake_worker=False)

    def take():
        claim(job.pk)
        connection.close()

    worker = threading.Thread(target=take)
    with transaction.atomic():
        assert enqueue(AUTOMATIC, project) == job
        worker.start()
        worker.join(0.3)
        assert worker.is_alive()
    worker.join()
    job.refresh_from_db()
    assert job.state == "running"


@pytest.mark.django_db(transaction=True)
def test_a_path_waits_for_a_machine_that_can_see_it(project, tmp_path):
    folder = tmp_path / "mounted"
    job = enqueue(ASKED_FOR, project, {NEEDS_PATH: str(folder)}, wake_worker=False)
    handle_message(job.pk)
    job.refresh_from_db()
    if connection.vendor != "sqlite":
        assert (job.state, job.message) == ("queued", f"Waiting for a worker that can see {folder}")
        folder.mkdir()
        handle_message(job.pk)
        job.refresh_from_db()
    assert (job.state, job.message) == ("done", "")
