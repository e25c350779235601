from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client

from annotator.accounts.address import network_host, remember_address, shared_url
from annotator.accounts.models import Token
from annotator.accounts.simulated import simulated_user
from annotator.accounts.tokens import issue_token


def run(*arguments):
    out = StringIO()
    call_command(*arguments, stdout=out, stderr=StringIO())
    return out.getvalue()


def status_with(token):
    return Client().get("/api/v1/projects/", HTTP_AUTHORIZATION=f"Token {token}").status_code


def test_add_user_prints_a_password_link_to_the_running_server(db, client, settings, tmp_path):
    settings.SAMEKIND_HOME = tmp_path
    remember_address("http://127.0.0.1:8123/")
    link = run("add_user", "maya").strip()
    assert link.startswith("http://127.0.0.1:8123/")
    assert client.get(link).status_code == 200
    user = User.objects.get()
    assert not user.has_usable_password() and not user.is_superuser


def test_add_user_again_can_promote_and_never_demotes(db):
    for arguments in (["maya"], ["Maya", "--admin"], ["maya"]):
        run("add_user", *arguments)
    assert User.objects.get().is_superuser


@pytest.mark.parametrize("name", ["", "two words", "a/b", "..", "x" * 151, "Simulated", "<b>"])
def test_add_user_refuses_bad_and_reserved_names(db, name):
    with pytest.raises(CommandError, match="name"):
        run("add_user", name)
    assert not User.objects.exists()


def test_token_prints_only_a_working_token_and_stores_its_hash(owner):
    (token,) = run("token", "olive").splitlines()
    assert status_with(token) == 200
    assert token not in str(list(Token.objects.values()))


@pytest.mark.parametrize("name", ["nobody", "simulated"])
def test_token_needs_a_person(db, name):
    simulated_user()
    with pytest.raises(CommandError, match="no user called"):
        run("token", name)


def test_a_token_is_shown_once_and_only_its_holder_revokes_it(client, owner, outsider, as_user):
    client.force_login(owner)
    token = client.post("/account/tokens/", {"name": "laptop"}).context["new_token"]
    page = client.get("/account/").text
    assert "laptop" in page and token not in page
    revoke = f"/account/tokens/{Token.objects.get().pk}/revoke/"
    assert as_user(outsider).post(revoke).status_code == 404
    assert status_with(token) == 200
    client.post(revoke)
    assert status_with(token) == 401


def test_the_schema_describes_tokens(owner, client):
    header = {"Authorization": f"Token {issue_token(owner)}"}
    schema = client.get("/api/v1/schema/", headers=header | {"Accept": "application/json"}).json()
    assert schema["components"]["securitySchemes"]["token"]["name"] == "Authorization"


@pytest.mark.parametrize(
    ("host", "url", "browsed", "expected"),
    [
        ("127.0.0.1", "", "localhost:8000", "http://localhost:8000/x"),
        ("192.0.2.7", "", "127.0.0.1:8000", "http://192.0.2.7:8000/x"),
        ("0.0.0.0", "", "lab.test:8000", "http://lab.test:8000/x"),
        ("0.0.0.0", "", "localhost:9000", f"http://{network_host('0.0.0.0')}:9000/x"),
        ("127.0.0.1", "https://label.test", "localhost", "https://label.test/x"),
    ],
)
def test_shared_links_use_an_address_that_others_reach(rf, settings, host, url, browsed, expected):
    settings.SAMEKIND_HOST, settings.SAMEKIND_URL, settings.ALLOWED_HOSTS = host, url, ["*"]
    settings.SAMEKIND_LOCAL_ONLY = host == "127.0.0.1"
    assert shared_url(rf.get("/", HTTP_HOST=browsed), "/x") == expected
    assert not network_host("0.0.0.0").startswith(("0.", "127."))
