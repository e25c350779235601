from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db.models import F
from django.test import Client

from annotator.accounts import throttle
from annotator.accounts.links import password_link, sign_in_link
from annotator.accounts.models import Attempt, Link
from annotator.accounts.simulated import simulated_user
from annotator.accounts.tokens import issue_token
from annotator.accounts.users import create_user

PASSWORD = "a long enough phrase"
NEW = {"password": "another good phrase", "again": "another good phrase"}


@pytest.fixture
def user(db):
    return create_user("Maya", PASSWORD)


def who(client):
    return User.objects.filter(pk=client.session.get("_auth_user_id")).first()


def sign_in(client, name, password, address="127.0.0.1"):
    return client.post("/sign-in/", {"username": name, "password": password}, REMOTE_ADDR=address)


def test_sign_in_ignores_letter_case_and_sign_out_needs_a_post(client, user):
    assert sign_in(client, " maya ", PASSWORD).status_code == 302
    assert client.get("/sign-out/").status_code == 405
    assert who(client) == user
    client.post("/sign-out/")
    assert who(client) is None


@pytest.mark.parametrize("name", ["Maya", "nobody"])
def test_a_wrong_name_and_a_wrong_password_look_alike(client, user, name):
    assert "do not match" in sign_in(client, name, "wrong").text
    assert who(client) is None


def test_guessing_is_throttled_until_the_window_passes(client, user):
    for name in ["Maya", "maya", "MAYA", " Maya", "Ｍaya"]:
        assert sign_in(client, name, "wrong").status_code == 200
    assert sign_in(client, "Maya", PASSWORD).status_code == 429
    assert who(client) is None
    Attempt.objects.update(made_at=F("made_at") - throttle.WINDOW)
    assert sign_in(client, "Maya", PASSWORD).status_code == 302


def test_one_guesser_does_not_lock_the_person_out_elsewhere(client, user):
    for _ in range(throttle.TRIES_AT_NAME):
        sign_in(client, "Maya", "wrong")
    assert sign_in(client, "Maya", PASSWORD, "127.0.0.2").status_code == 302


@pytest.mark.parametrize(("public_url", "status"), [("", 429), ("http://lab.test", 200)])
def test_a_forwarded_address_counts_only_behind_a_proxy(client, user, settings, public_url, status):
    settings.SAMEKIND_URL = public_url
    for number in range(throttle.TRIES_AT_NAME_FROM_ADDRESS + 1):
        client.defaults["HTTP_X_FORWARDED_FOR"] = f"192.0.2.200, 192.0.2.{number}"
        reply = sign_in(client, "Maya", "wrong")
    assert reply.status_code == status


def test_varying_the_address_or_the_name_is_throttled_too(client, user, monkeypatch):
    monkeypatch.setattr(throttle, "TRIES_AT_NAME", 3)
    monkeypatch.setattr(throttle, "TRIES_FROM_ADDRESS", 3)
    by_address = [sign_in(client, "Maya", "x", f"127.0.1.{n}").status_code for n in range(4)]
    by_name = [sign_in(client, f"name{n}", "x").status_code for n in range(4)]
    assert by_address == by_name == [200, 200, 200, 429]


def test_a_link_signs_in_once_and_then_says_what_to_do(client, user):
    link = sign_in_link(user, "/account/")
    assert link.split("/")[2] not in str(list(Link.objects.values()))
    assert client.head(link).status_code == 405
    assert client.get(link).url == "/account/"
    assert who(client) == user
    assert client.get(link).url == "/account/"
    late = Client().get(link)
    assert late.status_code == 410 and "samekind add-user" in late.text


def test_an_expired_link_signs_nobody_in(client, user):
    link = sign_in_link(user)
    Link.objects.update(expires_at=F("expires_at") - timedelta(days=1))
    assert client.get(link).status_code == 410
    assert who(client) is None


@pytest.mark.parametrize("onward", ["//other.invalid/", "https://other.invalid/", "/\\x", "schema"])
def test_a_link_never_leads_off_the_site(client, user, onward):
    assert client.get(sign_in_link(user, onward)).url == client.get(sign_in_link(user)).url


def test_a_password_link_is_spent_by_the_form_and_ends_other_sessions(client, user, as_user):
    elsewhere, link = as_user(user), password_link(user)
    assert client.get(link).status_code == 200 and who(client) is None
    assert "too short" in client.post(link, {"password": "abc", "again": "abc"}).text
    assert "differ" in client.post(link, NEW | {"again": "something else"}).text
    assert client.post(link, NEW).status_code == 302
    assert who(client).check_password(NEW["password"])
    assert Client().post(link, NEW).status_code == 410
    assert elsewhere.get("/account/").status_code == 302


@pytest.mark.parametrize(("ticked", "left"), [({}, 1), ({"disconnect": "on"}, 0)])
def test_a_reset_can_shut_out_whoever_connected_a_company_account(client, user, ticked, left):
    link = password_link(user)
    assert "Disconnect" not in client.get(link).text
    user.company_identities.create(issuer="https://login.example.org", subject="7")
    assert "Disconnect" in client.get(link).text
    client.post(link, NEW | ticked)
    assert user.company_identities.count() == left


@pytest.mark.parametrize(("ticked", "left"), [({}, 0), ({"keep_tokens": "on"}, 1)])
def test_a_reset_revokes_tokens_unless_they_are_kept(client, user, ticked, left):
    issue_token(user)
    unused, link = sign_in_link(user), password_link(user)
    page = client.get(link).text
    assert "Keep my API tokens" in page and "checked" not in page
    client.post(link, NEW | ticked)
    assert user.tokens.count() == left
    assert Client().get(unused).status_code == 410


def test_a_first_password_offers_to_keep_the_tokens(client, db):
    newcomer = create_user("newcomer")
    assert "API tokens" not in client.get(password_link(newcomer)).text
    issue_token(newcomer)
    assert "checked" in client.get(password_link(newcomer)).text


def test_a_new_password_link_replaces_the_last_and_is_no_sign_in_link(client, user):
    first, second = password_link(user), password_link(user)
    assert client.get(first).status_code == 410
    assert client.get(second.replace("set-password", "sign-in")).status_code == 410


def test_the_simulated_account_cannot_sign_in(client, db):
    assert client.get(sign_in_link(simulated_user())).status_code == 410
    assert client.get(password_link(simulated_user())).status_code == 410


def test_the_first_password_needs_no_old_one_and_later_changes_do(client, db):
    client.force_login(create_user("newcomer"))
    assert client.post("/account/", NEW).status_code == 302
    change = {"password": PASSWORD, "again": PASSWORD}
    assert "not your current" in client.post("/account/", change | {"current": "guess"}).text
    assert client.post("/account/", change | {"current": NEW["password"]}).status_code == 302
    assert who(client).check_password(PASSWORD)
    assert client.get("/account/").status_code == 200
