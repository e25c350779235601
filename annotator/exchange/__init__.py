"""Answers in, datasets out."""
