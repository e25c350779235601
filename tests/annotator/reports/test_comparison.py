from datetime import timedelta

import numpy as np
import pytest
from django.db.models import F

from annotator.images.models import ImageRole
from annotator.projects.access import Access
from annotator.questions.decisions import merge_classes
from annotator.questions.models import Reason
from annotator.reports.comparison import ASSUMED_LABEL_SECONDS
from annotator.reports.job_kinds import LABELS_ALONE, RESCORING
from annotator.rounds.candidates import train_candidate
from annotator.rounds.features import active_body, add_features
from annotator.rounds.publishing import publish
from tests.annotator.reports.scenes import (
    add_version,
    change,
    class_ids,
    guesses_with,
    spend,
    store_curves,
    with_truth,
)
from tests.factories import give_label, run_jobs
from training.planning import USUAL_SECONDS

API = "/api/v1/projects/fruit/"


@pytest.fixture
def get(as_user, owner, project):
    client = as_user(owner)
    return lambda route: client.get(API + route).json()


def embed(project, images):
    """Features that tell the classes apart."""
    rng = np.random.default_rng(len(images))
    columns = [sorted(class_ids(project).values()).index(image.true_class_id) for image in images]
    matrix = rng.normal(0, 0.15, (len(images), 8)) + np.eye(8)[columns]
    add_features(active_body(project), [image.pk for image in images], matrix.astype(np.float32))
    return images


def comparisons(project):
    return project.jobs.filter(kind=LABELS_ALONE.name)


@pytest.fixture
def paired(project, owner):
    """80% from 400 seconds of pairs, beside audit labels of 4 seconds each."""
    images = with_truth(project, apple=30, lime=30, plum=30)
    spend(owner, project, 200)
    spend(owner, project, 10, "label", reason=Reason.AUDIT, seconds=4)
    add_version(project, guesses_with(images, wrong=18))
    return images


def test_the_assumed_label_time_is_the_simulators():
    assert USUAL_SECONDS["label"] == ASSUMED_LABEL_SECONDS


def test_labels_are_bought_at_the_projects_own_prices(project, paired, get):
    store_curves(project, [0.5, 0.7, 0.9])
    change(project, pair_price=0.01, label_price=0.2)

    def rival(axis):
        return get(f"curve/?axis={axis}")["points"][0]["random_labels"]

    assert rival("seconds") == pytest.approx(0.7)
    assert rival("cost") == pytest.approx(0.5)
    assert rival("answer_count") == pytest.approx(0.7 + 0.2 * np.log10(2))


def test_the_line_stops_where_the_labels_do(project, paired, get):
    store_curves(project, [0.5, 0.7, 0.9], label_counts=[4, 8, 72])
    assert get("curve/")["points"][0]["random_labels"] is None


def test_free_labels_count_for_both_sides(project, paired, get):
    store_curves(project, [0.5, 0.7, 0.9], free_labels=900)
    assert get("curve/")["points"][0]["random_labels"] == pytest.approx(0.9)


def test_pairs_are_called_the_worse_buy_only_when_they_are(project, paired, get):
    for rival in (0.6, 0.82):
        store_curves(project, [0.5, rival, 0.99])
        assert not get("report/")["advice"]
    store_curves(project, [0.5, 0.95, 0.99])
    (advice,) = get("report/")["advice"]
    assert advice["text"] == (
        "Pairs look like the worse buy: for the same 7 minutes, random labels would have reached "
        "about 95%, against 80% here. Ask for more full labels."
    )


def test_a_merge_withdraws_the_comparison(project, owner, paired, get):
    store_curves(project, [0.5, 0.7, 0.9])
    merge_classes(Access(project, owner, "owner"), *project.classes.all()[:2])
    assert get("curve/")["points"][0]["random_labels"] is None


def test_with_ground_truth_a_worker_simulates_both_kinds_of_label_seldom(project, owner, get):
    audit = embed(project, with_truth(project, apple=8, lime=8, plum=8))
    embed(project, with_truth(project, ImageRole.POOL, apple=20, lime=20, plum=20))
    spend(owner, project, 22)
    add_version(project, guesses_with(audit, wrong=6))
    get("curve/")
    assert not comparisons(project)
    get("report/")
    run_jobs(LABELS_ALONE)
    point = get("curve/")["points"][0]
    assert min(point["random_labels"], point["active_labels"]) > 0.7

    for answers, expected in ((5, 1), (100, 2)):
        comparisons(project).update(
            started_at=F("started_at") - timedelta(hours=1),
            finished_at=F("finished_at") - timedelta(hours=1),
        )
        spend(owner, project, answers)
        add_version(project, guesses_with(audit, wrong=3))
        get("report/"), get("report/")
        assert comparisons(project).count() == expected


def test_without_ground_truth_the_audit_labels_are_cross_validated(project, owner, get):
    audit = embed(project, with_truth(project, apple=7, lime=7, plum=6))
    for answers in (22, 500):
        spend(owner, project, answers)
        add_version(project, guesses_with(audit, wrong=6))
    get("report/")
    run_jobs(LABELS_ALONE)
    early, late = get("curve/")["points"]
    assert early["random_labels"] > 0.7
    assert (early["active_labels"], late["random_labels"]) == (None, None)
    assert comparisons(project).get().result["label_counts"][-1] == 16


def test_earlier_versions_are_run_on_audit_images_that_came_later(project, owner, get):
    pool = embed(project, with_truth(project, ImageRole.POOL, apple=4, lime=4, plum=4))
    for image in pool[:8]:
        give_label(owner, image, image.true_class.name)
    embed(project, with_truth(project, apple=3))
    publish(train_candidate(project, active_body(project)))
    for image in pool[8:]:
        give_label(owner, image, "plum")
    embed(project, with_truth(project, lime=3, plum=4))
    publish(train_candidate(project, active_body(project)))

    def scores():
        return [(point["audit_count"], point["accuracy"]) for point in get("curve/")["points"]]

    assert scores() == [(3, 1), (10, 1)]
    get("report/")
    run_jobs(RESCORING)
    assert scores() == [(10, pytest.approx(0.6)), (10, 1)]
