"""Trying the product with no annotator: the demo project, and simulated answers."""
