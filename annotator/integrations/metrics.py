"""Figures for Prometheus. All come from the database, so every web process gives the same."""

import hmac
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator

from django.conf import settings
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from annotator.jobs.kinds import KINDS, Queue
from annotator.jobs.models import UNFINISHED, Job
from annotator.jobs.status import online_workers
from annotator.projects.models import Project
from annotator.questions.models import Question, QuestionState
from annotator.rounds.job_kinds import QUICK_ROUND

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
# Label values are slugs and fixed words, which need no escaping.
Samples = Iterable[tuple[dict[str, str], float]]
TOTALS = {
    "answers": ("answer_count", "Answers in force. An undo lowers it."),
    "images": ("image_count", "Images to label."),
    "annotator_seconds": ("seconds_spent", "Time spent answering."),
    "money_spent": ("money_spent", "In the project's currency."),
}


@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not (token := settings.SAMEKIND_METRICS_TOKEN):
        return _refused("Metrics are off. Set SAMEKIND_METRICS_TOKEN on the server.", 401)
    if not hmac.compare_digest(
        request.headers.get("Authorization", "").encode(), f"Bearer {token}".encode()
    ):
        return _refused(
            "Send “Authorization: Bearer” with the value of SAMEKIND_METRICS_TOKEN.", 401
        )
    return HttpResponse("".join(_lines()), CONTENT_TYPE)


def _refused(text: str, status: int) -> HttpResponse:
    return HttpResponse(f"{text}\n", CONTENT_TYPE, status, headers={"WWW-Authenticate": "Bearer"})


def _gauge(name: str, text: str, samples: Samples) -> Iterator[str]:
    yield f"# HELP samekind_{name} {text}\n# TYPE samekind_{name} gauge\n"
    for labels, value in samples:
        listed = ",".join(f'{key}="{each}"' for key, each in labels.items())
        yield f"samekind_{name}{f'{{{listed}}}' if listed else ''} {value}\n"


def _lines() -> Iterator[str]:
    rounds = Job.objects.filter(project=OuterRef("pk"), kind=QUICK_ROUND.name, state="done")
    last_round = Subquery(rounds.order_by("-id").values("id")[:1])
    projects = list(Project.objects.select_related("tally").annotate(last_round=last_round))
    for name, (field, text) in TOTALS.items():
        yield from _gauge(
            name, text, (({"project": p.slug}, getattr(p.tally, field)) for p in projects)
        )
    waiting = Question.objects.filter(state=QuestionState.WAITING)
    yield from _gauge(
        "questions_waiting",
        "Planned questions that nobody holds.",
        (({"project": p.slug}, waiting.filter(project=p).count()) for p in projects),
    )
    ended = Job.objects.filter(pk__in=[each.last_round for each in projects])
    yield from _gauge(
        "round_seconds",
        "How long the last quick round took.",
        (
            ({"project": slug}, (finished - started).total_seconds())
            for slug, started, finished in ended.values_list(
                "project__slug", "started_at", "finished_at"
            )
            if started and finished
        ),
    )
    jobs = Counter[tuple[str, str]]()
    for kind, state, count in (
        Job.objects.filter(state__in=UNFINISHED).values_list("kind", "state").annotate(Count("id"))
    ):
        jobs[KINDS[kind].queue, state] += count
    yield from _gauge(
        "jobs",
        "The depth of each queue.",
        (({"queue": q, "state": s}, jobs[q, s]) for q in Queue for s in UNFINISHED),
    )
    served = Counter(queue for worker in online_workers() for queue in worker.queues)
    yield from _gauge("workers", "Workers online.", (({"queue": q}, served[q]) for q in Queue))
    disk = shutil.disk_usage(settings.SAMEKIND_HOME)
    yield from _gauge("disk_free_bytes", "On the data folder's disk.", [({}, disk.free)])
    yield from _gauge("disk_size_bytes", "Of the data folder's disk.", [({}, disk.total)])
