"""Reads what docs/reference.md promises."""

import re
from itertools import takewhile
from pathlib import Path

from tests.releases import client_names

DOCS = Path(__file__).resolve().parents[2] / "docs"


def table_under(heading):
    """The rows of the first table, each a list of cells."""
    page = (DOCS / "reference.md").read_text(encoding="utf-8")
    section = page.split(f"# {heading}\n")[1].split("\n#")[0]
    rows = [line for line in section.splitlines() if line.startswith("|")][2:]
    return [[cell.strip() for cell in re.split(r"(?<!\\)\|", row)[1:-1]] for row in rows]


def code_in(cell):
    return [span.replace("\\|", "|") for span in re.findall("`([^`]+)`", cell)]


def commands():
    """A flag with choices is also there once with each, as `--format=csv`."""
    found = {}
    for usage, flags, _ in table_under("Commands"):
        name, *positional = code_in(usage)[0].split()
        found[name] = [f"{len(positional)} positional"]
        for flag, *values in map(str.split, code_in(flags)):
            choices = values[0].split("|") if values and "|" in values[0] else []
            found[name] += [flag, *(f"{flag}={choice}" for choice in choices)]
    return found


def variables():
    return [name for row in table_under("Environment variables") for name in code_in(row[0])]


def routes(heading="Routes"):
    """As `GET /api/v1/projects/`."""
    found = []
    for cell, _ in table_under(heading):
        for route in code_in(cell):
            methods, _, path = route.replace("…/", "projects/{slug}/").rpartition(" ")
            found += [f"{method} /api/v1/{path}" for method in methods.split(", ")]
    return found


def columns():
    rows = table_under("Columns")
    return {writer.replace("`", ""): code_in(names)[0].split(",") for writer, _, names in rows}


def training_names():
    """Each `module:name` with its arguments, or with None where it is not called."""
    found = {}
    for module, names in table_under("The training library"):
        for name, called, arguments in (span.partition("(") for span in code_in(names)):
            listed = re.findall(r"[*\w]+", arguments) if called else None
            found[f"{code_in(module)[0]}:{name}"] = listed
    return found


def promises(spec):
    """All that a later release must still have, as `{name: {parts}}`. `spec` is the OpenAPI one."""
    found = {"variables": set(variables())}
    found |= {f"samekind {name}": set(parts) for name, parts in commands().items()}
    for writer, names in columns().items():
        found[f"columns of {writer}"] = {*names, *_with_places(names[:3])}
    for name, listed in training_names().items():
        arguments = listed or []
        found[name] = {*arguments, *_with_places(takewhile("*".__ne__, arguments))} - {"*"}
    for route in routes():
        method, path = route.split()
        found[route] = set(_parts(spec["paths"][path][method.lower()], spec))
    return found | client_names.promises()


def _with_places(names):
    return [f"{name} at {place}" for place, name in enumerate(names)]


def _parts(operation, spec):
    yield from (
        f"?{each['name']}" for each in operation.get("parameters", []) if each["in"] == "query"
    )
    bodies = {"body": operation.get("requestBody", {}), **operation["responses"]}
    for name, body in bodies.items():
        yield name
        for content in body.get("content", {}).values():
            yield from _fields(content["schema"], name, spec)


def _fields(schema, place, spec):
    """Every field beneath a schema, with its type, and each value of an enumeration."""
    if "$ref" in schema:
        schema = spec["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    if "enum" in schema:
        yield from (f"{place}={value}" for value in schema["enum"])
    elif schema.get("type") not in (None, "object", "array"):
        yield f"{place}:{schema['type']}"
    for inner in (*schema.get("allOf", []), *schema.get("oneOf", [])):
        yield from _fields(inner, place, spec)
    if "items" in schema:
        yield from _fields(schema["items"], f"{place}[]", spec)
    for name, inner in schema.get("properties", {}).items():
        yield from _fields(inner, f"{place}.{name}", spec)
