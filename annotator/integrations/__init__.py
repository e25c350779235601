"""Telling other systems what happens here: webhooks and metrics."""
