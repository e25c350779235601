"""Choosing the next questions, by what each is expected to teach for the time that it takes."""

from training.planning.planner import plan
from training.planning.request import GRID_SIZE, USUAL_SECONDS, Asked, Plan, Question, Rules

__all__ = ["GRID_SIZE", "USUAL_SECONDS", "Asked", "Plan", "Question", "Rules", "plan"]
