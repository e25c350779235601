"""The transaction of a lease or an answer."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import connection, transaction

PATIENCE_SECONDS = 2
_writing = threading.Lock()


@contextmanager
def atomic_in_turn() -> Iterator[None]:
    """Threads queue here, as SQLite has no queue: a waiting writer sleeps up to 0.1 s at a time."""
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with ExitStack() as turn:
        if queues and _writing.acquire(timeout=PATIENCE_SECONDS):
            turn.callback(_writing.release)
        with transaction.atomic():
            if queues:
                # Ahead of the other hooks, as waking a worker may wait for the broker.
                transaction.on_commit(turn.close)
            yield
