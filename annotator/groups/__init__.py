"""The rows behind groups that need no names. `knowledge/grouping.py` says what they mean."""
