import pytest
from playwright.sync_api import expect

from annotator.integrations.webhooks.sending import send_what_is_due
from tests.factories import give_pair, make_images

pytestmark = pytest.mark.slow


def test_a_webhook_is_added_tested_and_logged(project, owner, receiver, page_as, assert_accessible):
    owner.is_superuser = True
    owner.save()
    page = page_as(owner)
    page.goto("/projects/fruit/settings/")
    assert_accessible(page)
    page.get_by_role("link", name="Webhooks").click()
    page.locator("[name=url]").fill(receiver.url)
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("is a private address")).to_be_visible()
    page.locator("[name=allow_private]").check()
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_text("checks each message with this secret")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_role("columnheader", name="Tries")).to_be_visible()
    send_what_is_due()
    expect(page.get_by_text("Delivered", exact=True)).to_be_visible()
    assert len(receiver.received) == 1
    assert_accessible(page)


def test_the_team_page_shows_pay(project, owner, annotator, page_as, assert_accessible):
    project.pair_price = 0.25
    project.save()
    first, *others = make_images(project, 4)
    for other in others:
        give_pair(annotator, first, other, True)
    page = page_as(owner)
    page.goto("/projects/fruit/team/")
    expect(page.get_by_role("cell", name="0.75").last).to_be_visible()
    assert_accessible(page)
    page.goto("/new-project/")
    assert_accessible(page)
