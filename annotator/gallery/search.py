"""Searching by words: finding a ranking that a worker has made, or asking for one."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.core.errors import Refusal
from annotator.gallery.job_kinds import SEARCH
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import enqueue
from annotator.jobs.status import online_workers
from annotator.jobs.waiting import wait_for
from annotator.projects.models import Project
from annotator.rounds.features import embedded_count, reading_body
from annotator.rounds.models import Body

MAX_TEXT_LENGTH = 300
# While images are being embedded, an open page would otherwise interrupt that every few seconds.
FRESH_FOR = timedelta(seconds=30)
FAILURE_STANDS_FOR = timedelta(minutes=5)
KEPT_FOR, MOST_KEPT = timedelta(hours=1), 100

NO_WORKER = "No worker is running, so the search has to wait. Start SameKind, or a worker."
NOT_LOOKED = "The model has not looked at any image yet. Searching works as soon as it has."
NO_READER = (
    "This project's model does not read text, so it cannot search by words. "
    "An owner can switch to one that does, such as SigLIP 2."
)
NO_READER_YET = (
    "This project's model does not read text yet. "
    "Searching by words works once the stronger model has taken over."
)


class TooEarly(Refusal):
    """The same search will work later, with nothing to put right."""


@dataclass(frozen=True)
class Ranking:
    job_id: int
    image_ids: list[int]  # Best first.
    searched: int

    @classmethod
    def of(cls, job: Job) -> "Ranking":
        return cls(job.pk, job.result["image_ids"], job.result["searched"])


@dataclass(frozen=True)
class Search:
    """The newest ranking, if there is one, and the job that makes a newer one or failed to."""

    ranking: Ranking | None
    job: Job | None = None

    @property
    def error(self) -> str:
        if self.job is None or not self.job.finished:
            return ""
        return self.job.error or "The search was cancelled."

    def after_waiting(self, seconds: float) -> "Search":
        if self.job is None or self.job.finished or not worker_is_online():
            return self
        with suppress(Job.DoesNotExist):  # An erasure deletes searches.
            wait_for(self.job, seconds)
        return Search(Ranking.of(self.job)) if self.job.state == JobState.DONE else self


def worker_is_online() -> bool:
    return any(SEARCH.queue in worker.queues for worker in online_workers())


def search(project: Project, text: str, retry_up_to: float = 0) -> Search:
    """A failure stands a while, so that an open page does not repeat it, unless it is retried.

    Raises `Refusal` where no model can search.
    """
    body = _reader_of(project)
    if not (embedded := embedded_count(body)):
        raise TooEarly(NOT_LOOKED)
    alike = _searches(project).filter(pk__in=_ids_of(project, text, body)).order_by("-id")
    done = alike.filter(state=JobState.DONE).first()
    ranking = Ranking.of(done) if done else None
    if done and _is_fresh(done, embedded):
        return Search(ranking)
    job = alike.filter(pk__gt=done.pk if done else 0).first()
    if job and job.state == JobState.DONE:  # Just now.
        return Search(Ranking.of(job))
    if job is None or (job.finished and (job.pk <= retry_up_to or _age(job) > FAILURE_STANDS_FOR)):
        _tidy(project)
        job = enqueue(SEARCH, project, {"text": _plain(text), "body": body.pk})
    return Search(ranking, job)


def earlier_ranking(project: Project, text: str, job_id: int | None) -> Ranking | None:
    """The one that a first page came from, so that later pages neither repeat nor skip images."""
    job = _searches(project).filter(pk=job_id or 0, state=JobState.DONE).first()
    return Ranking.of(job) if job and job.params["text"] == _plain(text) else None


def _plain(text: str) -> str:
    """As the text tower reads it, so that spellings which rank alike share a ranking."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def _reader_of(project: Project) -> Body:
    body = project.bodies.filter(active=True).first()
    if body is None or not body.folder:
        raise TooEarly(NOT_LOOKED)
    if reader := reading_body(body):
        return reader
    coming = project.automatic_body and body.source != settings.SAMEKIND_STRONG_BODY
    raise Refusal(NO_READER_YET if coming else NO_READER)


def _searches(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=SEARCH.name)


def _ids_of(project: Project, text: str, body: Body) -> list[int]:
    # Compared here, as SQLite's JSON lookups take words such as "null" for values.
    wanted = {"text": _plain(text), "body": body.pk}
    return [pk for pk, params in _searches(project).values_list("id", "params") if params == wanted]


def _is_fresh(done: Job, embedded: int) -> bool:
    if done.result["embedded"] == embedded:
        return True
    more_to_come = embedded < done.project.tally.image_count
    return more_to_come and _age(done) < FRESH_FOR


def _age(job: Job) -> timedelta:
    return timezone.now() - (job.finished_at or job.created_at)


def _tidy(project: Project) -> None:
    searches = _searches(project)
    surplus = list(searches.order_by("-id").values_list("id", flat=True)[MOST_KEPT - 1 :])
    old = Q(pk__in=surplus) | Q(created_at__lt=timezone.now() - KEPT_FOR)
    searches.filter(old).exclude(state=JobState.RUNNING).delete()
