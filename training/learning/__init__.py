"""The quick round: a projection, a head and beliefs, from cached features and evidence."""

from training.learning.model import QuickModel
from training.learning.pool import Pool
from training.learning.quick_round import fit
from training.learning.result import Fit, State

__all__ = ["Fit", "Pool", "QuickModel", "State", "fit"]
