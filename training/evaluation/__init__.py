"""Accuracy from a sample of labelled images, with intervals, and where it is heading."""
