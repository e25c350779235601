"""Which projects get the strong body."""

import importlib.util
import re

import pytest
from django.utils.html import strip_tags

from annotator.projects.forms import SettingsForm
from annotator.projects.models import Project
from annotator.rounds.new_body.requests import consider_strong_body
from tests.annotator.rounds.new_body.scenes import API, DASHBOARD, MODELS, last_try
from tests.factories import make_images

SETTINGS = "/projects/fruit/settings/"


def is_sent_for(project):
    make_images(project, 1)
    consider_strong_body(project)
    return last_try(project) is not None


def settings_page(client, project, owner):
    """What a browser would send back unchanged."""
    form = SettingsForm(instance=project, user=owner)
    fields = {each.name: each.value() for each in form if each.value() not in (None, False)}
    hidden = re.findall(r'name="(initial-\w+)" value="([^"]*)"', client.get(SETTINGS).text)
    return fields | dict(hidden)


@pytest.mark.parametrize("given", [{}, {"body": "tiny"}, {"image_size": 112}])
@pytest.mark.parametrize("method", ["create", "patch"])
def test_a_body_or_size_that_is_given_is_kept_even_if_it_is_the_usual_one(
    project, owner, as_user, method, given
):
    if method == "create":
        made = as_user(owner).post("/api/v1/projects/", {"name": "Veg"} | given).json()
    else:
        made = as_user(owner).patch(API, {"name": "Veg"} | given).json()
    assert made["automatic_body"] == is_sent_for(Project.objects.get(name="Veg")) == (not given)


@pytest.mark.parametrize(
    ("change", "follows"),
    [({"name": "Veg"}, True), ({"body": "lenet5"}, False), ({"image_size": 56}, False)],
)
def test_the_settings_page_turns_it_off_only_with_a_body_or_size(
    project, owner, as_user, change, follows
):
    client = as_user(owner)
    fields = settings_page(client, project, owner) | change
    assert client.post(SETTINGS, fields, format="multipart").status_code == 302
    assert is_sent_for(project) == follows


@pytest.mark.parametrize("change", [{"name": "Veg"}, {"body": "lenet5"}])
def test_a_settings_page_from_before_the_takeover_changes_only_what_was_typed(
    project, owner, as_user, strong, change
):
    client = as_user(owner)
    fields = settings_page(client, project, owner) | change
    Project.objects.update(body=strong, image_size=32)
    assert client.post(SETTINGS, fields, format="multipart").status_code == 302
    expected = ("lenet5", 112) if "body" in change else (strong, 32)
    assert Project.objects.values_list("body", "image_size").get() == expected


@pytest.mark.parametrize(
    ("variables", "automatic"),
    [([], True), (["SAMEKIND_BODY"], False), (["SAMEKIND_BODY", "SAMEKIND_STRONG_BODY"], True)],
)
def test_a_body_from_the_environment_is_kept_unless_a_strong_one_is_named_too(
    monkeypatch, variables, automatic
):
    monkeypatch.delenv("SAMEKIND_BODY")
    for name in variables:
        monkeypatch.setenv(name, "lenet5")
    spec = importlib.util.find_spec("annotator.settings")
    spec.loader.exec_module(fresh := importlib.util.module_from_spec(spec))
    assert automatic == fresh.SAMEKIND_AUTOMATIC_BODY


@pytest.mark.parametrize("accepts", [True, False])
def test_a_project_of_an_earlier_release_gets_an_offer(project, owner, reviewer, as_user, accepts):
    Project.objects.update(automatic_body=None)
    client, watched = as_user(owner), as_user(reviewer).get(DASHBOARD).text
    assert not is_sent_for(project)
    assert "A stronger model is available" in watched and "No thanks" not in watched
    assert "No thanks" in client.get(DASHBOARD).text
    assert "is available: /" in strip_tags(watched)  # The dashboard drops spaces between tags.

    reply = client.post(f"{DASHBOARD}body/{'accept' if accepts else 'keep'}/?back=dashboard")
    assert reply.url == DASHBOARD and bool(last_try(project)) == accepts
    assert "A stronger model is available" not in client.get(DASHBOARD).text
    assert ("A stronger model is available" in client.get(MODELS).text) != accepts


@pytest.mark.parametrize("source", ["/srv/models/mine", "tests", "", "a\0b"])
def test_only_an_administrator_may_give_a_folder(project, owner, as_user, source):
    client = as_user(owner)
    make_images(project, 1)
    assert client.post(f"{API}body/", {"body": source}).status_code == 400
    assert client.post(f"{API}body/comparison/", {"bodies": [{"body": source}]}).status_code == 400
    for action, field in (("switch", "body"), ("compare", "others")):
        address = f"{DASHBOARD}body/{action}/"
        reply = client.post(address, {field: source}, format="multipart", follow=True)
        assert "notice error" in reply.text
    assert not project.jobs.exclude(kind="quick_round").exists()


def test_a_name_too_long_for_a_path_crashes_nothing(project, owner, as_user):
    assert as_user(owner).post(f"{API}body/", {"body": "x" * 400}).status_code == 202
