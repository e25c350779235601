"""Every route, images and downloads included, as a stranger, an outsider and each role."""

from tests.access.rules import NOBODY, RULES, Who
from tests.access.world import ALL_ROUTES, ROUTES, methods_of

# Reads come first, as a rollback does not bring back a deleted file.
REQUESTS = sorted(
    ((name, method) for name in RULES if name in ROUTES for method in methods_of(name)),
    key=lambda request: request[1] != "get",
)
REFUSALS = {Who.STRANGER: "sign in", Who.OUTSIDER: "not found"}


def outcome(reply):
    sent_to_sign_in = reply.status_code == 302 and reply.url.startswith("/sign-in/?next=")
    if reply.status_code == 401 or sent_to_sign_in:
        return "sign in"
    if reply.status_code >= 500:
        return "crash"
    return {403: "forbidden", 404: "not found"}.get(reply.status_code, "let in")


def test_every_route_has_a_stated_rule():
    assert sorted(name for name, _ in ALL_ROUTES) == sorted(RULES)


def test_every_route_keeps_its_rule(world, visit):
    faults = []
    for name, method in REQUESTS:
        least = RULES[name].read if method == "get" else RULES[name].write
        for who in Who:
            reply = visit(who, method, world.url(name, who))
            expected = "let in" if who >= least else REFUSALS.get(who, "forbidden")
            expected = "sign in" if least == NOBODY else expected
            if outcome(reply) != expected:
                faults.append(f"{method} {name} as {who.name}: {reply.status_code}, not {expected}")
            # The project is private, and each class name and file name holds this word.
            if who < Who.REVIEWER and b"secret-" in reply.body + reply.serialize_headers():
                faults.append(f"{method} {name} shows {who.name} a class or a path")
            if "script-src" in (policy := reply["Content-Security-Policy"]) or "self" not in policy:
                faults.append(f"{method} {name} loosens the content security policy")
    assert not faults, "\n".join(faults)


def test_owning_another_project_opens_nothing_in_this_one(world, visit):
    own_things = {"wrong secret", "own token", "project table", "invitation", "group number"}
    faults = []
    for name, method in REQUESTS:
        if set(RULES[name].parts.values()) - own_things:
            url = world.url(name, slug="other")
            reply = visit(Who.OUTSIDER, method, url)
            sent_home = method == "get" and reply.get("Location") == "/projects/other/team/"
            if reply.status_code not in (404, 405, 415) and not sent_home:
                faults.append(f"{method} {url}: {reply.status_code}")
    assert not faults, "\n".join(faults)


def test_every_write_from_a_browser_needs_the_csrf_token(world, visit):
    writes = [(name, method) for name, method in REQUESTS if method != "get"]
    replies = {each: visit(Who.OWNER, each[1], world.url(each[0]), csrf=True) for each in writes}
    assert not [each for each, reply in replies.items() if reply.status_code != 403]


def test_an_id_too_large_for_the_database_crashes_nothing(world, visit):
    world.things = {
        name: 10**30 if isinstance(thing, int) else thing for name, thing in world.things.items()
    }
    replies = {
        (name, method): visit(Who.OWNER, method, world.url(name))
        for name, method in REQUESTS
        if RULES[name].parts
    }
    assert not [request for request, reply in replies.items() if outcome(reply) == "crash"]
