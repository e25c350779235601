"""Asking people: choosing and leasing each question, and taking its answer."""
