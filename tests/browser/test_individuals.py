"""A project of individuals, from its form to matching a new photo."""

import pytest
from playwright.sync_api import expect

from annotator.knowledge.grouping import load_groups
from annotator.projects.models import Project
from tests.annotator.groups.conftest import command
from tests.factories import give_pair, run_jobs


@pytest.mark.slow
def test_groups_are_asked_about_edited_and_matched(page_as, owner, photos, assert_accessible):
    page = page_as(owner)
    page.goto("/new-project/")
    page.get_by_label("Name", exact=True).fill("Lions")
    page.get_by_label("They are individuals").check()
    expect(page.get_by_label("Goal for the labels")).to_be_hidden()
    page.get_by_role("button", name="Create project").click()
    page.get_by_role("link", name="Groups", exact=True).click()
    expect(page.get_by_text("No groups yet")).to_be_visible()
    project = Project.objects.get()
    Project.objects.update(image_size=32)
    command("import_images", "lions", photos)
    apples = list(project.images.filter(path__startswith="apple"))
    for apple in apples[1:]:
        give_pair(owner, apple, apples[0], True)
    run_jobs()
    count = len(load_groups(project).numbers)

    page.reload()
    for box in page.get_by_role("checkbox").all()[:2]:
        box.check()
    assert_accessible(page)
    page.get_by_role("button", name="Merge the ticked groups").click()
    expect(page.locator(".group")).to_have_count(count - 1)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".group")).to_have_count(count)

    page.locator(".group h2 a").first.click()
    page.get_by_label("Name", exact=True).fill("<b>Elsa")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text(": <b>Elsa")
    page.get_by_role("checkbox").last.check()
    assert_accessible(page)
    page.get_by_role("button", name="Split them off").click()
    expect(page.get_by_role("button", name="Undo: Split 1 image off")).to_be_visible()

    page.get_by_role("link", name="Dashboard").click()
    expect(page.get_by_text(f"90 images are in {count + 1} groups")).to_be_visible()
    assert_accessible(page)

    page.get_by_role("link", name="Predict").click()
    expect(page.locator("#drop")).to_be_visible()
    page.wait_for_load_state()  # The script that takes the files comes after the page.
    with page.expect_response("**/match/"):
        page.locator("#files").set_input_files(photos / "apple" / "apple-000.png")
    run_jobs()
    expect(page.locator(".prediction .known img")).to_have_count(3)
    expect(page.locator(".prediction .known a").first).to_have_attribute(
        "title", "apple/apple-000.png"
    )
    assert_accessible(page)

    project.questions.update(companions=[[apples[0].pk], [apples[1].pk, apples[2].pk]])
    page.get_by_role("link", name="Annotate").click()
    expect(page.get_by_role("heading", name="Same individual?")).to_be_visible()
    expect(page.locator(".companions img")).to_have_count(3)
    assert_accessible(page)
