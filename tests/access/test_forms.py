"""Every page's forms, sent after the sign-in has ended, and every form's address, opened."""

from django.test import Client

from tests.access.rules import RULES, Who
from tests.access.world import ROUTES


def pages(world):
    urls = {name: world.url(name) for name in RULES if name in ROUTES}
    return {name: url for name, url in urls.items() if not url.startswith("/api/")}


def test_signing_in_leads_to_the_page_that_held_the_form(world):
    headers = {"Referer": "http://testserver/projects/?page=2"}
    guarded = [url for name, url in pages(world).items() if RULES[name].write > Who.STRANGER]
    onward = {Client().post(url, headers=headers).get("Location") for url in guarded}
    assert onward - {None} == {"/sign-in/?next=/projects/%3Fpage%3D2"}


def test_no_address_gives_a_bare_405(world, visit):
    replies = [visit(Who.OWNER, "get", url) for url in pages(world).values()]
    refused = [reply for reply in replies if reply.status_code == 405]
    assert refused and all(b"changed nothing" in reply.body for reply in refused)
