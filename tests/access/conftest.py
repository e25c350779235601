import pytest
from django.conf import settings
from django.db import transaction
from django.test import Client

from tests.access.rules import Who
from tests.access.world import build_world


@pytest.fixture
def world(db, tmp_path):
    return build_world(tmp_path)


@pytest.fixture
def visit(world):
    """`visit(who, method, url)` sends an empty request, and rolls back whatever it did."""
    sessions = {Who.STRANGER: ""}
    for who, user in world.people.items():
        client = Client()
        client.force_login(user)
        sessions[who] = client.session.session_key
    client = Client(raise_request_exception=False)

    def send(who, method, url, csrf=False):
        client.cookies.clear()
        client.cookies[settings.SESSION_COOKIE_NAME] = sessions[who]
        client.handler.enforce_csrf_checks = csrf
        body = {} if method == "get" else {"data": "{}", "content_type": "application/json"}
        with transaction.atomic():
            reply = getattr(client, method)(url, **body)
            reply.body = b"".join(reply.streaming_content) if reply.streaming else reply.content
            transaction.set_rollback(True)
        return reply

    return send
