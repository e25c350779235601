"""Pairs as arrays: sampling, splitting, and what they give away. No Django."""
