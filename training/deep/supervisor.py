"""Running a training task in a subprocess, which stops at once and frees all its memory."""

import json
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

Watcher = Callable[[dict[str, Any]], None]

COMMAND = [sys.executable, "-m", "training.deep.child"]
ATTEMPTS = 3
NICENESS = 10
PATIENCE_SECONDS = 0.5


class TrainingFailed(Exception):
    """The message is for the user."""


def supervise(folder: Path, watch: Watcher) -> None:
    """Run the task in `folder` to its end. If it is killed, it carries on from its checkpoint.

    `watch` gets the latest report about twice a second, and stops the training by raising.
    """
    for _ in range(ATTEMPTS):
        if _run_once(folder, watch):
            return
    raise TrainingFailed(
        f"The training process died {ATTEMPTS} times. The machine may be short of memory."
    )


def lower_priority(pid: int, niceness: int = NICENESS) -> None:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        windows_class = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", None)
        process.nice(windows_class or max(process.nice(), niceness))


def _run_once(folder: Path, watch: Watcher) -> bool:
    # From this package's own root, so that the child imports the same code from any directory.
    root = Path(__file__).resolve().parents[2]
    command = [*COMMAND, os.fspath(folder.resolve()), str(os.getpid())]
    with subprocess.Popen(
        command, cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
    ) as child:
        lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        reader = threading.Thread(target=_pass_on, args=[child.stdout, lines], daemon=True)
        try:
            lower_priority(child.pid)
            reader.start()
            _follow(lines, watch)
            return child.wait() == 0
        finally:
            child.kill()


def _pass_on(output: Iterable[str], lines: "queue.SimpleQueue[str | None]") -> None:
    with suppress(ValueError):  # The pipe is closed under it when the training is stopped.
        for line in output:
            lines.put(line)
    lines.put(None)


def _follow(lines: "queue.SimpleQueue[str | None]", watch: Watcher) -> None:
    latest: dict[str, Any] = {}
    while True:
        with suppress(queue.Empty, json.JSONDecodeError):  # A library may print, too.
            if (line := lines.get(timeout=PATIENCE_SECONDS)) is None:
                return
            latest = json.loads(line)
        if "error" in latest:
            raise TrainingFailed(f"Training failed. {latest['error']}")
        watch(latest)
