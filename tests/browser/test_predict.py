from playwright.sync_api import expect

from annotator.image_imports.starting import start_import
from tests.factories import run_jobs


def test_a_chosen_image_gets_its_class(project, owner, photos, page_as, assert_accessible):
    start_import(project, photos, "folders")
    run_jobs()
    page = page_as(owner)
    page.goto("/projects/fruit/predict/")
    plum = (photos / "plum/plum-000.png").read_bytes()
    with page.expect_response("**/api/v1/projects/fruit/predict/"):
        page.locator("#files").set_input_files(
            [
                {"name": "mine.png", "mimeType": "image/png", "buffer": plum},
                {"name": "broken.png", "mimeType": "image/png", "buffer": b"no picture"},
            ]
        )
    run_jobs()
    good, broken = page.locator(".prediction").nth(0), page.locator(".prediction").nth(1)
    expect(good.get_by_role("heading")).to_have_text("plum")
    expect(good.get_by_role("listitem")).to_have_count(3)
    expect(broken.locator(".error")).to_be_visible()
    assert_accessible(page)
