"""Storing and serving images."""
