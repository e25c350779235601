"""Waiting for a job: briefly in a request, or to its end in a command, with workers or without."""

import threading
import time

from tqdm import tqdm

from annotator.core.errors import Refusal
from annotator.jobs.kinds import KINDS
from annotator.jobs.models import Job, JobState
from annotator.jobs.recovery import requeue_abandoned
from annotator.jobs.running import run_job
from annotator.jobs.status import queues_served_here

POLL_SECONDS = 0.05
# A waiting request holds one of the server's threads, and annotators need the rest.
_places_to_wait = threading.BoundedSemaphore(2)


def wait_for(job: Job, seconds: float) -> None:
    """Refresh the job until it ends or the time is up. Returns at once if too many are waiting."""
    if not _places_to_wait.acquire(blocking=False):
        return
    try:
        deadline = time.monotonic() + seconds
        while not job.finished and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
            job.refresh_from_db()
    finally:
        _places_to_wait.release()


def run_and_wait(job: Job, *, leave_to_workers: bool = False) -> Job:
    """Run the job here unless a worker has it, with a progress bar on stderr.

    `leave_to_workers` only waits while this machine has a worker for the job: that one has the
    model loaded, and a second process would fight it for the cores. Raises `Refusal` if it fails
    or is cancelled.
    """
    label = KINDS[job.kind].label
    layout = "{desc}: {percentage:3.0f}% |{bar}| {n}/{total_fmt} [{elapsed}<{remaining}]{postfix}"
    with tqdm(desc=label, bar_format=layout, leave=False, delay=1, mininterval=1) as bar:

        def show(current: Job) -> None:
            bar.total = current.total
            bar.set_postfix_str(current.message, refresh=False)
            bar.update(current.done - bar.n)

        while not job.finished:
            left = leave_to_workers and KINDS[job.kind].queue in queues_served_here()
            if left or not run_job(job.pk, show):
                time.sleep(0.2)
                requeue_abandoned()
            job.refresh_from_db()
            show(job)
    if job.state == JobState.FAILED:
        raise Refusal(job.error)
    if job.state == JobState.CANCELLED:
        raise Refusal(f"{label} was cancelled.")
    return job
