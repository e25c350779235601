"""Which images are still worth asking about, and which questions are spent."""

import numpy as np

from training.constants import SURE
from training.evidence import OneOf
from training.learning import Fit
from training.planning.request import Asked, Rules

MOST_TRIES = 3  # comparisons of one image with one class


class History:
    """The questions asked so far, and those added to the plan being made."""

    def __init__(self, fit: Fit, rules: Rules, asked: Asked) -> None:
        self._count = count = len(fit.pool)
        self._subjects = np.full(count, -1) if rules.subjects is None else rules.subjects
        unanswered = np.array(asked.pairs, dtype=np.int64).reshape(-1, 2)
        self.pairs = np.concatenate([fit.evidence.pairs().images, unanswered])
        self._spent = set((self.pairs.min(axis=1) * count + self.pairs.max(axis=1)).tolist())
        unnamed = np.asarray(asked.labels, dtype=np.int64)
        self.times_unanswered = np.bincount(
            np.concatenate([unanswered.ravel(), unnamed]), minlength=count
        )
        self.named = np.isin(np.arange(count), unnamed)
        for answers in fit.evidence.answers:
            if isinstance(answers, OneOf):
                self.named[answers.images[:, 0]] = True
        self.usable = fit.unusable < 0.5
        self.best = fit.chances.best
        # The class that the answers place each image in, or -1.
        self.placed = np.where((fit.group == self.best) & fit.known[self.best], self.best, -1)
        self._place_by_names(fit)
        self.open = self.usable & ~((self.placed >= 0) & (fit.confidence >= SURE))
        if rules.labels_only:  # Nothing more can be asked about an image that has been named.
            self.open &= ~self.named
        self.free = ~np.isin(np.arange(count), np.asarray(asked.busy, dtype=np.int64))

    def _place_by_names(self, fit: Fit) -> None:
        """A class with no example is stood for by its surest image, and by matched ones."""
        if not fit.name_doubt.any():
            return
        guessed = np.isin(self.best, np.flatnonzero(fit.name_doubt))
        members = np.flatnonzero(guessed & self.usable)
        matched = members[fit.group[members] >= 0]
        members = members[~np.isin(self.best[members], self.best[matched])]
        merit = fit.confidence[members] * (2 + fit.pool.typicality[members])
        members = members[np.argsort(-merit, kind="stable")]
        surest = members[np.unique(self.best[members], return_index=True)[1]]
        self.placed[matched], self.placed[surest] = self.best[matched], self.best[surest]

    def tries(self, rows: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """[R, W] how often each of `rows` was set beside a member of its `classes` [R, W]."""
        place = np.full(self._count, -1)
        place[rows] = np.arange(len(rows))
        image, other = np.concatenate([self.pairs, self.pairs[:, ::-1]]).T
        counts = (place[image] >= 0) & (self.placed[other] >= 0)
        at, tries = place[image[counts]], np.zeros(classes.shape, dtype=np.int32)
        np.add.at(tries, at, classes[at] == self.placed[other[counts], None])
        return tries

    def tries_of(self, image: int, classes: int) -> np.ndarray:
        """[K] `tries` for one image."""
        others = self.placed[self.pairs[:, ::-1][self.pairs == image]]
        return np.bincount(others[others >= 0], minlength=classes)

    def is_new(self, first: int, second: int) -> bool:
        """Whether these are two images that have not been shown together."""
        return first != second and self._key(first, second) not in self._spent

    def one_subject(self, first: int, second: int) -> bool:
        """Whether both images are of one subject, whose likeness says little about classes."""
        return bool(self._subjects[first] == self._subjects[second] >= 0)

    def spend(self, first: int, second: int) -> None:
        """Record a planned comparison."""
        self._spent.add(self._key(first, second))

    def _key(self, first: int, second: int) -> int:
        return int(min(first, second)) * self._count + int(max(first, second))
