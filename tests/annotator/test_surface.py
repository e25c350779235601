"""The commands and the API description that outside programs rely on."""

import os
import subprocess
import sys
from io import StringIO

import pytest
from django.core.management import call_command, get_commands

from annotator import cli


def test_every_command_of_ours_is_a_samekind_command():
    ours = {name for name, app in get_commands().items() if app.startswith("annotator.")}
    assert {name.replace("-", "_") for name in cli.COMMANDS} == ours


def test_an_unknown_command_fails_with_the_list(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["samekind", "flush"])
    with pytest.raises(SystemExit, match=r"no command 'flush'[\s\S]*import-images"):
        cli.main()


def test_the_openapi_schema_is_valid_and_complete(db):
    schema = StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=schema)
    assert "/api/v1/projects/{slug}/questions/lease/" in schema.getvalue()


def test_the_web_process_loads_no_torch_and_creates_no_folder(tmp_path):
    code = "import annotator.wsgi, annotator.urls, sys; sys.exit('torch' in sys.modules)"
    variables = {"SAMEKIND_HOME": str(tmp_path / "home")}
    variables["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    assert subprocess.run([sys.executable, "-c", code], env=os.environ | variables).returncode == 0
    assert list(tmp_path.iterdir()) == []
