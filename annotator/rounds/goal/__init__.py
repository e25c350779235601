"""A round's part in reaching the goal for the labels, and in proving it."""
