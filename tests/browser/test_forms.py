"""Forms change only what was edited, act once, and say what they did."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotator.accounts.models import Link
from annotator.accounts.tokens import issue_token
from annotator.projects.models import Project
from annotator.team.models import Invitation

SETTINGS, TEAM = "/projects/fruit/settings/", "/projects/fruit/team/"
NARROW = {"width": 320, "height": 640}

pytestmark = pytest.mark.slow


def press(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()


def two_tabs(page, path):
    other = page.context.new_page()
    for each in (page, other):
        each.goto(path)
    return page, other


def test_a_stale_tab_changes_only_what_was_edited_in_it(project, owner, page_as):
    Project.objects.update(budget=100, instructions="One\nTwo", label_goal=0.985)
    first, second = two_tabs(page_as(owner), SETTINGS)
    first.get_by_label("Keep the classes private").check()
    first.get_by_label("Budget").fill("50")
    first.get_by_label("Cap on label questions").fill("30")
    first.get_by_label("Instructions").fill("Ripeness does not matter.")
    first.get_by_label("Pairs: same class?").uncheck()
    press(first, "Save settings")
    expect(first.get_by_role("alert")).to_contain_text("Annotators get no questions")
    expected = Project.objects.values().get()

    second.get_by_label("Name", exact=True).fill("Soft fruit")
    second.get_by_label("Grids:").check()
    second.get_by_label("Hourly rate", exact=True).fill("2000000000")
    press(second, "Save settings")
    expect(second.locator(".field .error")).to_have_text("Give a number from 0 to 1,000,000,000.")
    second.get_by_label("Hourly rate", exact=True).fill("")
    press(second, "Save settings")
    edits = {"name": "Soft fruit", "question_kinds": ["label", "grid"]}
    assert Project.objects.values().get() == expected | edits
    assert (expected["private"], expected["budget"], expected["label_share"]) == (True, 50, 0.3)
    expect(second.get_by_role("alert")).to_have_count(0)

    lime = project.classes.get(name="lime")
    for each in (first, second):
        each.goto(f"/projects/fruit/classes/{lime.pk}/")
    first.get_by_label("Description").fill("Small and green")
    press(first, "Save")
    press(second, "Save")
    assert project.classes.get(name="lime").description == "Small and green"


def test_a_reload_or_a_double_click_makes_nothing_twice(project, admin, annotator, page_as):
    page = page_as(admin)
    page.goto("/account/")
    with page.expect_navigation():
        page.get_by_role("button", name="Make a token").evaluate(
            "(button) => { button.click(); setTimeout(() => button.click(), 1); }"
        )
    expect(page.locator("#secret")).to_be_visible()
    page.wait_for_load_state()
    page.reload()
    expect(page).to_have_url("/account/")
    expect(page.locator(".notice")).to_have_count(0)
    assert admin.tokens.count() == 1

    page.goto(TEAM)
    press(page, "Make a link")
    page.reload()
    page.get_by_role("button", name="Manage andy").click()
    press(page, "Make a password link")
    link = Link.objects.get()
    page.reload()
    assert (Invitation.objects.count(), Link.objects.get()) == (1, link)


def test_revoking_after_the_sign_in_has_ended_leads_back_to_the_token(owner, page_as, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    owner.set_password("a long phrase")
    owner.save()
    issue_token(owner, "x" * 100)
    page = page_as(owner, viewport=NARROW)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/account/")
    assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]
    box = page.get_by_role("button", name="Revoke").bounding_box()
    assert box["x"] + box["width"] <= NARROW["width"]

    Session.objects.all().delete()
    press(page, "Revoke")
    page.get_by_label("Name", exact=True).fill("olive")
    page.get_by_label("Password", exact=True).fill("a long phrase")
    press(page, "Sign in")
    expect(page.get_by_text("what you last sent was not done")).to_be_visible()
    press(page, "Revoke")
    assert not owner.tokens.exists()


def test_adding_a_member_again_or_from_a_stale_page_changes_no_role(
    project, owner, reviewer, page_as
):
    page = page_as(owner, viewport=NARROW)
    page.goto(TEAM)
    page.get_by_label("Who is it for?").fill("x" * 100)
    press(page, "Make a link")
    assert page.evaluate("document.documentElement.scrollWidth") == NARROW["width"]
    page.get_by_label("Their name here").fill("rita")
    press(page, "Add")
    expect(page.get_by_role("alert")).to_contain_text("rita has the reviewer role, and keeps it")
    assert reviewer.memberships.get().role == "reviewer"

    reviewer.memberships.all().delete()
    page.get_by_role("button", name="Manage rita").click()
    press(page, "Change role")
    expect(page.get_by_role("alert")).to_contain_text("removed meanwhile")
    assert not reviewer.memberships.exists()


def test_a_slip_in_the_label_box_asks_before_it_makes_a_class(
    queue, project, reviewer, page_as, assert_accessible
):
    Project.objects.update(allow_new_classes=True)
    page = page_as(reviewer)
    for typed, button in [("liem", "Label as “lime”"), ("fig", "Make the class “fig”")]:
        page.goto("/projects/fruit/gallery/")
        for box in page.locator("[name=images]").all()[:2]:
            box.check()
        page.get_by_label("Class for the selected images").fill(typed)
        press(page, "Label")
        assert project.classes.count() == 3
        assert_accessible(page)
        press(page, button)
        expect(
            page.get_by_text(f"Labelled 2 images as {button[button.index('“') :]}")
        ).to_be_visible()
    assert project.classes.count() == 4
