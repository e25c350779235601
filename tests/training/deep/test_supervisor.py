import sys

import psutil
import pytest

from training.deep import supervisor
from training.deep.supervisor import TrainingFailed, supervise


@pytest.fixture
def child(monkeypatch):
    """Stands a short script in for the training process."""

    def use(script):
        preamble = "import json, os, pathlib, sys, time; folder = pathlib.Path(sys.argv[1])\n"
        monkeypatch.setattr(supervisor, "COMMAND", [sys.executable, "-u", "-c", preamble + script])

    return use


def test_raising_stops_a_silent_child_that_runs_at_low_priority(child, tmp_path):
    child("print('a library chatters'); print(json.dumps({'pid': os.getpid()})); time.sleep(600)")
    seen = []

    def watch(report):
        if report:
            seen.append((report["pid"], psutil.Process(report["pid"]).nice()))
        if len(seen) == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        supervise(tmp_path, watch)
    pid, niceness = seen[-1]
    assert niceness >= supervisor.NICENESS
    assert not psutil.pid_exists(pid)


def test_a_killed_child_is_started_again(child, tmp_path):
    child("n = len(list(folder.iterdir())); (folder / str(n)).touch(); os._exit(0 if n else 9)")
    supervise(tmp_path, lambda report: None)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("script", "words"),
    [("os._exit(9)", "died 3 times"), ("print(json.dumps({'error': 'Disk full'}))", "Disk full")],
)
def test_a_failure_is_explained(child, tmp_path, script, words):
    child(script)
    with pytest.raises(TrainingFailed, match=words):
        supervise(tmp_path, lambda report: None)
