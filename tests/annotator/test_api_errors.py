def test_a_fault_inside_a_list_is_told_under_its_field(owner, as_user):
    body = {"name": "Birds", "classes": ["wren", None]}
    reply = as_user(owner).post("/api/v1/projects/", body, format="json")
    assert (reply.status_code, reply.json()) == (
        400,
        {"classes": ["1: This field may not be null."]},
    )


def test_an_unknown_route_answers_in_json_and_an_unknown_page_in_html(owner, as_user):
    route, page = (as_user(owner).get(path) for path in ("/api/v1/nothing/", "/nothing/"))
    assert (route.status_code, route.json()) == (404, {"detail": "There is no such route."})
    assert (page.status_code, page["Content-Type"]) == (404, "text/html; charset=utf-8")


def test_an_oversized_request_is_refused_in_json(owner, as_user):
    body = as_user(owner).post("/api/v1/projects/", {"name": "x" * 4_000_000}, format="json")
    query = as_user(owner).get("/api/v1/projects/", {f"a{n}": 1 for n in range(1200)})
    for reply in (body, query):
        assert (reply.status_code, reply.json()) == (400, {"detail": "The request is too large."})


def test_a_crash_is_told_in_json_without_its_details(owner, as_user, monkeypatch):
    monkeypatch.setattr("annotator.core.api.KeysetPagination.get_next_link", lambda self: 1 / 0)
    client = as_user(owner)
    client.raise_request_exception = False
    reply = client.get("/api/v1/projects/")
    assert reply.status_code == 500
    assert reply.json() == {"detail": "The server failed. Its log says why."}


def test_refusals_are_in_the_products_own_words(project, owner, client, as_user):
    assert "not signed in" in client.get("/api/v1/projects/").json()["detail"]
    signed_in = as_user(owner)
    assert "no such thing" in signed_in.get("/api/v1/projects/fruit/models/9/").json()["detail"]
    too_much = signed_in.patch("/api/v1/projects/fruit/", {"budget": 2e9}).json()["budget"]
    assert too_much[0].endswith(" 1000000000.")
    signed_in.handler.enforce_csrf_checks = True
    assert "has expired" in signed_in.post("/api/v1/projects/", {}).json()["detail"]
