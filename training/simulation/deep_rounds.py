"""Deep rounds inside a simulation."""

from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from training.bodies.backbone import Backbone
from training.deep.round import deep_round
from training.deep.trial import NotEnoughAnswers
from training.embedding import embed
from training.evidence import Evidence, OneOf
from training.learning import Pool
from training.simulation.project import SimulatedProject

VALIDATION_SHARE = 0.05  # of the annotator's time
MOST_VALIDATION = 100


@dataclass(eq=False)
class DeepRounds:
    """Retrains the backbone on a project's answers. `train_x` and `test_x` follow the winner."""

    backbone: Backbone
    train_pixels: np.ndarray
    test_pixels: np.ndarray
    train_x: np.ndarray
    test_x: np.ndarray
    seconds: float
    flips: bool
    _validation: dict[int, int] = field(default_factory=dict)

    def buy_validation(self, project: SimulatedProject, budget: float) -> None:
        """Pay for labels of random images, by which a new backbone is judged."""
        price = project.rules.price("label")
        wanted = min(
            int(VALIDATION_SHARE * budget / price), MOST_VALIDATION, len(self.train_x) // 5
        )
        free = [row for row, _, _ in project.labels] + list(self._validation)
        fresh = project.rng.permutation(np.setdiff1d(np.arange(len(self.train_x)), free))
        for row in fresh[: max(wanted - len(self._validation), 0)].tolist():
            if project.seconds + price <= budget:
                self._validation[row] = project.annotators[0].label(row)
                project.seconds += price

    def retrain(self, project: SimulatedProject) -> None:
        """Run one deep round, and switch the project to its backbone if that wins."""
        labels = OneOf.of((row, [index], 0) for row, index in self._validation.items())
        with suppress(NotEnoughAnswers):
            winner = deep_round(
                self.backbone,
                self.train_pixels,
                self.train_x,
                project.evidence(),
                Evidence([labels]),
                project.class_count,
                project.rng,
                self.seconds,
                self.flips,
            ).backbone
            if winner:
                self.backbone = winner
                self.train_x = embed(winner, self.train_pixels)
                self.test_x = embed(winner, self.test_pixels)
                project.use_pool(Pool.build(self.train_x, project.rng))
