"""Each change to the API that would break a program is caught, and no other."""

import copy

import pytest

from tests.releases import terms

ROUTE = "POST /things/"
NAME = {"type": "string", "nullable": True, "minLength": 1, "maxLength": 9, "default": "x"}
SIZE = {"type": "integer"}


def changes(change):
    """`change` is given the parts of a small spec, to alter in place."""
    colour = {"enum": ["red", "blue"]}
    fields = {"name": dict(NAME), "size": dict(SIZE), "colour": {"allOf": [{"$ref": "#/Colour"}]}}
    request = {"properties": fields, "required": ["size"]}
    reply = {"properties": {"id": {}, "note": {"nullable": True}}, "required": ["id"]}
    query = [{"in": "query", "name": "x", "schema": {"default": "seconds"}}]
    body = {"content": {"json": {"schema": request}}}
    listing = {"content": {"json": {"schema": {"items": {"$ref": "#/Reply"}}}}}
    operation = {"parameters": query, "requestBody": body, "responses": {"200": listing}}
    spec = {"paths": {"/things/": {"post": operation}}}
    spec["components"] = {"schemas": {"Colour": colour, "Reply": reply}}
    recorded = terms.read(copy.deepcopy(spec), [ROUTE])

    parts = {"request": request, "fields": fields, "body": body, "query": query[0]}
    parts |= {"name": fields["name"], "size": fields["size"], "colour": colour}
    parts |= {"reply": reply, "shown": reply["properties"], "operation": operation}
    for part, new in change.items():
        parts[part].update(new)
    return terms.breaks(recorded, terms.read(spec, [ROUTE]))


OLD_QUERY = {"in": "query", "name": "x", "schema": {"default": "seconds"}}
NEW_QUERY = {"in": "query", "name": "y", "schema": {}}
OR_NULL = {"oneOf": [{"$ref": "#/Colour"}, {"enum": [None]}]}


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"request": {"required": ["size", "name"]}}, "name is now required"),
        ({"request": {"required": ["new"]}, "fields": {"new": {}}}, "new is now required"),
        ({"body": {"required": True}}, "body:json is now required"),
        ({"query": {"required": True}}, "x is now required"),
        (
            {"operation": {"parameters": [OLD_QUERY, NEW_QUERY | {"required": True}]}},
            "y is now required",
        ),
        ({"operation": {"parameters": []}}, "x is gone"),
        ({"name": {"nullable": False}}, "name no longer accepts null"),
        ({"name": {"maxLength": 8}}, "name has a stricter maxLength"),
        ({"name": {"minLength": 2}}, "name has a stricter minLength"),
        ({"name": {"pattern": "^a"}}, "name has a stricter pattern"),
        ({"size": {"minimum": 0}}, "size has a stricter minimum"),
        ({"size": {"enum": [1, 2]}}, "size accepts fewer values"),
        ({"colour": {"enum": ["red"]}}, "colour accepts fewer values"),
        ({"name": {"default": "y"}}, "name no longer defaults to 'x'"),
        ({"query": {"schema": {}}}, "x no longer defaults to 'seconds'"),
        ({"shown": {"id": {"nullable": True}}}, "id may now be null"),
        ({"shown": {"id": OR_NULL}}, "id may now be null"),
        ({"reply": {"required": []}}, "id may now be missing"),
    ],
)
def test_a_break_is_named(change, fault):
    (found,) = changes(change)
    assert found.startswith(ROUTE)
    assert found.endswith(fault)


@pytest.mark.parametrize(
    "change",
    [
        {"fields": {"new": {"properties": {"inner": {}}, "required": ["inner"]}}},
        {"operation": {"parameters": [OLD_QUERY, NEW_QUERY]}},
        {"request": {"required": []}, "size": {"default": 1, "nullable": True}},
        {"name": {"minLength": 0, "maxLength": 10}},
        {"colour": {"enum": ["red", "blue", "green"]}},
        {"shown": {"new": {"nullable": True}, "note": {}}, "reply": {"required": ["id", "note"]}},
    ],
)
def test_adding_and_loosening_are_allowed(change):
    assert changes(change) == []
