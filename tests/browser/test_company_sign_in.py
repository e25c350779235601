"""Against an OpenID Connect provider on the loopback address."""

import pytest
from django.contrib.auth.models import User
from oidc_provider_mock import User as Person
from oidc_provider_mock import run_server_in_thread
from playwright.sync_api import expect

PEOPLE = [
    Person(sub="one", claims={"preferred_username": "Andy", "email": "andy@example.org"}),
    Person(sub="two", claims={"email": "zoë o'x@example.org", "email_verified": True}),
]

pytestmark = pytest.mark.slow


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
    with run_server_in_thread(user_claims=PEOPLE) as server:
        settings.SAMEKIND_OIDC_ISSUER = f"http://localhost:{server.server_port}"
        settings.SAMEKIND_OIDC_CLIENT_ID = settings.SAMEKIND_OIDC_CLIENT_SECRET = "samekind"
        yield server


@pytest.fixture
def visit(live_server, transactional_db, new_page):
    def begin(path="/account/"):
        page = new_page(base_url=live_server.url)
        keep_to_loopback(page).goto(path)
        page.get_by_role("link", name="Sign in with your company account").click()
        return page

    return begin


def keep_to_loopback(page):
    """The provider's page would fetch its styles from elsewhere."""
    page.route("https://**", lambda route: route.abort())
    return page


def choose(page, subject):
    page.get_by_role("button", name=subject, exact=True).click()


def test_a_newcomer_gets_no_project_and_nobodys_account(provider, visit, annotator):
    User.objects.filter(pk=annotator.pk).update(email="andy@example.org")
    for _ in range(2):
        choose(page := visit(), "one")
        expect(page.get_by_text("You are signed in as Andy-2.")).to_be_visible()
    assert not User.objects.get(username="Andy-2").memberships.exists()
    assert page.goto("/projects/fruit/").status == 404


def test_an_account_is_connected_from_inside(provider, visit, page_as, annotator):
    page = keep_to_loopback(page_as(annotator))
    page.goto("/account/")
    page.get_by_role("link", name="Connect your company account").click()
    choose(page, "one")
    expect(page.get_by_text("You can now sign in with your company account")).to_be_visible()
    choose(page := visit(), "one")
    expect(page.get_by_text("You are signed in as andy.")).to_be_visible()


def test_a_list_of_domains_takes_only_verified_addresses(provider, visit, settings):
    settings.SAMEKIND_OIDC_DOMAINS = ["example.org"]
    choose(page := visit(), "one")
    expect(page.get_by_text("only verified addresses at example.org")).to_be_visible()
    choose(page := visit(), "two")
    expect(page.get_by_text("You are signed in as zoë-o-x.")).to_be_visible()


def test_each_failure_is_put_into_words(provider, visit, settings):
    page = visit()
    page.get_by_role("button", name="Deny").click()
    expect(page.get_by_text("cancelled or refused")).to_be_visible()
    page.goto("/company/return/?code=made-up&state=made-up")
    expect(page.get_by_text("not begun in this browser")).to_be_visible()
    settings.SAMEKIND_OIDC_ISSUER += "/wrong"
    expect(visit().get_by_text("cannot be reached")).to_be_visible()
    assert not User.objects.exists()
