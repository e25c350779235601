"""From a fitted model to the next questions in the queue."""

import time
from datetime import timedelta
from statistics import median

import numpy as np
from django.db import transaction
from django.utils import timezone

from annotator.asking.plans import replace_goal_plans, replace_plan, still_wanted
from annotator.images.bulk import in_parts
from annotator.images.faults import faulty_ids
from annotator.knowledge.certified import newest_certificate
from annotator.knowledge.labels import disputed_names
from annotator.knowledge.usable import showable
from annotator.projects.models import Project, QuestionKind
from annotator.projects.revisions import lock_tally
from annotator.questions.models import (
    Claim,
    Lane,
    Outcome,
    QuestionState,
    Reason,
    Stage,
    excluded_user_ids,
)
from annotator.questions.queue import Draft, add_questions
from annotator.rounds.candidates import Candidate
from annotator.rounds.features import unembedded_ids
from annotator.rounds.goal.held_out import works_to_goal
from annotator.rounds.goal.reading import WholeSet
from annotator.rounds.goal.steering import REASONS, Steering, drop_check
from annotator.rounds.validation_questions import top_up_validation
from training.planning import Asked, Rules, plan

SMALLEST_PLAN = 150
LARGEST_PLAN = 4000  # The planner weighs no more images than this.
PACE_WINDOW = timedelta(minutes=2)
QUEUED_AT_ONCE = 400
RECHECKS = 5
PAUSE_SECONDS = 0.03
RECENT_ANSWERS = 200
TIMINGS_NEEDED = 10
# No person answers faster, so such times come from a script and say nothing about cost.
LEAST_SECONDS = 0.2
CAPPED_REASONS = (Reason.PLANNED, Reason.RECHECK, Reason.RANDOM, Reason.FALLBACK)


def replan(candidate: Candidate, known_answer_id: int, all_embedded: bool) -> None:
    """Replace the waiting questions. The model before this one knew the answers up to that id."""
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
    count = plan_size(project, known_answer_id, candidate.totals["last_answer_id"])
    busy = _busy_images(candidate)
    asked = _asked(candidate, busy.union(faulty_ids(project)))
    top_up_validation(project, candidate.features, rng)
    if rules.kinds and works_to_goal(candidate):
        complete = all_embedded and not len(unembedded_ids(candidate.body))
        steering = Steering(WholeSet(candidate, rules, busy), asked, count, complete, rng)
        if plans := steering.plans():
            replace_goal_plans(project, plans, candidate.totals["last_answer_id"])
            return
    elif not project.has_goal:
        drop_check(project)
    drafts, settled = [], False
    if rules.kinds:
        planned = plan(candidate.fit, rules, asked, count=count, rng=rng)
        # Images may also have come in while the round ran.
        settled = planned.settled and all_embedded and not len(unembedded_ids(candidate.body))
        for question in planned.questions:
            image_ids = training_set.image_ids[list(question.images)].tolist()
            reason = REASONS.get(question.reason, Reason.PLANNED)
            suggested = [training_set.class_ids[index] for index in question.suggestions]
            drafts.append(Draft(question.kind, image_ids, reason, suggested))
    if QuestionKind.LABEL in rules.kinds:
        drafts = _rechecks(project) + drafts
    queue_plan(project, drafts, settled, candidate.totals["last_answer_id"])


def _rechecks(project: Project) -> list[Draft]:
    """Each disputed name, once. The planner would not ask, as the model is sure of itself."""
    asked = project.answers.live().filter(kind=QuestionKind.LABEL, reason=Reason.RECHECK)
    done = set(asked.values_list("question__key", flat=True))
    wanted = [each for each in disputed_names(project) if str(each) not in done][:QUEUED_AT_ONCE]
    shown = showable(project, wanted)
    return [Draft(QuestionKind.LABEL, [pk], Reason.RECHECK) for pk in sorted(shown)[:RECHECKS]]


def plan_size(project: Project, after_id: int, last_id: int) -> int:
    """Enough to last until the next round, at the pace of the answers between these ids.

    Imported answers, and a backlog from before a restart, say nothing of that pace.
    """
    new = project.answers.filter(id__gt=after_id, id__lte=last_id, question__isnull=False)
    recent = new.filter(created_at__gt=timezone.now() - PACE_WINDOW)
    return min(max(SMALLEST_PLAN, 3 * recent.count()), LARGEST_PLAN)


def queue_plan(project: Project, drafts: list[Draft], settled: bool, last_answer_id: int) -> None:
    """A long plan goes in by parts, since answers wait while each is written."""
    stage = Stage.BEYOND if project.has_goal and newest_certificate(project) else ""
    replace_plan(project, drafts[:QUEUED_AT_ONCE], settled, last_answer_id, stage)
    for part in in_parts(drafts[QUEUED_AT_ONCE:], QUEUED_AT_ONCE):
        time.sleep(PAUSE_SECONDS)  # SQLite's writers poll for the lock, and would miss a short gap.
        with transaction.atomic():
            lock_tally(project)
            add_questions(project, Lane.PLANNED, still_wanted(project, part, last_answer_id))


def _askable_kinds(project: Project, has_classes: bool) -> tuple[str, ...]:
    can_name = has_classes or project.allow_new_classes
    return tuple(kind for kind in project.question_kinds if can_name or kind != QuestionKind.LABEL)


def measured_seconds(project: Project) -> dict[str, float]:
    """The recent median for each kind of question that has been timed often enough."""
    timed = project.answers.filter(outcome=Outcome.ANSWERED, seconds__gte=LEAST_SECONDS)
    excluded = excluded_user_ids(project)
    recent = timed.exclude(reason__in=[Reason.RULING, Reason.BULK])
    recent = recent.exclude(author__in=excluded).order_by("-id")
    medians = {}
    for kind in project.question_kinds:
        rows = recent.filter(kind=kind).values_list("seconds", "question__image_ids")
        timings = [_if_full(kind, seconds or 0, shown) for seconds, shown in rows[:RECENT_ANSWERS]]
        if len(timings) >= TIMINGS_NEEDED:
            medians[kind] = median(timings)
    return medians


def _if_full(kind: str, seconds: float, shown: list[int] | None) -> float:
    """The planner prices a full grid, so a smaller one's time is scaled up."""
    usual = Rules()
    return seconds * (usual.price(kind) / usual.price(kind, len(shown) - 1) if shown else 1)


def _asked(candidate: Candidate, busy: set[int]) -> Asked:
    project, row_of = candidate.project, candidate.training_set.row_of
    standing = project.answers.filter(retracted_at=None, question__isnull=False)
    passed = standing.filter(outcome__in=[Outcome.UNSURE, Outcome.SKIPPED])
    pairs, labels = [], []
    for first, *others in passed.values_list("question__image_ids", flat=True):
        if first in row_of:
            pairs += [(row_of[first], row_of[other]) for other in others if other in row_of]
            labels += [] if others else [row_of[first]]
    # "Not these" is all that could be said, so a name is not asked for again.
    denials = project.statements.filter(claim=Claim.NONE_OF, answer__in=standing)
    labels += [row_of[pk] for pk in denials.values_list("image_id", flat=True) if pk in row_of]
    # Recent ones only, so that a change of the label share takes effect at once.
    recent = standing.filter(reason__in=CAPPED_REASONS).order_by("-id")
    kinds = list(recent.values_list("kind", flat=True)[:RECENT_ANSWERS])
    return Asked(
        pairs=pairs,
        labels=labels,
        busy=[row_of[each] for each in busy if each in row_of],
        question_count=len(kinds),
        label_count=kinds.count(QuestionKind.LABEL),
    )


def _busy_images(candidate: Candidate) -> set[int]:
    """Those in questions that people hold, or have answered since the round read the answers.

    Fallbacks are left out: there are always some, so waiting for them would never end.
    """
    project = candidate.project
    held = project.questions.filter(state=QuestionState.LEASED).exclude(reason=Reason.FALLBACK)
    unseen = project.answers.filter(
        id__gt=candidate.totals["last_answer_id"], retracted_at=None, question__isnull=False
    ).exclude(reason=Reason.FALLBACK)
    shown = [
        *held.values_list("image_ids", flat=True),
        *unseen.values_list("question__image_ids", flat=True),
    ]
    return {image_id for image_ids in shown for image_id in image_ids}
