"""Keeping a child process from outliving its parent."""

import os
import threading
import time
from contextlib import suppress

import psutil

POLL_SECONDS = 0.5


def end_with(parent_id: int) -> None:
    """End this process and its children once that one has gone, however it went.

    Waiting for stdin to close would be simpler, but on Windows that hangs the import of SciPy.
    """

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        kill_children(os.getpid())
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def kill_children(process_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process_id).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                child.kill()
