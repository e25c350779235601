"""What the pages and the API say of a project's body. Safe in the web process."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from annotator.jobs.models import UNFINISHED, Job, JobState
from annotator.jobs.queueing import latest_job
from annotator.projects.models import Project, Tally
from annotator.rounds.features import embedded_count, reading_body
from annotator.rounds.job_kinds import EMBEDDING, NEW_BODY, TRY_BODIES
from annotator.rounds.models import Body
from annotator.rounds.new_body.requests import is_wanted
from annotator.rounds.new_body.short_list import Contender, strong_contender
from training.evaluation.intervals import Estimate


class Stage(StrEnum):
    STEADY = "steady"
    OFFERED = "offered"  # Nobody has said yet whether the strong body may take over.
    DUE = "due"  # It may, and starts once there are images.
    COMING = "coming"
    STOPPED = "stopped"
    LOST = "lost"


@dataclass(frozen=True)
class BodyStatus:
    present: Contender
    trained: bool
    reads_text: bool
    image_count: int
    embedded_count: int
    embedding: bool
    seconds_left: float | None  # Of that embedding.
    stage: Stage
    # The one that is coming, has stopped or has lost, or else the strong one.
    other: Contender
    job: Job | None


def body_status(project: Project) -> BodyStatus:
    body = _body_in_use(project)
    image_count = Tally.objects.get(project=project).image_count
    embedded = min(embedded_count(body), image_count) if body else 0
    # It works in slices, and the one that waits or has only just begun has no estimate yet.
    slices = list(project.jobs.filter(kind=EMBEDDING.name).order_by("-id")[:2])
    embedding = embedded < image_count and any(job.state in UNFINISHED for job in slices)
    estimates = (job.result.get("seconds_left") for job in slices if embedding)
    job = latest_job(NEW_BODY, project)
    stage = job and _stage_of(job, body)
    job = job if stage else None
    asked = job and not job.params.get("automatic") and job.params
    return BodyStatus(
        present=Contender(project.body, project.image_size),
        trained=bool(body and body.trained),
        reads_text=bool(body and reading_body(body)),
        image_count=image_count,
        embedded_count=embedded,
        embedding=embedding,
        seconds_left=next(filter(None, estimates), None),
        stage=stage or _stage_at_rest(project),
        other=Contender(asked["source"], asked["image_size"]) if asked else strong_contender(),
        job=job,
    )


def _body_in_use(project: Project) -> Body | None:
    """None until a worker has acted on the project's settings."""
    chosen = project.bodies.filter(source=project.body, image_size=project.image_size)
    return chosen.filter(active=True).first()


def _stage_of(job: Job, body: Body | None) -> Stage | None:
    """None where the job is no longer news."""
    if job.result.get("dismissed"):
        return None
    if job.state == JobState.DONE:
        return Stage.LOST if body and job.result.get("lost_to") == body.pk else None
    if not is_wanted(job):
        return None
    if job.cancel_requested or job.state == JobState.CANCELLED:
        return Stage.STOPPED if job.params.get("automatic") else None  # Only that is tried again.
    return Stage.STOPPED if job.state == JobState.FAILED else Stage.COMING


def _stage_at_rest(project: Project) -> Stage:
    if Contender(project.body).is_strong or project.automatic_body is False:
        return Stage.STEADY
    return Stage.DUE if project.automatic_body else Stage.OFFERED


@dataclass(frozen=True)
class Row:
    """One model in a comparison. Until it has been tried, it has neither a speed nor an error."""

    source: str
    image_size: int | None
    body_id: int | None = None
    reads_text: bool | None = None
    accuracy: Estimate | None = None
    # Against the body that the project had then, on the same answers.
    standing: str | None = None
    images_per_second: float | None = None
    project_seconds: float | None = None
    error: str = ""
    in_use: bool = False


@dataclass(frozen=True)
class Comparison:
    job: Job
    rows: list[Row]
    sample_size: int | None
    answer_count: int
    held_out: bool  # Whether training answers helped to judge.


def body_comparison(project: Project) -> Comparison | None:
    """The one under way, or else the last."""
    if not (job := latest_job(TRY_BODIES, project)):
        return None
    body, result = _body_in_use(project), job.result

    def row(stored: dict[str, Any]) -> Row:
        accuracy = Estimate(**stored["accuracy"]) if stored["accuracy"] else None
        in_use = bool(body and stored["body_id"] == body.pk)
        return replace(Row(**stored), accuracy=accuracy, in_use=in_use)

    rows = list(map(row, result.get("rows", [])))
    judged = result.get("answer_count", 0), result.get("held_out", False)
    return Comparison(job, rows, result.get("sample_size"), *judged)
