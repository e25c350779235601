"""The job that downloads another body, tries it where that is called for, and switches to it."""

from dataclasses import asdict
from typing import Any

from annotator.jobs.running import Run
from annotator.projects.models import Project
from annotator.rounds.features import active_body
from annotator.rounds.models import Body
from annotator.rounds.new_body.fetching import announce, fetch_contender, memory_for_one_model
from annotator.rounds.new_body.requests import is_wanted
from annotator.rounds.takeover import get_ready, take_over
from annotator.rounds.trial import judge_pretrained
from training.deep.trial import NotEnoughAnswers, Verdict

# With fewer, a far better body often leads by too little to win, so it need only not lose.
ENOUGH_VALIDATION_ANSWERS = 100


def run_new_body(run: Run) -> dict[str, Any]:
    """The result has a `summary` for people, and says whether the project `switched`."""
    project, automatic = run.project, run.params.get("automatic")
    run.still_wanted = lambda: is_wanted(run.job)
    run.stop_if_cancelled()
    present = active_body(project)
    with memory_for_one_model():
        body = fetch_contender(run, run.params["source"], run.params.get("image_size"))
        if body == present:
            return {"summary": f"{body.source} is in use already.", "switched": False}
        get_ready(body, run)
        verdict = _judge(body, present, run) if automatic else None
        if verdict and not _passes(verdict):
            Project.objects.filter(pk=project.pk).update(automatic_body=False)
            summary = f"The present model stays. {verdict.against(body.source)}"
            lost = {"verdict": asdict(verdict), "lost_to": present.pk}
            return {"summary": summary, "switched": False, **lost}
        take_over(body, present, run)
    return {"summary": f"{body.source} has taken over.", "switched": True}


def _judge(body: Body, present: Body, run: Run) -> Verdict | None:
    announce(run, "Comparing it with the present model")
    try:
        return judge_pretrained(body, present)
    except NotEnoughAnswers:
        return None


def _passes(verdict: Verdict) -> bool:
    return verdict.wins if verdict.answer_count >= ENOUGH_VALIDATION_ANSWERS else not verdict.loses
