"""Runs the unit tests of the browser's modules, which are written for Node's test runner."""

import shutil
import subprocess
from pathlib import Path

import pytest

FILES = sorted(Path(__file__).parent.glob("*.test.js"))


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node 20 or newer")
@pytest.mark.parametrize("file", FILES, ids=lambda file: file.name)
def test_module(file):
    run = subprocess.run(["node", "--test", file], capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
