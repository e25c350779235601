"""The API's replies that a release records, less what a later one may word otherwise."""

from tests.releases.comparing import read_csv
from tests.releases.story.acting import api, send, with_token

ROUTES = {
    "fruit": ("", "classes/", "images/", "members/", "models/", "curve/"),
    "orchard": (
        *("", "classes/", "images/", "certificate/", "label-changes/", "label-changes.csv"),
        *("body/", "body/comparison/", "webhooks/", "webhooks/1/deliveries/"),
        "pay.csv?period=month&start=2000-01-01&end=2999-12-31",
    ),
    "herd": ("", "groups/", "image-groups/", "group-estimates/", "group-edits/"),
    "traps": ("images/", "image-sources/"),
}
# Messages for people, and jobs, most of whose results are private.
PRIVATE = ("sentence", "words", "summary", "job")


def read():
    routes = (api(slug) + route for slug, routes in ROUTES.items() for route in routes)
    return {route: _public(fetch(route)) for route in routes}


def fetch(route):
    reply = send(with_token().get, route)
    if "csv" in reply["Content-Type"]:
        return read_csv(reply.getvalue().decode("utf-8-sig"))
    return reply.json()


def _public(reply):
    if isinstance(reply, dict):
        return {name: _public(value) for name, value in reply.items() if name not in PRIVATE}
    return list(map(_public, reply)) if isinstance(reply, list) else reply
