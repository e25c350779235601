from playwright.sync_api import expect


def test_a_project_is_made_and_set_up_in_the_browser(page_as, owner, assert_accessible):
    page = page_as(owner)
    page.goto("/")
    assert_accessible(page)
    page.get_by_role("link", name="New project").click()
    assert_accessible(page)
    page.get_by_label("Name", exact=True).fill("Birds")
    page.get_by_label("Classes", exact=True).fill("wren\nrobin")
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("link", name="Settings").click()
    assert_accessible(page)
    page.get_by_label("Cap on label questions").fill("100")
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Settings saved.")).to_be_visible()
    made = page.request.get("/api/v1/projects/birds/").json()
    assert (made["classes"], made["label_share"]) == (["wren", "robin"], 1)


def test_the_api_page_needs_no_other_host(page_as, owner, live_server):
    page, requested = page_as(owner), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto("/api/v1/docs/")
    page.get_by_text("/api/v1/questions/{id}/answer/").first.wait_for(timeout=60_000)
    assert [url for url in requested if not url.startswith((live_server.url, "data:"))] == []
