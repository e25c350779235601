"""From a project's rows to the trial that another body has to pass."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from annotator.images.faults import faulty_ids
from annotator.projects.models import Project
from annotator.rounds.evidence import load_evidence
from annotator.rounds.features import load_features
from annotator.rounds.models import Body
from annotator.rounds.names import name_hints
from annotator.rounds.validation import validation_answers
from training.deep.trial import Trial, Verdict
from training.evidence import Answers, Evidence, OneOf, Pairs
from training.learning import Fit, fit

MOST_IMAGES = 10_000
SHARE = 0.25


class PreparedTrial(NamedTuple):
    trial: Trial
    image_ids: list[int]  # Of each of its rows.
    class_ids: list[int]


def judge_pretrained(body: Body, present: Body) -> Verdict:
    """On the images that both have embedded, each with the names that it can read."""
    return judge_in(prepare_trial(present, MOST_IMAGES, load_features(body).image_ids), body)


def judge_in(prepared: PreparedTrial, body: Body) -> Verdict:
    """For a body that has embedded the trial's images."""
    trial, image_ids, class_ids = prepared
    hints = name_hints(body, class_ids, np.array(image_ids))
    if hints is None:  # Otherwise it would borrow what the present body has read.
        hints = np.full((len(image_ids), len(class_ids)), np.nan, np.float32)
    return trial.judge(load_features(body).of(image_ids), hints)


def prepare_trial(
    present: Body, most_images: int, among: np.ndarray | None = None, hold_out: bool = False
) -> PreparedTrial:
    """Audit images are never in it. With `hold_out`, some training answers help to judge."""
    project, features = present.project, load_features(present)
    if among is not None:
        features = features.among(among)
    if faulty := faulty_ids(project):  # No other body can see them.
        features = features.among(np.setdiff1d(features.image_ids, faulty))
    training_set = load_evidence(project, features)
    answers = validation_answers(project)
    held_out = {*answers.labels, *(image for pair in answers.pairs for image in pair[:2])}
    image_ids = training_set.image_ids.tolist() + sorted(
        held_out & set(features.image_ids.tolist())
    )
    row_of = {image_id: row for row, image_id in enumerate(image_ids)}
    column_of = {class_id: column for column, class_id in enumerate(training_set.class_ids)}

    labels = {
        image: column_of[label]
        for image, label in answers.labels.items()
        if image in row_of and label in column_of
    }
    # A pair of labelled images would count those labels a second time.
    pairs = [
        (row_of[first], row_of[second], same, 0)
        for first, second, same in answers.pairs
        if first in row_of and second in row_of and not (first in labels and second in labels)
    ]
    validation = Evidence(
        [Pairs.of(pairs), OneOf.of((row_of[image], [label], 0) for image, label in labels.items())]
    )
    rng = np.random.default_rng(project.seed)
    if hold_out or project.of_individuals:  # Their sample has few pairs of validation images.
        held, copied = hold_out_answers(training_set.evidence, len(image_ids), rng)
        validation = Evidence([*validation.answers, *held])
        image_ids += [image_ids[row] for row in copied]
    hints = name_hints(present, training_set.class_ids, np.array(image_ids, np.int64))
    evidence = replace(training_set.evidence, hints=hints)
    quick_round = partial(_quick_round, project, len(column_of))
    trial = Trial(
        features.of(image_ids),
        evidence,
        validation,
        quick_round,
        rng,
        most_images,
        project.of_individuals,
    )
    return PreparedTrial(trial, [image_ids[row] for row in trial.rows], training_set.class_ids)


def _quick_round(
    project: Project, class_count: int, features: np.ndarray, evidence: Evidence
) -> Fit:
    rng = np.random.default_rng(project.seed)
    return fit(
        features,
        evidence,
        class_count,
        rng=rng,
        head=project.head,
        new_classes=project.allow_new_classes,
    )


def hold_out_answers(
    evidence: Evidence, row_count: int, rng: np.random.Generator
) -> tuple[list[Answers], np.ndarray]:
    """The labels and pairs about a share of the answered images, and the rows to copy.

    A trial trains on no row that a judging answer is about. So a pair's other image, often the
    example that a whole class hangs on, is judged by a copy of its row, from `row_count` on.
    """
    parts = [part for part in evidence.answers if isinstance(part, Pairs | OneOf) and len(part)]
    if not parts:
        return [], np.zeros(0, np.int64)
    mentions = np.concatenate([part.images.ravel() for part in parts])
    answered, counts = np.unique(mentions, return_counts=True)
    labels = evidence.labels()
    first_examples = labels[np.unique(labels[:, 1], return_index=True)[1], 0]
    # An image that many answers are about would take too many of them out of the training.
    spare = (counts <= 2 * np.median(counts)) & ~np.isin(answered, first_examples)
    chosen = rng.permutation(answered[spare])[: round(SHARE * len(answered))]

    held = [part.take(np.isin(part.images, chosen).sum(axis=1) > 0) for part in parts]
    copied = np.setdiff1d(Evidence(held).mentioned(), chosen)
    position = np.arange(row_count)
    position[copied] = row_count + np.arange(len(copied))
    # As from one source, so that a question that several people answered counts once.
    return [
        replace(part, images=position[part.images], source=np.zeros_like(part.source))
        for part in held
    ], copied
