"""Requests cost the database about the same in a project twenty times as large."""

import pytest

from tests.query_cost import grow, work_of

API = "/api/v1/projects/fruit/"


def answer_one(client):
    (question,) = client.post(f"{API}questions/lease/", {"count": 1}).json()["questions"]
    reply = {"same": True} if question["kind"] == "pair" else {"classes": ["lime"]}
    address = f"/api/v1/questions/{question['id']}/answer/"
    assert client.put(address, reply | {"duration_ms": 900}).status_code < 300


def read(address):
    def request(client):
        assert client.get(address).status_code == 200

    return request


@pytest.mark.parametrize(
    "visit",
    [answer_one, read(API), read(f"{API}images/?limit=50")],
    ids=["answering", "counts", "list"],
)
def test_a_request_does_not_slow_as_images_and_answers_grow(project, owner, as_user, visit):
    client, costs = as_user(owner), []
    for count in (200, 3800):
        grow(project, owner, count)
        costs.append(sorted(work_of(lambda: visit(client)) for _ in range(5))[2])
    assert costs[1] < 3 * costs[0], costs
