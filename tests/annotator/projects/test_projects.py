import pytest

from annotator.core.errors import Refusal
from annotator.projects.creation import existing_project, find_or_create_project
from annotator.projects.forms import SettingsForm
from annotator.projects.models import Project, Tally
from tests.factories import give_label, make_images

PROJECTS = "/api/v1/projects/"


def test_a_project_is_made_as_sent_and_owned_by_its_maker(as_user, outsider):
    sent = {"name": "Birds", "slug": "b", "classes": ["wren", "Wren"], "image_size": 64}
    made = as_user(outsider).post(PROJECTS, sent)
    expected = sent | {"question_kinds": ["pair", "label"], "image_count": 0, "answer_count": 0}
    assert made.status_code == 201
    assert {name: made.json()[name] for name in expected} == expected
    assert as_user(outsider).get(PROJECTS).json() == {"next": None, "results": [made.json()]}
    assert as_user(outsider).patch(f"{PROJECTS}b/", {"budget": 5}).json()["budget"] == 5


def test_a_project_with_no_class_list_takes_new_classes(as_user, owner, project):
    made = as_user(owner).post(PROJECTS, {"name": "Fruit"}).json()
    assert (made["slug"], made["allow_new_classes"]) == ("fruit-2", True)
    assert not project.allow_new_classes


@pytest.mark.parametrize(
    "fault",
    [
        {"name": ""},
        {"slug": "fruit"},
        {"slug": "a b"},
        {"classes": [" "]},
        {"classes": ["x" * 201]},
        {"classes": "apple"},
        {"question_kinds": []},
        {"question_kinds": ["triplet"]},
        {"image_size": 0},
        {"label_share": 1.5},
        {"label_share": "nan"},
        {"body": "/etc"},
    ],
)
def test_a_bad_project_is_refused_whole(as_user, owner, project, fault):
    assert as_user(owner).post(PROJECTS, {"name": "Birds"} | fault).status_code == 400
    assert Project.objects.count() == 1


def test_annotators_get_no_prices_and_no_private_classes(as_user, annotator, project):
    Project.objects.update(private=True)
    shown = as_user(annotator).get(f"{PROJECTS}fruit/").json()
    assert shown["classes"] == []
    assert "hourly_rate" not in shown
    assert as_user(annotator).patch(f"{PROJECTS}fruit/", {"private": False}).status_code == 403


def test_the_class_list_can_only_grow_once_there_are_answers(as_user, owner, project):
    def patch(*names):
        return as_user(owner).patch(f"{PROJECTS}fruit/", {"classes": names})

    assert patch("apple", "fig").json()["classes"] == ["apple", "fig"]
    give_label(owner, make_images(project, 1)[0], "fig")
    assert "leaves out 'fig'" in patch("apple", "pear").json()["detail"]
    assert patch("apple", "fig", "kiwi").json()["classes"] == ["apple", "fig", "kiwi"]


def test_the_new_project_page_leads_to_the_import_page(as_user, owner):
    form = {"name": "Birds", "classes": "wren\r\n\r\n  blue  tit \r\nwren"}
    response = as_user(owner).post("/new-project/", form, format="multipart")
    assert response.url == "/projects/birds/import/"
    assert [each.name for each in existing_project("birds").classes.current()] == [
        "wren",
        "blue tit",
    ]


@pytest.mark.parametrize(
    ("typed", "field", "stored", "retrains"),
    [("25", "label_share", 0.25, True), ("12.5", "hourly_rate", 12.5, False)],
)
def test_the_settings_page_saves_what_changed(
    as_user, owner, project, typed, field, stored, retrains
):
    shown = SettingsForm(instance=project, user=owner)
    form = {each.name: each.value() for each in shown if each.value() not in (None, False)}
    before = Tally.objects.get().evidence_revision
    url = "/projects/fruit/settings/"
    assert as_user(owner).post(url, form | {field: typed}, format="multipart").status_code == 302
    assert getattr(Project.objects.get(), field) == stored
    assert (Tally.objects.get().evidence_revision > before) == retrains


def test_commands_find_a_project_by_slug_or_name(db):
    made = find_or_create_project("Mes oiseaux d'été")
    assert existing_project("mes-oiseaux-dete") == find_or_create_project(made.name) == made
    with pytest.raises(Refusal, match="The projects are: mes-oiseaux-dete"):
        existing_project("birds")
