"""Made-up features in clumps, and short ways to learn from them. Image i has class i % classes."""

import numpy as np

from training.evidence import Evidence, OneOf, Pairs
from training.learning import Pool, fit
from training.planning import Rules
from training.simulation import SimulatedAnnotator
from training.simulation.project import SimulatedProject


def rng(seed=0):
    return np.random.default_rng(seed)


def blobs(count, classes, spread=0.3):
    draw, truth = rng(), np.arange(count) % classes
    features = 2 * np.eye(classes, 12)[truth] + spread * draw.normal(size=(count, 12))
    return features.astype(np.float32), truth


def true_labels(truth, rows, source=0):
    return [(row, [int(truth[row])], source) for row in rows]


def learn(features, class_count, labels=(), pairs=(), sources=(), unusable=(), **options):
    evidence = Evidence((Pairs.of(pairs), OneOf.of(labels)), unusable, sources)
    return fit(features, evidence, class_count, rng=rng(), **options)


def simulated_project(features, truth, listed, rules=None, error_rate=0.0):
    annotator = SimulatedAnnotator(truth, int(truth.max()) + 1, rng(1), error_rate)
    pool = Pool.build(features, rng())
    return SimulatedProject(pool, listed, rules or Rules(), [annotator], rng(2))


def same_partition(first, second):
    return np.array_equal(first[:, None] == first, second[:, None] == second)
