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
