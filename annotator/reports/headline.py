"""The dashboard's first words: how good the model is, what it cost, and whether to go on."""

import math
from dataclasses import dataclass

from annotator.projects.classes import class_names
from annotator.projects.models import QuestionKind
from annotator.reports.comparison import Axis, Strategy
from annotator.reports.report import Report, Verdict
from annotator.reports.spending import Ledger, Spent
from annotator.reports.wording import (
    counted,
    duration,
    money,
    more_time,
    percent,
    rough_money,
    with_range,
)
from training.evaluation.forecast import HORIZON, MIN_LABELS, Forecast, Range
from training.evaluation.intervals import Estimate

CLASSES_NAMED = 3


@dataclass(frozen=True)
class Advice:
    """`topic` names the case for API clients, and picks the button that the page offers."""

    topic: str
    tone: str
    text: str


def lead(report: Report) -> tuple[str, str]:
    """The first sentence and the second. With a goal, the labels come before the model."""
    if report.project.has_goal and report.tally.image_count:
        return report.goal.sentence(), standing(report).replace("Accuracy", "Model accuracy", 1)
    return standing(report), outlook(report)


def standing(report: Report) -> str:
    """Such as "Accuracy on these images is 84% (75 to 91%) after 42 minutes and $14." """
    newest = report.newest
    if not report.tally.image_count:
        return "This project has no images yet."
    measured = report.leading or report.leading_on_test
    if not report.tally.answer_count and not (report.from_names_alone and measured):
        images = counted(report.tally.image_count, "image")
        if newest and report.from_names_alone:
            if (seen := newest.version.image_count) < report.tally.image_count:
                images = f"{seen:,} of {images}"
            return f"A first model has labelled {images} from the class names alone."
        return f"{images} and no answers yet."
    if newest is None:
        return f"{counted(report.tally.answer_count, 'answer')} so far, and no model yet."
    effort = _effort(newest.spent, report.ledger)
    if report.from_names_alone:
        effort = " from the class names alone"
    measure = report.project.get_lead_measure_display()
    if tested := report.leading_on_test:
        own = f", and {with_range(report.leading)} on the others," if report.leading else ""
        return (
            f"{measure} is {with_range(tested)} on the test images{own}{effort}".rstrip(",") + "."
        )
    if report.leading:
        return f"{measure} on these images is {with_range(report.leading)}{effort}."
    if (pairs := newest.version.validation_pair_accuracy) is not None:
        held_out = counted(newest.version.validation_pair_count, "held-out pair")
        return f"Pair accuracy is {percent(pairs)} on {held_out}{effort}."
    return f"Accuracy is not known yet,{effort}." if effort else "Accuracy is not known yet."


def _effort(spent: Spent, ledger: Ledger) -> str:
    untimed = f"{counted(ledger.untimed_count, 'answer')} of unknown cost"
    if not spent.seconds:
        return f" from {untimed}" if ledger.untimed else ""
    words = f" after {duration(spent.seconds)}"
    if spent.cost:
        partial = not spent.cost_complete and not ledger.untimed
        hedge = "at least " if partial else "about " if spent.estimated_cost else ""
        words += f" and {hedge}{rough_money(spent.cost, ledger.project.currency)}"
    return f"{words}, plus {untimed}" if ledger.untimed else words


def outlook(report: Report) -> str:
    """What it would take to reach the target. Empty where there is no accuracy to speak of."""
    now, target = report.leading, report.project.target_accuracy
    goal = f"{target * 100:g}%"
    tested = report.leading_on_test
    if tested and tested.low >= target and not _guessing_matches(tested, report):
        return f"The {goal} target is met on the test images."
    if now is None:
        return ""
    if tested and tested.high < target <= now.value:
        return f"The {goal} target is not met on the test images."
    if len(report.audit) >= MIN_LABELS and now.value >= target and _no_better_than_guessing(report):
        return "Always guessing the commonest class would do about as well."
    if now.low >= target and not report.audit.uneven:
        return f"The {goal} target is met on {'the others' if tested else 'these images'}."
    if len(report.audit) < MIN_LABELS:
        return f"That rests on only {counted(len(report.audit), 'audit label')}."
    if now.value >= target or percent(now.value) == goal:
        return f"The {goal} target may be met; more audit labels would tell."
    if report.forecast is None:
        return f"There is too little to go on for a forecast to {goal}."
    if report.rota.settled:
        return f"More questions about these images will not reach {goal}."
    where = " on the others" if tested else ""
    return _forecast_words(report.forecast, target, goal + where, report)


def _guessing_matches(tested: Estimate, report: Report) -> bool:
    return tested.low <= report.outside.sample.baseline(report.balanced)


def _no_better_than_guessing(report: Report) -> bool:
    now, baseline = report.leading, report.baseline
    return now is not None and baseline is not None and now.low <= baseline


def _forecast_words(forecast: Forecast, target: float, goal: str, report: Report) -> str:
    further = forecast.effort_to_reach(target)
    if math.isinf(further.low):
        return f"Reaching {goal} is unlikely, even in {HORIZON} times as long."
    if math.isinf(further.middle):
        at_best = f"; at best it takes {more_time(further.low)}" if further.low else ""
        return f"Reaching {goal} looks doubtful{at_best}."
    if math.isinf(further.high):
        return f"Reaching {goal} may take about {more_time(further.middle)}, or far longer."
    price = _price_range(further, report)
    if not further.low:
        return f"Reaching {goal} should take up to {more_time(further.high)}{price}."
    return f"Reaching {goal} should take {more_time(further.low, further.high)}{price}."


def _price_range(seconds: Range, report: Report) -> str:
    if not (rate := report.cost_per_second):
        return ""
    low, high = (
        rough_money(rate * each, report.project.currency) for each in (seconds.low, seconds.high)
    )
    return f" ({low} to {high})" if seconds.low else f" ({high})"


def advice(report: Report) -> list[Advice]:
    """Most pressing first."""
    advisers = (
        _on_budget,
        _on_test_classes,
        _on_test_gap,
        _on_sample,
        _on_guessing,
        _on_stopping,
        _on_examples,
        _on_pairs,
    )
    return [found for adviser in advisers if (found := adviser(report))]


def _on_budget(report: Report) -> Advice | None:
    project = report.project
    if project.budget is None:
        return None
    budget = money(project.budget, project.currency)
    if not report.budget_left:
        text = f"The budget of {budget} is spent, so questions are paused. Raise it to go on."
        return Advice("budget", "warning", text)
    if any(project.price_of(kind, 1, "annotator") is None for kind in project.question_kinds):
        text = f"Questions without a price do not count against the budget of {budget}."
        return Advice("budget", "warning", text)
    return None


def _on_test_classes(report: Report) -> Advice | None:
    outside = report.outside
    if not report.leading_on_test or not outside.lacking_count:
        return None
    text = (
        f"The project has no class {_listed(outside.lacking_names)}, so the model is wrong on "
        f"{counted(outside.lacking_count, 'test image')}. Add or rename classes to match."
    )
    return Advice("test_classes", "warning", text)


def _on_test_gap(report: Report) -> Advice | None:
    own, tested = report.leading, report.leading_on_test
    if not own or not tested or tested.high >= own.low or report.outside.lacking_count:
        return None
    text = (
        "The model does worse on the test images than on the project's own. Images from more "
        "places, days or subjects, or a stronger model, may help more than further answers."
    )
    return Advice("test_gap", "info", text)


def _listed(names: list[str]) -> str:
    first = ", ".join(f"“{name}”" for name in names[:CLASSES_NAMED])
    return f"{first} and {more:,} more" if (more := len(names[CLASSES_NAMED:])) else first


def _on_sample(report: Report) -> Advice | None:
    if not report.leading or not report.audit.uneven:
        return None
    text = (
        "The audit labels cover only part of the images, such as one import, so accuracy on the "
        "rest may differ. Naming the missing audit images mends that."
    )
    return Advice("uneven", "warning", text)


def _on_guessing(report: Report) -> Advice | None:
    """Warn when one class is so common that plain accuracy looks good without any skill."""
    score, sample = report.newest and report.newest.score, report.audit.sample
    if not score or report.balanced or len(sample) < MIN_LABELS:
        return None
    baseline = sample.baseline(balanced=False)
    lopsided = baseline > 1.3 * sample.baseline(balanced=True) or baseline == 1
    hidden = score.accuracy.low <= baseline or score.balanced.value < score.accuracy.value - 0.15
    if not (baseline >= 0.5 and lopsided and hidden):
        return None
    name = class_names(report.project).get(int(sample.actual[sample.class_sizes.argmax()]))
    text = f"Always guessing “{name}” would score {percent(baseline)}. "
    if baseline == 1:
        return Advice("one_class", "warning", text + "No audit label names another class yet.")
    text += f"Balanced accuracy, which counts every class alike, is {with_range(score.balanced)}."
    return Advice("guessing", "warning", text)


def _on_stopping(report: Report) -> Advice | None:
    if report.project.has_goal and (report.goal.outdated or not report.goal.progress.keep_going):
        return None
    if report.rota.settled and report.tally.answer_count:
        return Advice("settled", "success", "Every image is settled, so there is no need to go on.")
    forecast = report.forecast
    if not forecast or not forecast.plateau:
        return None
    text = (
        f"Accuracy has levelled off: another {duration(forecast.effort)} would probably add less "
        "than one point. Consider stopping, or try deep training."
    )
    return Advice("plateau", "info", text)


def _on_examples(report: Report) -> Advice | None:
    """Say why so many questions ask for a name, whatever the cap on labels."""
    project = report.project
    beyond_cap = QuestionKind.LABEL in project.question_kinds and not project.labels_only
    if not beyond_cap or not report.tally.answer_count or report.rota.settled:
        return None
    classes = project.classes.current()
    lacking = list(classes.filter(example_image_id=None).values_list("name", flat=True))
    if not lacking:
        return None
    names = _listed(lacking)
    text = (
        f"The model knows {names} only by name so far, so it may ask for more names than the cap "
        "allows. Confirming one training image of each ends that."
        if report.reads_names
        else f"The model has no example yet of {names}, so it may ask for more names than the cap "
        "allows. Labelling one training image of each ends its search."
    )
    return Advice("examples", "info", text)


def _on_pairs(report: Report) -> Advice | None:
    verdict = report.verdict
    if not verdict or verdict.outcome != "worse" or report.project.labels_only:
        return None
    return Advice(
        "labels", "warning", f"{verdict_words(verdict, report)} Ask for more full labels."
    )


def verdict_words(verdict: Verdict, report: Report) -> str:
    spent = verdict.point.spent
    by_money = verdict.axis == Axis.COST
    cost = rough_money(spent.cost, report.project.currency) if by_money else duration(spent.seconds)
    which = "the same" if verdict.point is report.newest else "the first"
    rival = "random labels" if verdict.strategy == Strategy.RANDOM else "labels chosen by the model"
    opening = {
        "better": "Pairs look like the better buy",
        "level": "Pairs and full labels are about level",
        "worse": "Pairs look like the worse buy",
    }[verdict.outcome]
    return (
        f"{opening}: for {which} {cost}, {rival} would have reached about "
        f"{percent(verdict.theirs)}, against {percent(verdict.ours.value)} here."
    )
