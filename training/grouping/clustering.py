"""From points and answers to groups.

Images that nobody was asked about first gather round those that somebody was, in pieces. Answers
then join the pieces, and appearance joins what no answer keeps apart.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from training.grouping.constants import (
    FIRST_VETO,
    LEAST_TO_JOIN,
    NEIGHBOURS,
    SMOOTHED_OVER,
    SMOOTHING,
)
from training.grouping.joining import NO_MARK, Clusters
from training.grouping.likeness import Likeness
from training.grouping.parts import Links, Parts, dots, renumbered
from training.learning.arrays import unit
from training.learning.index import nearest_others

NEAREST_GROUPS = 5
# As the answers grow beyond this, appearance may count for more against one of them.
ANSWERS_TO_VETO = 100
# Towards showing a group by an image that an answer has placed in it, as a share of the scale.
FAVOUR = 0.1


@dataclass(frozen=True, eq=False)
class Clustering:
    points: np.ndarray  # [N, P], smoothed
    links: Links  # the answers, then the other ties
    names: np.ndarray  # [N]
    likeness: Likeness
    clusters: Clusters
    piece: np.ndarray  # [N]

    @cached_property
    def of(self) -> np.ndarray:
        """[N] each image's group, numbered from 0."""
        return renumbered(self.clusters.of)

    @cached_property
    def confirmed(self) -> np.ndarray:
        """[N] whether an image is tied to another of its group."""
        first, second, support = self.links
        ends = self.links.take((support > 0) & (self.of[first] == self.of[second])).ends()
        return np.bincount(ends, minlength=len(self.of)) > 0

    @cached_property
    def groups(self) -> Parts:
        return Parts.of(self.points, self.of)

    @cached_property
    def typicality(self) -> np.ndarray:
        """[N] how well each image stands for its group."""
        central = dots(self.points, self.groups.means[self.of])
        return central + FAVOUR * self.likeness.scale * self.confirmed

    def clues(self, answers: Links) -> np.ndarray:
        """[M, 6] for each answer, of its first image's piece and the rest of the other's group."""
        own, theirs = self.of[answers.first], self.of[answers.second]
        piece = Parts.of(self.points, self.piece).take(self.piece[answers.first])
        home = self.groups.take(own)
        at_home = piece.similarity(home.without(piece))
        at_home[(own == theirs) | (home.sizes == piece.sizes)] = -1
        rival = np.maximum(piece.nearest(self.groups, 1, own, theirs)[1][:, 0], at_home)
        other = self.groups.take(theirs).without(piece, own == theirs)
        return self.likeness.clues(piece, other, rival)

    def chance_wrong(self, answers: Links, clues: np.ndarray) -> np.ndarray:
        """[M] over a half exactly where the groups go against the answer."""
        followed = (self.of[answers.first] == self.of[answers.second]) == (answers.support > 0)
        odds = clues @ self.likeness.rival_weights * np.sign(answers.support)
        wrong = expit(-odds - np.abs(answers.support))
        return np.where(followed, wrong.clip(max=0.2), wrong.clip(0.8))


def cluster(points: np.ndarray, links: Links, names: np.ndarray, likeness: Likeness) -> Clustering:
    """Unit `points` [N, P], with `names` [N] that keep images apart."""
    rows = np.arange(len(points))
    nearest = nearest_others(points, NEIGHBOURS)[0]
    closest = np.where(nearest < 0, rows[:, None], nearest)[:, :SMOOTHED_OVER]
    points = unit(points + SMOOTHING * points[closest].mean(axis=1))
    likeness = likeness.at_scale(dots(points, points[closest[:, 0]]))
    veto = FIRST_VETO + np.log1p(len(links.first) / ANSWERS_TO_VETO)

    def merit(one: Parts, other: Parts, support: np.ndarray) -> np.ndarray:
        alike, backed = one.similarity(other), support > 0
        likely = likeness.log_odds(one, other).clip(-veto, veto) + support > 0
        likely &= backed | (alike > LEAST_TO_JOIN * likeness.scale)
        return likely * (2 + alike + 2 * backed)

    clusters, seeds = Clusters(points), np.where(names < 0, NO_MARK, rows)
    seeds[links.ends()] = links.ends()
    clusters.join(Links.to_nearest(rows, nearest), merit, seeds)
    piece = renumbered(clusters.of)
    clusters.join(links, lambda one, other, said: merit(one, other, said) * (said > 0), names)
    for _ in range(2):  # A burst of copies has no neighbour outside itself, but its mean has.
        roots = np.unique(clusters.of)
        parts = clusters.parts.take(roots)
        near = parts.nearest(parts, NEAREST_GROUPS, np.arange(len(roots)))[0]
        around = Links.to_nearest(roots, np.where(near < 0, -1, roots[near]))
        clusters.join(Links.joined(links, around), merit, names)
    return Clustering(points, links, names, likeness, clusters, piece)
