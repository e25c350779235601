"""From a fitted model to the next questions in the queue."""

from statistics import median
from typing import Any

import numpy as np

from annotator.projects.models import Project, QuestionKind
from annotator.questions.models import Outcome, QuestionState, Reason
from annotator.questions.queue import Draft, replace_plan
from annotator.rounds.candidates import Candidate
from annotator.rounds.validation_questions import top_up_validation
from training.planning import Asked, Rules, plan

SMALLEST_PLAN = 150
LARGEST_PLAN = 1000
RECENT_ANSWERS = 200
TIMINGS_NEEDED = 10
# No person answers faster, so such times come from a script and say nothing about cost.
LEAST_SECONDS = 0.2
REASONS = {"recheck": Reason.RECHECK, "discovery": Reason.DISCOVERY, "random": Reason.RANDOM}
CAPPED_REASONS = (Reason.PLANNED, Reason.RECHECK, Reason.RANDOM, Reason.FALLBACK)


def replan(candidate: Candidate, answers_since_last: int, all_embedded: bool) -> None:
    """Plan enough to last until the next round, at the pace that answers are coming."""
    project, training_set = candidate.project, candidate.training_set
    rng = np.random.default_rng([project.seed, candidate.totals["evidence_revision"]])
    rules = Rules(
        kinds=_askable_kinds(project, has_classes=bool(training_set.class_ids)),
        seconds=measured_seconds(project),
        label_share=1 if project.labels_only else project.label_share,
        random_share=project.random_pair_share,
        subjects=training_set.subjects,
        references=training_set.references,
    )
    count = min(max(SMALLEST_PLAN, 3 * answers_since_last), LARGEST_PLAN)
    drafts, settled = [], False
    if rules.kinds:
        planned = plan(candidate.fit, rules, _asked(candidate), count=count, rng=rng)
        settled = planned.settled and all_embedded
        for question in planned.questions:
            image_ids = training_set.image_ids[list(question.images)].tolist()
            reason = REASONS.get(question.reason, Reason.PLANNED)
            drafts.append(Draft(question.kind, image_ids, reason))
    replace_plan(project, drafts, settled)
    top_up_validation(project, candidate.features, rng)


def _askable_kinds(project: Project, has_classes: bool) -> tuple[str, ...]:
    can_name = has_classes or project.allow_new_classes
    return tuple(kind for kind in project.question_kinds if can_name or kind != QuestionKind.LABEL)


def measured_seconds(project: Project) -> dict[str, float]:
    """The recent median for each kind of question that has been timed often enough."""
    timed = project.answers.filter(outcome=Outcome.ANSWERED, seconds__gte=LEAST_SECONDS)
    recent = timed.exclude(reason=Reason.RULING).order_by("-id")
    timings: dict[str, list[Any]] = {
        kind: list(recent.filter(kind=kind).values_list("seconds", flat=True)[:RECENT_ANSWERS])
        for kind in project.question_kinds
    }
    return {kind: median(each) for kind, each in timings.items() if len(each) >= TIMINGS_NEEDED}


def _asked(candidate: Candidate) -> Asked:
    project, row_of = candidate.project, candidate.training_set.row_of
    standing = project.answers.filter(retracted_at=None, question__isnull=False)
    passed = standing.filter(outcome__in=[Outcome.UNSURE, Outcome.SKIPPED])
    pairs, labels = [], []
    for first, *others in passed.values_list("question__image_ids", flat=True):
        if first in row_of:
            pairs += [(row_of[first], row_of[other]) for other in others if other in row_of]
            labels += [] if others else [row_of[first]]
    leased = project.questions.filter(state=QuestionState.LEASED)
    held = {each for shown in leased.values_list("image_ids", flat=True) for each in shown}
    # Recent ones only, so that a change of the label share takes effect at once.
    recent = standing.filter(reason__in=CAPPED_REASONS).order_by("-id")
    kinds = list(recent.values_list("kind", flat=True)[:RECENT_ANSWERS])
    return Asked(
        pairs=pairs,
        labels=labels,
        busy=[row_of[each] for each in held if each in row_of],
        question_count=len(kinds),
        label_count=kinds.count(QuestionKind.LABEL),
    )
