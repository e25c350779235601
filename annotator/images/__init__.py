"""Importing, storing and serving images."""
