"""Erasing images, subjects and projects for good."""
