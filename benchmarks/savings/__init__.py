"""How much annotator time the planner saves, with a simulated annotator."""
