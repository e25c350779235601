"""docs/reference.md names the public surface, and the code has exactly that."""

import ast
import inspect
import os
import pkgutil
import re
import subprocess
import sys
from io import StringIO
from pathlib import Path

import pytest
import yaml
from django.core.management import BaseCommand, CommandError, call_command, get_commands
from django.core.management import load_command_class as load_command
from pyarrow.parquet import read_schema

from annotator.core import cli
from annotator.projects.models import Project
from tests.factories import give_pair, write_photos
from tests.releases import openapi, surface
from training import formats

SOURCE = [
    file for top in ("annotator", "training") for file in (surface.DOCS.parent / top).rglob("*.py")
]
PRIVATE_VARIABLES = {"SAMEKIND_SUPERVISED"}


def parts_of(name):
    name = name.replace("-", "_")
    parser = load_command(get_commands()[name], name).create_parser("samekind", name)
    of_django = {action.dest for action in BaseCommand().create_parser("", "")._actions}
    ours = [action for action in parser._actions if action.dest not in of_django]
    parts = {f"{sum(not action.option_strings for action in ours)} positional"}
    for action in ours:
        for flag in action.option_strings:
            parts |= {flag, *(f"{flag}={choice}" for choice in action.choices or ())}
    return parts


def test_commands_and_flags():
    listed = {name: set(parts) for name, parts in surface.commands().items()}
    assert listed == {name: parts_of(name) for name in cli.COMMANDS}


def test_environment_variables():
    pattern = r"""["']((?:SAMEKIND|DATABASE|REDIS)_[A-Z0-9_]+)["']"""
    read = {name for file in SOURCE for name in re.findall(pattern, file.read_text("utf-8"))}
    assert set(surface.variables()) == read - PRIVATE_VARIABLES


def test_routes():
    """`make lint` holds the committed spec to the code."""
    paths = yaml.safe_load(openapi.SPEC.read_bytes())["paths"]
    described = [f"{method.upper()} {path}" for path in paths for method in paths[path]]
    listed = surface.routes() + surface.routes("Routes that follow the pages")
    assert sorted(listed) == sorted(described)


def test_only_a_change_of_meaning_is_drift():
    spec = "properties: {title: {type: number, maximum: 1.0, description: One.}}\nrequired: [a, b]"
    reworded = "required: [b, a]\nproperties: {title: {maximum: 1, type: number}}"
    assert openapi.drift(spec, reworded) == ""
    assert "+    type: string" in openapi.drift(spec, spec.replace("number", "string"))


def test_columns(project, owner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def heading(line, file=None):
        said = StringIO()
        call_command(*line.split(), stdout=said, stderr=StringIO())
        return (Path(file).read_text("utf-8") if file else said.getvalue()).split()[0].split(",")

    write_photos(Path("photos"), per_class=4)
    heading("import_images fruit photos --labels folders")
    give_pair(owner, *project.images.filter(path__startswith="lime")[:2], True)
    heading("train fruit")
    export = "export fruit {0} --format {0} --splits 1,0,0".format
    written = {
        "export": heading(export("csv"), "csv/pairs.csv"),
        "export --format huggingface": heading(
            export("huggingface"), "huggingface/train/metadata.csv"
        ),
        "export --format labels": heading(export("labels"), "labels/labels.csv"),
        "export --format folders": heading(export("folders"), "folders/labels.csv"),
        "export --format log": heading("export fruit log --format log", "log/answers.csv"),
        "convert": heading("convert photos one --pairs 4", "one/pairs.csv"),
        "convert, beside OUT": heading("convert photos two --pairs 4", "two-labels.csv"),
        "predict": heading("predict fruit photos"),
        "predict --top 2 --flags": heading("predict fruit photos --top 2 --flags"),
    }
    Project.objects.update(purpose="individuals")
    heading("train fruit")
    heading("export fruit vectors --format embeddings")
    written |= {
        "export --format groups": heading(
            "export fruit groups --format groups", "groups/groups.csv"
        ),
        "export --format embeddings": read_schema("vectors/embeddings.parquet").names,
        "match --top 2": heading("match fruit photos --top 2"),
    }
    Project.objects.update(private=True)
    written["export, of a private project"] = heading(
        f"{export('csv')} --disjoint", "csv/pairs.csv"
    )
    assert surface.columns() == written


def test_stored_formats():
    listed = {
        surface.code_in(row[1])[0]: int(row[2]) for row in surface.table_under("Stored formats")
    }
    ours = [each for each in vars(formats).values() if isinstance(each, formats.StoredFormat)]
    assert listed == {each.manifest: each.version for each in ours}


def test_training_names_and_arguments():
    for name, listed in surface.training_names().items():
        owner, last = re.fullmatch(r"(.+)[:.](\w+)", name).groups()
        holder = pkgutil.resolve_name(owner)
        assert hasattr(holder, last) or last in getattr(holder, "__dataclass_fields__", ()), name
        if listed is not None:
            signature = inspect.signature(getattr(holder, last))
            assert can_be_called_with(signature, listed), f"{name} takes {signature}"


def can_be_called_with(signature, listed):
    taken = {
        f"*{name}" if each.kind == each.VAR_POSITIONAL else name: each
        for name, each in signature.parameters.items()
        if name != "self"
    }
    positional = [name for name, each in taken.items() if each.kind != each.KEYWORD_ONLY]
    required = {name for name, each in taken.items() if each.default is each.empty}
    in_order = listed[: [*listed, "*"].index("*")]
    return positional[: len(in_order)] == in_order and required <= set(listed) - {"*"} <= set(taken)


def test_the_examples_in_the_docs_import_only_public_names():
    public = {name.replace(":", ".") + "." for name in surface.training_names()}
    for page in surface.DOCS.glob("*.md"):
        for example in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            for node in ast.walk(ast.parse(example)):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("training"):
                    for used in (f"{node.module}.{each.name}." for each in node.names):
                        assert any(name.startswith(used) for name in public), (page.name, used)


def test_every_command_of_ours_is_a_samekind_command():
    ours = {name for name, app in get_commands().items() if app.startswith("annotator.")}
    assert {name.replace("-", "_") for name in cli.COMMANDS} == ours


def test_an_unknown_command_fails_with_the_list(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["samekind", "flush"])
    with pytest.raises(SystemExit, match=r"no command 'flush'[\s\S]*import-images"):
        cli.main()


def test_a_flag_cannot_be_shortened():
    with pytest.raises(CommandError, match="unrecognized arguments: --adm"):
        call_command("add_user", "ann", "--adm")


def test_the_web_process_loads_no_torch_and_creates_no_folder(tmp_path):
    code = "import annotator.wsgi, annotator.urls, sys; sys.exit('torch' in sys.modules)"
    variables = {"SAMEKIND_HOME": str(tmp_path / "home")}
    variables["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
    assert subprocess.run([sys.executable, "-c", code], env=os.environ | variables).returncode == 0
    assert list(tmp_path.iterdir()) == []
