import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def test_the_team_set_up_passes_djangos_deployment_checks(tmp_path):
    team = {"SAMEKIND_HOME": str(tmp_path), "SAMEKIND_URL": "https://samekind.test"}
    team |= {name: value for name, value in os.environ.items() if name in ("PATH", "SYSTEMROOT")}
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(command, cwd=ROOT, env=team, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(("person", "status"), [("owner", 403), ("admin", 201)])
def test_only_an_administrator_imports_from_a_path(
    project, photos, as_user, request, person, status
):
    client = as_user(request.getfixturevalue(person))
    reply = client.post("/api/v1/projects/fruit/image-imports/", {"path": str(photos)})
    assert reply.status_code == status
