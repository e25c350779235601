"""Background work: job rows, Celery and recovery."""
