"""schemathesis makes requests from the OpenAPI description, valid and not. None may get a 500."""

import os
import re

import pytest
import requests
import schemathesis
from django.urls import resolve
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from annotator.accounts.tokens import issue_token
from annotator.integrations.webhooks import managing
from annotator.predictions import api as predicting
from tests.access.rules import Who
from tests.access.world import build_world

pytestmark = pytest.mark.faults

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 10))
# What destroys things comes last.
METHODS = ["get", "post", "put", "patch", "delete"]


def real_parameters(world, operation):
    """Ids and names that exist, which take a request past the 404."""
    name = resolve(re.sub(r"\{\w+\}", "1", operation.path)).view_name
    return resolve(world.url(name).partition("?")[0]).kwargs.values()


def statuses_of(operation, mode, real, session):
    seen = {}

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(case=operation.as_strategy(generation_mode=mode), roll=st.integers(0, 4))
    def send(case, roll):
        if roll < 4:
            case.path_parameters = real
        response = case.call(session=session, headers=dict(session.headers), timeout=300)
        seen[response.status_code] = f"{case.method} {case.formatted_path} {case.query} {case.body}"

    send()
    return seen


def test_no_request_is_a_server_error(live_server, tmp_path, monkeypatch):
    # No worker runs, so no job acts on what is sent. The owner cannot name a path on the server.
    monkeypatch.setattr(predicting, "wait_for", lambda job, seconds: None)
    monkeypatch.setattr(managing, "resolve", lambda url, allow_private: [])  # No name is looked up.
    world = build_world(tmp_path)
    world.people[Who.OWNER].tokens.all().delete()  # The world expects each person to have one.
    session = requests.Session()
    session.trust_env = False
    session.headers = {"Authorization": f"Token {issue_token(world.people[Who.OWNER])}"}
    described = session.get(f"{live_server.url}/api/v1/schema/", headers={"Accept": "*/*"})
    schema = schemathesis.openapi.from_file(described.text)
    schema.config.update(base_url=live_server.url)
    operations = [result.ok() for result in schema.get_all_operations()]

    errors, reached = [], 0
    for operation in sorted(operations, key=lambda each: METHODS.index(each.method)):
        names = re.findall(r"\{(\w+)\}", operation.path)
        real = dict(zip(names, real_parameters(world, operation), strict=False))
        seen = statuses_of(operation, schemathesis.GenerationMode.POSITIVE, real, session)
        reached += min(seen) < 300
        if operation.body or operation.query:
            seen |= statuses_of(operation, schemathesis.GenerationMode.NEGATIVE, real, session)
        errors += [request for status, request in seen.items() if status >= 500]
    assert errors == []
    assert reached > len(operations) / 2
