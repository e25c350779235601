"""Answers that cannot all be right, and settling them."""
