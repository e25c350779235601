"""Fails when docs/openapi.yaml is not what the code describes. `--write` brings it up to date."""

import difflib
import json
import os
import sys
from io import StringIO

import django
import yaml
from django.core.management import call_command

from tests.releases.surface import DOCS

SPEC = DOCS / "openapi.yaml"
# Libraries word these, and may word them differently in their next release.
PROSE = ("description", "title", "summary")
UNORDERED = ("required", "enum", "parameters", "security", "tags")


def describe():
    """The spec as YAML. Raises on any warning, and if it is not valid OpenAPI."""
    text = StringIO()
    call_command("spectacular", validate=True, fail_on_warn=True, stdout=text)
    return text.getvalue()


def write():
    SPEC.write_text(describe(), encoding="utf-8", newline="\n")


def meaning(node, key=""):
    """Without what no client depends on: prose, order, and how a number is written."""
    if isinstance(node, dict):
        kept = (name for name in node if not (name in PROSE and isinstance(node[name], str)))
        return {name: meaning(node[name], name) for name in sorted(kept)}
    if isinstance(node, list):
        items = [meaning(item) for item in node]
        return sorted(items, key=json.dumps) if key in UNORDERED else items
    return int(node) if isinstance(node, float) and node.is_integer() else node


def drift(committed, described):
    old, new = (yaml.safe_dump(meaning(yaml.safe_load(text))) for text in (committed, described))
    lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    return "".join(difflib.unified_diff(*lines, "docs/openapi.yaml", "the code", n=6))


def main():
    # The tests' settings take nothing from this machine's environment.
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    if sys.argv[1:] == ["--write"]:
        write()
    elif changes := drift(SPEC.read_text(encoding="utf-8"), describe()):
        sys.exit(
            f"{changes}\nThe API has changed. If it keeps the promises in CONTRIBUTING.md, run:\n"
            "  .venv/bin/python -m tests.releases.openapi --write"
        )


if __name__ == "__main__":
    main()
