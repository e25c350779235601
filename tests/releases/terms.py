"""The API's terms: what a request must hold and may hold, and what a reply is sure to hold."""

from math import inf

from tests.releases import surface

LOWER = ("minimum", "minLength", "minItems")
UPPER = ("maximum", "maxLength", "maxItems")
# These may be dropped. Whether another one is looser cannot be told in general.
RULES = ("pattern", "multipleOf", "uniqueItems", "exclusiveMinimum", "exclusiveMaximum")


def read(spec, routes=None):
    """As `{route: {"request" or "reply": {place: {term: value}}}}`, from the OpenAPI spec."""
    found = {}
    for route in routes or surface.routes():
        method, path = route.split()
        operation, request, reply = spec["paths"][path][method.lower()], {}, {}
        for each in operation.get("parameters", []):
            if each["in"] != "path":
                place = f"{each['in']}:{each['name']}"
                request |= _places(each["schema"], place, each.get("required"), spec)
        body = operation.get("requestBody", {})
        for media, content in body.get("content", {}).items():
            request |= _places(content["schema"], f"body:{media}", body.get("required"), spec)
        for status, response in operation["responses"].items():
            for media, content in response.get("content", {}).items():
                reply |= _places(content["schema"], f"{status}:{media}", False, spec)
        # A reply's limits and defaults only repeat those of the request.
        sure = {
            place: {term: True for term in ("required", "nullable") if term in terms}
            for place, terms in reply.items()
        }
        found[route] = {"request": request, "reply": sure}
    return found


def _places(schema, place, required, spec):
    schema = _flattened(schema, spec)
    terms = {term: schema[term] for term in (*LOWER, *UPPER, "default", "enum") if term in schema}
    terms |= {term: schema[term] for term in (*RULES, "nullable") if schema.get(term)}
    found = {place: terms | ({"required": True} if required else {})}
    if "items" in schema:
        found |= _places(schema["items"], f"{place}.[]", False, spec)
    for name, inner in schema.get("properties", {}).items():
        found |= _places(inner, f"{place}.{name}", name in schema.get("required", ()), spec)
    return found


def _flattened(schema, spec):
    """With its references followed. A choice that allows null or blank is a `oneOf` of enums."""
    if "$ref" in schema:
        return _flattened(spec["components"]["schemas"][schema["$ref"].rpartition("/")[2]], spec)
    parts = [_flattened(each, spec) for key in ("allOf", "oneOf") for each in schema.get(key, [])]
    merged = {term: value for part in (*parts, schema) for term, value in part.items()}
    if choices := [value for part in (*parts, schema) for value in part.get("enum", [])]:
        merged["enum"] = [value for value in choices if value is not None]
        merged["nullable"] = merged.get("nullable") or None in choices
    return merged


def breaks(recorded, today):
    """A sentence for each change that a program written against `recorded` could trip on."""
    found = [f"{route} is gone" for route in recorded if route not in today]
    for route in filter(today.__contains__, recorded):
        for side, check in (("request", _request_breaks), ("reply", _reply_breaks)):
            old, new = recorded[route][side], today[route][side]
            found += [f"{route}: {place} is gone" for place in old if place not in new]
            found += [f"{route}: {fault}" for fault in check(old, new)]
    return found


def _request_breaks(old, new):
    for place, now in new.items():
        parent = place.rpartition(".")[0]
        # An old program never sends a new object, so that may require what it likes.
        is_reached = not parent or parent in old
        if is_reached and "required" in now and "required" not in old.get(place, {}):
            yield f"{place} is now required"
        if place in old:
            yield from (f"{place} {fault}" for fault in _narrowings(old[place], now))


def _narrowings(was, now):
    if "nullable" in was and "nullable" not in now:
        yield "no longer accepts null"
    if "default" in was and now.get("default", ...) != was["default"]:
        yield f"no longer defaults to {was['default']!r}"
    if "enum" in now and not ("enum" in was and set(was["enum"]) <= set(now["enum"])):
        yield "accepts fewer values"
    narrower = [term for term in LOWER if now.get(term, -inf) > was.get(term, -inf)]
    narrower += [term for term in UPPER if now.get(term, inf) < was.get(term, inf)]
    narrower += [term for term in RULES if term in now and now[term] != was.get(term)]
    yield from (f"has a stricter {term}" for term in narrower)


def _reply_breaks(old, new):
    for place in filter(new.__contains__, old):
        if "nullable" in new[place] and "nullable" not in old[place]:
            yield f"{place} may now be null"
        if "required" in old[place] and "required" not in new[place]:
            yield f"{place} may now be missing"
