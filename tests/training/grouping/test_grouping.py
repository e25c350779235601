from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.blobs import rng, same_partition
from training.evidence import Pairs
from training.grouping import regions, regrouping
from training.grouping.joining import NO_MARK, Clusters
from training.grouping.numbering import carry_numbers
from training.grouping.parts import Links
from training.grouping.questions import choose_pairs
from training.grouping.regrouping import regroup
from training.grouping.result import Grouping
from training.grouping.said import Said
from training.grouping.sample import Sample, draw_pair, estimate, features_are_weak
from training.grouping.space import Space
from training.learning.arrays import unit


def individuals(sizes, spread=1.0):
    draw, truth = rng(), np.repeat(np.arange(len(sizes)), sizes)
    features = draw.normal(size=(len(sizes), 32))[truth]
    return (features + spread * draw.normal(size=features.shape)).astype(np.float32), truth


def work(features, truth, most, error_rate=0.0):
    """The rounds, until nothing is left to ask or `most` answers are in."""
    space, answers, draw = Space.learn(features), [], rng(1)
    grouping, reduced = Grouping.start(space, len(truth)), space.reduce(features)
    while True:
        outcome = regroup(grouping, reduced, Said.of(Pairs.of(answers), len(truth)))
        grouping = outcome.grouping
        yield grouping.placing.group, answers
        pairs = choose_pairs(outcome.doubts, grouping.placing.group, 40)
        if not (pairs or outcome.unseen) or len(answers) >= most:
            return
        for one, other in pairs:
            answers.append(
                (one, other, (truth[one] == truth[other]) ^ (draw.random() < error_rate), 0)
            )


def test_joining_many_at_once_is_average_linkage():
    from scipy.cluster.hierarchy import fcluster, linkage

    points, rows = unit(individuals([6] * 8)[0]), np.arange(48)
    clusters = Clusters(points)
    everyone = Links.to_nearest(rows, np.tile(rows, (48, 1)))
    clusters.join(everyone, lambda a, b, _: a.similarity(b) - 0.3, np.full(48, NO_MARK))
    reference = fcluster(linkage(points, "average", "cosine"), 0.7, "distance")
    assert same_partition(clusters.of, reference) and 5 < len(set(reference)) < 30


@pytest.mark.parametrize(("error_rate", "least"), [(0, 0.97), (0.05, 0.9)])
def test_answers_sort_out_a_long_tail_of_individuals(error_rate, least):
    features, truth = individuals([40, 30, 20] + [8] * 10 + [2] * 20 + [1] * 50)
    (first, _), *_, (last, answers) = work(features, truth, 400, error_rate)
    assert adjusted_rand_score(truth, first) < least < adjusted_rand_score(truth, last)
    assert len({frozenset(answer[:2]) for answer in answers}) == len(answers)


@pytest.fixture
def looked_at(monkeypatch):
    """The size of each region, where a few hundred images make a large project."""
    monkeypatch.setattr(regrouping, "WHOLE", 100)
    for name, value in {"REGION": 150, "CELL": 120, "MOST_MEMBERS": 30}.items():
        monkeypatch.setattr(regions, name, value)
    looked_at, cluster = [], regrouping.cluster
    monkeypatch.setattr(
        regrouping,
        "cluster",
        lambda points, *rest: looked_at.append(len(points)) or cluster(points, *rest),
    )
    return looked_at


def test_a_large_project_is_grouped_by_regions(looked_at):
    features, truth = individuals([150] + [10] * 45, spread=0.7)
    (first, _), *_, (last, _) = work(features, truth, 400)
    assert first.min() > 0
    assert adjusted_rand_score(truth, first) < 0.95 < adjusted_rand_score(truth, last)
    assert max(looked_at) < len(truth) / 2


def test_a_region_seeks_neighbours_only_until_it_is_full(looked_at, monkeypatch):
    features, truth = individuals([10] * 100, spread=0.6)
    space, said = Space.learn(features), Said.of(Pairs.of([]), 1000)
    grouping, reduced = Grouping.start(space, 1000), space.reduce(features)
    grouping.placing.group[:] = 3 * truth + 1
    news = np.zeros(1000, bool)
    rows, central = regions.next_region(grouping, reduced, said, news)

    sought, nearest = [], regions.Parts.nearest
    monkeypatch.setattr(regions, "SOUGHT_AT_ONCE", 2)
    monkeypatch.setattr(
        regions.Parts,
        "nearest",
        lambda parts, *rest: sought.append(len(parts.sizes)) or nearest(parts, *rest),
    )
    again = regions.next_region(grouping, reduced, said, news)
    assert again[0].tolist() == rows.tolist() and again[1].tolist() == central.tolist()
    assert 2 < sum(sought) <= len(set(truth[central])) + 1 < 20


def test_a_first_round_looks_only_where_answers_go_against_appearance(looked_at):
    features, _ = individuals([10] * 100, spread=0.2)
    answers = [(row, row + 1, True, 0) for row in range(0, 1000, 10)] + [(5, 995, True, 0)] * 3
    space, names = Space.learn(features), np.full(1000, -1)
    names[[500, 509]] = 1, 2
    said = replace(Said.of(Pairs.of(answers), 1000), names=names)
    group = regroup(
        Grouping.start(space, 1000), space.reduce(features), said
    ).grouping.placing.group
    assert group[5] == group[995] and group[500] != group[509] and len(looked_at) <= 5


def test_regions_full_of_same_answers_do_not_swallow_their_neighbours(looked_at):
    features, truth = individuals([10] * 150, spread=0.6)
    answers = [(row, row + 1, True, 0) for row in range(0, 1500, 5)]
    answers += [(row, row + 750, True, 0) for row in range(3, 750, 50)]
    space, said = Space.learn(features), Said.of(Pairs.of(answers), 1500)
    outcome = regroup(Grouping.start(space, 1500), space.reduce(features), said)
    assert adjusted_rand_score(truth, outcome.grouping.placing.group) > 0.8


@pytest.mark.parametrize("features", [np.ones((2, 4)), np.ones((30, 4)), np.eye(3)])
def test_a_few_images_or_identical_ones_get_groups(features):
    *_, (last, _) = work(features.astype(np.float32), np.zeros(len(features)), 80)
    assert set(last) == {last[0]}


def test_an_image_that_people_cannot_judge_is_left_alone():
    features, _ = individuals([10] * 10)
    space = Space.learn(features)
    start, said = Grouping.start(space, 100), Said.of(Pairs.of([]), 100)
    doubts = regroup(start, space.reduce(features), said).doubts
    mover = doubts.mover[doubts.worth.argmax()]
    passed = replace(
        said, passed=np.array([[mover, (mover + 1) % 100], [mover, (mover + 2) % 100]])
    )
    assert mover not in regroup(start, space.reduce(features), passed).doubts.mover


def test_numbers_follow_most_of_their_images_and_come_back():
    def numbers(found, before, former=(0,) * 6, taken=()):
        arrays = map(np.array, (found, before, former))
        return carry_numbers(*arrays, np.array(taken, int), 10)[found].tolist()

    assert numbers([1, 1, 1, 1, 0, 0], [0] * 6) == [10, 10, 10, 10, 11, 11]
    assert numbers([0] * 6, [7, 7, 7, 7, 3, 3]) == [7] * 6
    assert numbers([0, 0, 1, 1, 1, 1], [7] * 6) == [10, 10, 7, 7, 7, 7]
    assert numbers([0, 0, 1, 1, 1, 1], [7] * 6, [3, 3, 0, 0, 0, 0]) == [3, 3, 7, 7, 7, 7]
    assert numbers([0, 0, 1, 1, 1, 1], [7] * 6, [3, 3, 0, 0, 0, 0], [3])[0] == 10


def sample_of(points, truth, group, count):
    draw = rng(2)
    first = draw.integers(len(truth), size=count)
    second, weight = map(
        np.array, zip(*(draw_pair(i, points, group, draw) for i in first), strict=True)
    )
    cosine = (points[first] * points[second]).sum(axis=1)
    return Sample(first, second, weight, truth[first] == truth[second], cosine)


def test_a_sample_measures_the_groups_it_was_drawn_from_and_later_ones():
    features, truth = individuals([10] * 40, spread=0.5)
    halved, paired = np.arange(400) // 5, truth - truth % 2
    sample = sample_of(unit(features), truth, halved, 1500)
    found = estimate(sample, halved)
    assert found.precision.value == 1 and found.recall.low < 4 / 9 < found.recall.high
    assert found.individuals.low < 40 < found.individuals.high < 46
    assert estimate(sample, truth).recall.value == 1
    merged = estimate(sample_of(unit(features), truth, paired, 500), paired)
    assert merged.precision.low < 9 / 19 < merged.precision.high
    strayed = np.where(np.arange(400) % 10, truth, 100 + truth)
    counted = estimate(sample_of(unit(features), truth, strayed, 500), strayed).individuals
    assert counted.low < 45 and counted.value < 65
    assert estimate(Sample(*(column[:19] for column in sample)), halved) is None


@pytest.mark.parametrize(("spread", "weak"), [(0.7, False), (2.5, True)])
def test_weak_features_are_noticed(spread, weak):
    features, truth = individuals([10] * 40, spread)
    ((group, _),) = work(features, truth, 0)
    assert features_are_weak(sample_of(unit(features), truth, group, 60)) is weak
