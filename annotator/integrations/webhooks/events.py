"""Noticing what has happened in a project, by comparing it with how it stood at the last look.

Nothing that annotators wait for does any of this, and what happens while no worker runs is told
when one starts.
"""

import json
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.utils import timezone

from annotator.exchange.job_kinds import IMPORT_ANSWERS
from annotator.image_imports.job_kinds import IMPORT
from annotator.integrations.models import Delivery, Event, Webhook
from annotator.jobs.models import JobState
from annotator.knowledge.models import Attempt
from annotator.projects.models import Project
from annotator.questions.budget import is_spent
from annotator.questions.models import QuestionState, Stage
from annotator.reports.goal import record_of
from annotator.reports.report import Report
from annotator.reports.rows import version_row

Data = dict[str, Any]
# From a project and the last mark, to the present mark and what happened in between.
Watcher = Callable[[Report, Any], tuple[Any, list[Data]]]
MODEL_FACTS = ("id", "number", "kind", "answer_count", "accuracy", "accuracy_low", "accuracy_high")
IMPORT_COUNTS = ("files", "added", "known", "skipped", "already_there")


def _newest_number(project: Project) -> int:
    return project.versions.order_by("number").values_list("number", flat=True).last() or 0


def _models(report: Report, last: int | None) -> tuple[int, list[Data]]:
    """Only the newest, as a round can take less than a second."""
    number = _newest_number(report.project)
    if last is None or number <= last:
        return number, []
    row = version_row(report.point_of(report.project.versions.get(number=number)))
    return number, [{name: row[name] for name in MODEL_FACTS}]


def _goals(report: Report, last: Data | None) -> tuple[Data, list[Data]]:
    """The labels' goal where there is one, and otherwise the model's target. Each is told once."""
    project = report.project
    measure, goal = (
        ("labels", project.label_goal)
        if project.has_goal
        else ("accuracy", project.target_accuracy)
    )
    mark = {"told": (last or {}).get("told"), "seen": [measure, goal, _newest_number(project)]}
    if mark["told"] == [measure, goal]:
        return last or mark, []
    if project.has_goal:
        met = project.certificates.filter(state=Attempt.PASSED, accuracy_low__gte=goal).exists()
    elif last and last["seen"] == mark["seen"]:
        return mark, []
    else:
        score = report.leading_on_test or (None if report.audit.uneven else report.leading)
        met = bool(score and score.low >= project.target_accuracy)
    if not met:
        return mark, []
    return mark | {"told": [measure, goal]}, [{"measure": measure, "goal": goal}]


def _certificates(report: Report, last: int | None) -> tuple[int, list[Data]]:
    newer = list(
        report.project.certificates.filter(state=Attempt.PASSED, pk__gt=last or 0).order_by("id")
    )
    mark = newer[-1].pk if newer else last or 0
    return mark, [{"goal": each.goal, **record_of(each)} for each in newer]


def _budget(report: Report, last: float | None) -> tuple[float | None, list[Data]]:
    project, spent = report.project, report.tally.money_spent
    mark = project.budget if is_spent(project, spent) else None
    data = {"budget": project.budget, "spent": spent, "currency": project.currency}
    return mark, [data] if mark is not None and mark != last else []


def _finished(report: Report, last: bool | None) -> tuple[bool, list[Data]]:
    rota, tally, still_open = (
        report.rota,
        report.tally,
        [QuestionState.WAITING, QuestionState.LEASED],
    )
    finished = rota.settled and rota.stage != Stage.CHECKING and tally.image_count > 0
    if finished and not last:
        asked = report.project.questions.filter(state__in=still_open).exclude(lane="validation")
        finished = not asked.exists()
    data = {"image_count": tally.image_count, "answer_count": tally.answer_count}
    return finished, [data] if finished and not last else []


def _imports(report: Report, last: Data | None) -> tuple[Data, list[Data]]:
    """By the jobs already told, since they need not end in the order in which they began."""
    since = last["since"] if last else timezone.now().isoformat()
    ended = report.project.jobs.filter(
        kind__in=[IMPORT.name, IMPORT_ANSWERS.name],
        state__in=[JobState.DONE, JobState.FAILED],
        finished_at__gte=datetime.fromisoformat(since),
    )
    ids = sorted(ended.values_list("id", flat=True))
    fresh = ended.filter(pk__in=set(ids).difference(last["told"] if last else ()))
    return {"since": since, "told": ids}, [
        {
            "job": job.pk,
            "of": "images" if job.kind == IMPORT.name else "answers",
            "state": job.state,
            **{name: job.result[name] for name in IMPORT_COUNTS if name in job.result},
        }
        for job in fresh.order_by("finished_at")
        if not job.params.get("preview")
    ]


WATCHERS: dict[str, Watcher] = {
    Event.IMPORT: _imports,
    Event.MODEL: _models,
    Event.GOAL: _goals,
    Event.CERTIFICATE: _certificates,
    Event.BUDGET: _budget,
    Event.FINISHED: _finished,
}


def look(webhook: Webhook) -> tuple[Data, list[tuple[str, Data]]]:
    """The present marks, and the events since the stored ones."""
    report, marks, events = Report(webhook.project), {}, list[tuple[str, Data]]()
    for event, watch in WATCHERS.items():
        if event in webhook.events:
            marks[str(event)], happened = watch(report, webhook.marks.get(event))
            events += [(event, data) for data in happened]
    return marks, events


def queue_new_events(webhook: Webhook) -> None:
    marks, events = look(webhook)
    if marks == webhook.marks:
        return
    with transaction.atomic():
        row = Webhook.objects.select_for_update().filter(pk=webhook.pk).first()
        if row and row.marks == webhook.marks:  # Or else another machine's worker was quicker.
            Webhook.objects.filter(pk=row.pk).update(marks=marks)
            for event, data in events:
                queue(webhook, event, data)


def queue(webhook: Webhook, event: str, data: Data) -> Delivery:
    data = {"project": webhook.project.slug} | data
    message = {"type": event, "timestamp": timezone.now(), "data": data}
    return webhook.deliveries.create(event=event, body=json.dumps(message, cls=DjangoJSONEncoder))
