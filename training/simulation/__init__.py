"""The product's learner and planner, run against a simulated annotator."""

from training.simulation.annotator import SimulatedAnnotator
from training.simulation.run import simulate
from training.simulation.scenario import STRATEGIES, Dataset, Point, Scenario

__all__ = ["STRATEGIES", "Dataset", "Point", "Scenario", "SimulatedAnnotator", "simulate"]
