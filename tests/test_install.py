"""Which PyTorch `make install` fetches. Every program that could download is a stand-in."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PYTHON = """echo "$*" >> calls
case "$*" in $FAILING) exit 1 ;; -c*) exit $LACKS_TORCH ;; esac"""
UV = "-m pip install --quiet uv>=0.8"
CPU = "-m uv pip install --python .venv/bin/python --torch-backend cpu --no-deps"
USUAL = "-m pip install --editable ."

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")


def install(clone, *, system="Linux", card=False, torch=False, failing="nothing"):
    for name in ("Makefile", "install.sh", "pyproject.toml", "requirements.txt"):
        shutil.copy(ROOT / name, clone)
    programs = {
        ".venv/bin/python": PYTHON,
        "programs/uname": f"echo {system}",
        "programs/nvidia-smi": f"exit {0 if card else 9}",
    }
    for name, script in programs.items():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        (clone / name).write_text(f"#!/bin/sh\n{script}\n")
        (clone / name).chmod(0o755)
    variables = {
        "PATH": f"{clone / 'programs'}{os.pathsep}{os.environ['PATH']}",
        "FAILING": failing,
        "LACKS_TORCH": str(int(not torch)),
    }
    done = subprocess.run(
        ["make", "install"], cwd=clone, env=variables, capture_output=True, text=True
    )
    _, *calls = (clone / "calls").read_text().splitlines()
    return done, calls


@pytest.mark.parametrize(
    ("machine", "expected", "said"),
    [
        ({}, [UV, CPU, USUAL], "CPU build (about 200 MB)"),
        ({"failing": "*torch-backend*"}, [UV, CPU, USUAL], "(about 3 GB) instead"),
        ({"failing": "*uv*"}, [UV, USUAL], "(about 3 GB) instead"),
        ({"card": True}, [USUAL], "CUDA libraries (about 3 GB)."),
        ({"system": "Darwin"}, [USUAL], "PyTorch (about 100 MB)"),
        ({"torch": True}, [USUAL], "installed already"),
    ],
)
def test_the_build_suits_the_machine(tmp_path, machine, expected, said):
    done, calls = install(tmp_path, **machine)
    lines = (ROOT / "requirements.txt").read_text().split()
    pytorch = " ".join(line for line in lines if line.startswith("torch"))
    assert calls == [f"{CPU} {pytorch}" if call == CPU else call for call in expected]
    assert said in done.stdout
    assert ("instead" in done.stdout) == ("failing" in machine)
    assert (done.returncode, (tmp_path / ".venv/installed").exists()) == (0, True)


def test_a_failed_installation_is_tried_again(tmp_path):
    done, _ = install(tmp_path, failing="*editable*")
    assert done.returncode
    assert not (tmp_path / ".venv/installed").exists()
