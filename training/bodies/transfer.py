"""Watching and cancelling a download by the hub's client, which offers only a progress bar."""

import threading
from collections.abc import Callable
from typing import Any

from huggingface_hub import constants
from tqdm import tqdm

REPORT_SECONDS = 0.2
STOP_SECONDS = 2
CHUNK_BYTES = 1 << 18


class _Stopped(BaseException):
    """Not an Exception, so that the client cannot take it for a reason to retry."""


class SilentBar(tqdm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(disable=True)


class Transfer:
    """Runs `fetch(bar_class)` on another thread, so that a stalled server delays no report."""

    def __init__(self, fetch: Callable[[type[tqdm]], None], total: int) -> None:
        self.fetch, self.total = fetch, total
        self.done = 0
        self.stopped = False
        self.error: BaseException | None = None

    def run(self, progress: Callable[[int, int], None]) -> None:
        # The client's Xet downloads cannot be stopped, and its plain ones report every 10 MB.
        constants.HF_HUB_DISABLE_XET = True
        constants.DOWNLOAD_CHUNK_SIZE = CHUNK_BYTES
        progress(0, self.total)
        thread = threading.Thread(target=self._work, daemon=True)
        thread.start()
        try:
            thread.join(REPORT_SECONDS)
            while thread.is_alive():
                progress(min(self.done, self.total), self.total)
                thread.join(REPORT_SECONDS)
        finally:
            self.stopped = True
            thread.join(STOP_SECONDS)  # It deletes its partial file as it stops.
        if self.error:
            raise self.error
        progress(self.total, self.total)

    def _work(self) -> None:
        transfer = self

        class Bar(SilentBar):
            def update(self, n: float | None = 1) -> None:
                if transfer.stopped:
                    raise _Stopped
                transfer.done += int(n or 0)

        try:
            self.fetch(Bar)
        except BaseException as error:
            self.error = error
