"""Regrouping a project: read, regroup, measure, store and ask."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from annotator.core.frozen import frozen_reads
from annotator.core.ids import rows_in
from annotator.knowledge.grouping import (
    NO_CLASS,
    KnownGroups,
    keeps_groups,
    load_groups,
    stored_groups,
)
from annotator.projects.models import Project, QuestionKind
from annotator.rounds.candidates import totals_now
from annotator.rounds.features import Features, load_features, unembedded_ids
from annotator.rounds.goal.steering import drop_check
from annotator.rounds.grouping import storing
from annotator.rounds.grouping.asking import draft_questions
from annotator.rounds.grouping.reading import Reading, read_project
from annotator.rounds.models import Body
from annotator.rounds.planning import plan_size, queue_plan
from annotator.rounds.pruning import prune
from annotator.rounds.validation_questions import top_up_validation
from training.grouping.regrouping import Round, regroup
from training.grouping.result import Grouping
from training.grouping.sample import Sample, estimate, features_are_weak
from training.grouping.space import Space

SPACE_SAMPLE = 20_000
SPACE_GROWTH = 1.25  # The axes are learnt again once the images have grown by this.


def regroup_project(project: Project, body: Body, all_embedded: bool) -> bool:
    """Bring the groups up to date, if the project keeps any. True if that planned its questions."""
    project.refresh_from_db()
    if not keeps_groups(project) or not project.images.exists():
        storing.forget(project)
        return False
    features = load_features(body)
    with frozen_reads():
        totals, stored, known = totals_now(project), stored_groups(project), load_groups(project)
        last_edit_id = project.group_edits.order_by("-id").values_list("id", flat=True).first() or 0
        reading = read_project(project, features)
    if len(reading.present_ids) < 2:  # The file may hold images that have been erased.
        storing.forget(project)
    if len(reading.image_ids) < 2:
        return False
    last, learnt_from = _start(known, body, features, reading)
    last = replace(last, next_number=stored.next_number if stored else 1)
    reduced = _reduced(last.space, features, reading.image_ids)
    outcome = regroup(last, reduced, reading.said)

    counters = {"last_edit_id": np.array([last_edit_id]), "learnt_from": np.array([learnt_from])}
    # No file is kept that holds an image which has gone, as it may have been erased.
    none_gone = bool(known and (rows_in(reading.present_ids, known.members.image_ids) >= 0).all())
    saved = storing.save(
        project,
        storing.arrays_of(outcome, reading, known) | counters,
        keep_last=none_gone,
        body_id=body.pk,
        evidence_revision=totals["evidence_revision"],
        last_answer_id=totals["last_answer_id"],
        next_number=outcome.grouping.next_number,
        measures=_measures(outcome, reading, reduced),
    )
    if saved and stored and stored.body_id != body.pk:
        prune(project)
    if not _plans(project, outcome, reading):
        return False
    drop_check(project)  # One that was under way when the project was of classes.
    newest = totals["last_answer_id"]
    count = plan_size(project, stored.last_answer_id if stored else 0, newest)
    drafts, settled = draft_questions(project, outcome, reading, reduced, count, newest)
    # Images may also have come in while the round ran.
    queue_plan(project, drafts, settled and all_embedded and not len(unembedded_ids(body)), newest)
    if not project.of_individuals:  # The class learner's versions are judged by these.
        top_up_validation(project, features, np.random.default_rng([project.seed, newest]))
    return True


def _plans(project: Project, outcome: Round, reading: Reading) -> bool:
    """Among classes, only until there are names for the class learner to ask about."""
    if project.of_individuals:
        return True
    if project.labels_only or project.random_pair_share:
        return False
    if project.has_goal or QuestionKind.LABEL in project.question_kinds:
        return not project.classes.current().exists()
    group = outcome.grouping.placing.group
    return bool(np.isin(group, group[reading.said.names != NO_CLASS]).mean() < 0.5)


def _start(
    known: KnownGroups | None, body: Body, features: Features, reading: Reading
) -> tuple[Grouping, int]:
    """The last grouping, in a space that suits the features, and how many images taught that."""
    teaching = reading.image_ids[reading.said.teaches]
    teaching = teaching if len(teaching) > 1 else reading.image_ids
    count = min(len(teaching), SPACE_SAMPLE)
    last = known and storing.last_grouping(known, reading.image_ids)
    if known and last and known.stored.body_id == body.pk:
        learnt_from = int(known.arrays["learnt_from"][0])
        if count < SPACE_GROWTH * learnt_from:
            return last, learnt_from
    space = Space.learn(features.of(np.sort(teaching)[:count]))  # Id order is random.
    return last.in_space(space) if last else Grouping.start(space, len(reading.image_ids)), count


@dataclass(frozen=True, eq=False)
class _Reduction:
    mean: np.ndarray
    image_ids: np.ndarray
    reduced: np.ndarray


_last: list[_Reduction] = []


def _reduced(space: Space, features: Features, image_ids: np.ndarray) -> np.ndarray:
    """Kept between rounds, as it takes seconds for a million images."""
    last = _last.pop() if _last else None
    if last and np.array_equal(last.mean, space.mean):
        done = len(last.image_ids)
        if np.array_equal(last.image_ids, image_ids[:done]):
            added = space.reduce(features.matrix, features.rows(image_ids[done:]))
            reduced = np.concatenate([last.reduced, added]) if len(added) else last.reduced
            _last.append(_Reduction(space.mean, image_ids, reduced))
            return reduced
    del last
    reduced = space.reduce(features.matrix, features.rows(image_ids))
    _last.append(_Reduction(space.mean, image_ids, reduced))
    return reduced


def _measures(outcome: Round, reading: Reading, reduced: np.ndarray) -> dict[str, Any]:
    grouping, drawn, said = outcome.grouping, reading.drawn, reading.said
    answered, group = drawn.same >= 0, grouping.placing.group
    first, second = drawn.rows[answered].T
    points = grouping.space.finish(reduced[first]), grouping.space.finish(reduced[second])
    cosine = (points[0] * points[1]).sum(axis=1)
    sample = Sample(first, second, drawn.weight[answered], drawn.same[answered] == 1, cosine)
    against = (group[said.pairs.images[:, 0]] == group[said.pairs.images[:, 1]]) != said.pairs.same
    estimates = estimate(sample, group, float(against.mean()) if len(against) else 0)
    return {
        "sample_size": int(answered.sum()),
        "estimates": estimates and {name: each._asdict() for name, each in vars(estimates).items()},
        "weak": features_are_weak(sample),
        "disputed": int(against.sum()),
    }
