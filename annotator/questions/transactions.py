"""The transaction of a lease or an answer."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

PATIENCE_SECONDS = 2
_writing = threading.Lock()


@contextmanager
def atomic_in_turn() -> Iterator[None]:
    """Threads queue here, as SQLite has no queue: a waiting writer sleeps up to 0.1 s at a time."""
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    held = queues and _writing.acquire(timeout=PATIENCE_SECONDS)
    try:
        with transaction.atomic():
            yield
    finally:
        if held:
            _writing.release()
