"""The one thing to do next in a project, from its first images to the download."""

from dataclasses import dataclass

from django.urls import reverse

from annotator.images.models import import_is_running
from annotator.projects.access import Access
from annotator.questions.models import Stage
from annotator.reports.report import Report


@dataclass(frozen=True)
class Step:
    """It has no button where somebody else must take it."""

    text: str
    button: str = ""
    url: str = ""


def next_step(report: Report, access: Access) -> Step:
    project, goal = report.project, report.goal

    def step(text: str, button: str, page: str, query: str = "") -> Step:
        return Step(f"{text}.", button, reverse(page, args=[project.slug]) + query)

    def owners_step(action: str, button: str, page: str, query: str = "") -> Step:
        if access.is_owner:
            return step(action, button, page, query)
        return Step(f"an owner can {action}.")

    importing = import_is_running(project)
    result = "groups" if project.of_individuals else "labels"
    if not report.tally.image_count:
        if importing:
            return Step("wait for the first images, which are on their way.")
        return owners_step("add the images", "Import images", "image_imports:import")
    if _is_finished(report) and not importing:
        action = f"download the {result}{' with their certificate' if project.has_goal else ''}"
        return owners_step(action, f"Download the {result}", "exchange:export", f"?format={result}")
    if project.budget is not None and not report.budget_left:
        return owners_step("raise the budget to go on", "Raise the budget", "projects:settings")
    if goal.check:
        return step("answer the sample that proves the goal", "Check labels", "questions:annotate")
    if goal.progress.stalled:
        return step("settle the unclear images", "Review images", "review:review")
    until = f"the {result} are good enough to download"
    if project.has_goal and not goal.progress.keep_going:
        until = "the goal is proved"
    button = "Annotate" if report.tally.answer_count else "Start annotating"
    return step(f"answer questions until {until}", button, "questions:annotate")


def _is_finished(report: Report) -> bool:
    if not report.project.has_goal:
        return report.rota.settled and bool(report.tally.answer_count)
    is_certified = report.goal.state == Stage.CERTIFIED
    return is_certified and (report.rota.settled or not report.goal.progress.keep_going)
