"""What appearance says of the class of any chosen images, at a cost that follows their number.

The views are those of `appearance.py`, but answers spread two steps over the graph and no further,
so that an image's own can be taken out exactly.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from training.constants import DECAY, RIDGE, STAND_IN_WEIGHT, USUAL_ERROR, USUAL_WEIGHTS
from training.learning.appearance import SMOOTHING
from training.learning.arrays import gram, highest, in_chunks, scaled_rows, softmax
from training.learning.calibration import calibrate
from training.learning.chances import WIDTH, Chances
from training.learning.inference import chance_novel, first_example_floor
from training.learning.names import EVENING_STEPS, evened_further
from training.learning.pool import Pool
from training.learning.sparse_beliefs import SparseGraph
from training.learning.sparse_names import NameView

CALIBRATION_CELLS = 500_000
TYPICAL_ROWS = 200


@dataclass(eq=False)
class Appearance:
    """Taught by weighted soft `targets` [N, K]. Inside, the columns are the known classes."""

    pool: Pool
    targets: sparse.csr_array
    known: np.ndarray
    examples: np.ndarray
    """[K] how many images the answers give each class."""
    frequency: np.ndarray | None
    named: NameView | None
    weights: np.ndarray = field(default_factory=lambda: np.array(USUAL_WEIGHTS, np.float32))
    """Of the linear view, the neighbour view, the frequency and the names."""
    evening: np.ndarray | None = None
    """[K] a bias towards equal classes."""

    def __post_init__(self) -> None:
        points, self._columns = self.pool.points, np.flatnonzero(self.known).astype(np.int32)
        self._targets = targets = self.targets[:, self._columns]
        self._mass = targets.sum(axis=1)
        taught = np.flatnonzero(self._mass)
        ridge = RIDGE * np.eye(points.shape[1], dtype=np.float32)
        self._inverse = np.linalg.inv(gram(points, taught, self._mass[taught]) + ridge)
        self._linear = self._inverse @ (targets.T @ points).T
        self._sent = targets.copy()
        self._sent.data /= np.maximum(targets.sum(axis=0), 1)[targets.indices]
        self._reach = self._sent + DECAY * (self.pool.graph[taught].T @ self._sent[taught]).tocsr()
        self._faint = 1e-3 * self._reach.sum() / len(self.pool) + 1e-20

    def calibrate(self, graph: SparseGraph, rng: np.random.Generator) -> None:
        """Weigh the views by how well they foretell a sample of the answers."""
        places = rng.permutation(len(graph.rows))[: max(CALIBRATION_CELLS // len(self.known), 300)]
        rows, likelihood = graph.rows[places], softmax(graph.log_likelihood(places))
        floor = likelihood @ np.where(self.known, first_example_floor(self.examples), 0.02) + 1e-6
        linear = self._linear_view(rows)
        every = (linear, self._near_view(rows).toarray(), self.frequency, self._named_view(rows))
        used = [view is not None for view in every]
        views = np.stack([np.broadcast_to(v, linear.shape) for v in every if v is not None])
        self.weights = np.array(USUAL_WEIGHTS, np.float32)
        self.weights[used] = calibrate(views, likelihood[:, self.known], floor, self.weights[used])

    def even(self, rows: np.ndarray) -> None:
        """As `names.evened` does, from the likeliest classes of a sample of `rows`."""
        if self.named is None or self.frequency is not None:
            return
        count, classes, scores = len(self._columns), [], []
        for part in in_chunks(rows, count):
            classes.append(best := highest(logits := self._logits(part), WIDTH))
            scores.append(np.take_along_axis(logits, best, axis=1))
        listed, logits, bias = np.vstack(classes), np.vstack(scores), np.zeros(count, np.float32)
        for _ in range(EVENING_STEPS):
            mass = np.bincount(listed.ravel(), softmax(logits + bias[listed]).ravel(), count)
            bias = evened_further(bias, (mass + 1e-3) / len(rows))
        self.evening = np.zeros(len(self.known), dtype=np.float32)
        self.evening[self.known] = bias

    def prior(self, rows: np.ndarray, labelled: np.ndarray, denied: sparse.csr_array) -> Chances:
        """For `rows`, given which images are `labelled` [N], and the classes `denied` [N, K].

        A class that the answers deny makes room in the list for the next likeliest.
        """
        count, known = len(self.known), self.known
        found = Chances.blank(len(rows), known)
        floor, denied = first_example_floor(self.examples)[known], denied[:, self._columns]
        typical = np.arange(0, len(self.pool), len(self.pool) // TYPICAL_ROWS + 1)
        usual_best = np.median(self._logits(typical).max(axis=1))
        seen = self.examples[known] + STAND_IN_WEIGHT * (self.named is not None)
        for part in in_chunks(np.arange(len(rows)), np.clip(known.sum(), 100, 3000)):
            logits, novelty = self._logits(rows[part]), np.zeros(len(part), dtype=np.float32)
            best = logits.max(axis=1)
            if not known.all():
                novelty = chance_novel(best - usual_best, seen, self.examples[~known].sum())
            logits -= best[:, None]
            chances = np.exp(np.maximum(logits, -30, out=logits), out=logits)
            chances *= ((1 - novelty) / np.einsum("ij->i", chances))[:, None]
            chances += np.float32(1e-3 / count)
            chances[labelled[rows[part]]] += floor
            struck = denied[rows[part]].nonzero()
            undenied = chances[struck]
            chances[struck] *= USUAL_ERROR
            classes = highest(chances, WIDTH)
            tail = np.einsum("ij->i", chances) - np.take_along_axis(chances, classes, 1).sum(axis=1)
            chances[struck] = undenied  # The answers themselves will count against those listed.
            listed = np.take_along_axis(chances, classes, axis=1)
            total = listed.sum(axis=1) + tail.clip(0) + novelty
            found.classes[part], found.listed[part] = (
                self._columns[classes],
                listed / total[:, None],
            )
            found.novelty[part] = novelty / total
        return found

    def _logits(self, rows: np.ndarray) -> np.ndarray:
        logits, near = self._linear_view(rows, self.weights[0]), self._near_view(rows).tocoo()
        logits[near.coords] += self.weights[1] * near.data
        for weight, view in zip(
            self.weights[2:], (self.frequency, self._named_view(rows)), strict=True
        ):
            if view is not None:
                logits += weight * view
        return logits if self.evening is None else logits + self.evening[self.known]

    def _linear_view(self, rows: np.ndarray, weight: float = 1) -> np.ndarray:
        points, taught = self.pool.points[rows], np.flatnonzero(self._mass[rows])
        leverage = np.zeros(len(rows), dtype=np.float32)
        leverage[taught] = np.einsum("ij,ij->i", points[taught] @ self._inverse, points[taught])
        factor = weight / (1 - leverage * self._mass[rows])
        scores, own = (points * factor[:, None]) @ self._linear, self._targets[rows].tocoo()
        scores[own.coords] -= (factor * leverage)[own.row] * own.data
        return scores

    def _near_view(self, rows: np.ndarray) -> sparse.csr_array:
        """The log shares of what reaches each image, over that of a class of which nothing does."""
        links = self.pool.graph[rows]
        echo = scaled_rows(self._sent[rows], DECAY * links.multiply(links).sum(axis=1))
        reach, classes = links @ self._reach - echo, len(self._columns)
        reach.data = reach.data.clip(0)
        nothing = (self._faint + SMOOTHING * (reach.sum(axis=1) + self._faint)) / classes
        return scaled_rows(reach, 1 / nothing).log1p()

    def _named_view(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.named is None else self.named.at(rows)[:, self.known]
