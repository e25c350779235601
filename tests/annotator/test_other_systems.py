import io
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import psutil

from annotator.core import cli
from benchmarks.product import wait_for

CHILD = "import sys, time, training.processes as p; p.end_with(int(sys.argv[1])); time.sleep(600)"


def test_a_child_ends_when_its_parent_is_killed_and_not_when_stdin_closes():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        child = psutil.Popen(
            [sys.executable, "-c", CHILD, str(parent.pid)], stdin=subprocess.DEVNULL
        )
        wait_for(lambda: child.num_threads() > 1)
        assert child.poll() is None
        parent.kill()
        assert child.wait(timeout=60) == 1


def test_redirected_output_is_utf_8_whatever_the_code_page(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    monkeypatch.setattr("django.core.management.execute_from_command_line", print)
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(file := io.BytesIO(), "cp1252"))
    cli.run_django_command(["柠檬"])
    sys.stdout.flush()
    assert "柠檬".encode() in file.getvalue()


def test_the_health_check_sees_a_full_disk(db, client, monkeypatch):
    assert client.get("/healthz").json() == {"status": "ok"}
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=1000))
    reply = client.get("/healthz")
    assert reply.status_code == 503 and "disk is full" in reply.json()["status"]
