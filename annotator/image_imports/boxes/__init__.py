"""Boxes that a detector or another tool has drawn. Each becomes an image."""
