import pytest
from django.core.files.storage import default_storage

from annotator.core import filestore
from annotator.core.arrays import read_arrays
from annotator.erasing.images import erase_images
from annotator.knowledge.grouping import load_groups, stored_groups
from annotator.knowledge.labels import ModelView
from annotator.projects.access import Access
from annotator.projects.changes import change_settings
from annotator.projects.models import Role
from annotator.projects.revisions import raise_revision
from annotator.questions.models import Reason
from annotator.questions.recording import retract
from annotator.review.queue import find_items
from annotator.rounds.grouping import job
from tests.annotator.groups.conftest import API, command
from tests.factories import give_pair, run_jobs, write_photos


def test_every_image_is_in_a_group_before_any_answer(team, project):
    groups, fruit = team.groups(), team.fruit()
    assert len(groups) == 90 and None not in groups.values()
    assert project.images.exclude(role="pool").exists()
    assert len({(groups[pk], fruit[pk]) for pk in groups}) == len(team.names()) < 30
    assert command("train", "fruit").startswith("90 images in ")


@pytest.mark.parametrize("kind", ["pair", "grid"])
def test_answers_finish_the_groups_and_a_sample_measures_them(team, project, kind, monkeypatch):
    monkeypatch.setattr("annotator.rounds.grouping.asking.FINAL_SHARE", 0.3)
    change_settings(project, {"question_kinds": [kind]})
    run_jobs()
    asked = team.work()
    assert team.is_right() and team.lease()["state"] == "finished"
    assert {question["kind"] for question in asked} == {kind}
    figures = team.client.get(f"{API}/group-estimates/").json()
    assert figures["sample_size"] == 27 and figures["weak_features"] is False
    assert figures["individuals"]["value"] == pytest.approx(3)
    assert figures["precision"]["low"] < figures["precision"]["value"] == 1
    sample = project.statements.filter(answer__reason=Reason.VALIDATION)
    assert sample and not sample.filter(image__role="pool")
    assert not sample.filter(pk__in=load_groups(project).arrays["statement_ids"].tolist())
    held_out = project.statements.exclude(image__role="pool", other__role="pool")
    assert not held_out.filter(answer__reason=Reason.PLANNED)
    assert b"about 3" in team.client.get("/projects/fruit/").content


def test_numbers_last_through_rounds_imports_and_another_body(sorted_team, project, tmp_path):
    team, before = sorted_team, sorted_team.groups()
    command("import_images", "fruit", write_photos(tmp_path, per_class=10, seed=5))
    run_jobs()
    assert len(team.groups()) == 120 and None not in team.groups().values()
    assert before.items() <= team.groups().items()
    change_settings(project, {"image_size": 16})
    run_jobs()
    assert stored_groups(project).body_id == project.bodies.get(active=True).pk
    assert before.items() <= team.groups().items()


def test_an_answer_joins_what_appearance_would_not_and_its_undo_parts_them(team, project, owner):
    apple, plum = (project.images.get(pk=team.of(name)[0]) for name in ("apple", "plum"))
    answer = give_pair(owner, apple, plum, True)
    run_jobs()
    assert team.groups()[apple.pk] == team.groups()[plum.pk]
    retract(answer)
    run_jobs()
    assert team.groups()[apple.pk] != team.groups()[plum.pk]


def test_a_wrong_answer_is_asked_about_and_mended(team, project, owner):
    apple, plum = (project.images.get(pk=team.of(name)[0]) for name in ("apple", "plum"))
    slip = give_pair(owner, apple, plum, True).statements.get()
    run_jobs()
    team.work()
    assert team.is_right()
    model = ModelView.of(project)
    assert model.doubted(list(project.statements.values_list("id", flat=True))) == {slip.pk}
    assert [item["images"] for item in find_items(project, model)] == [sorted([apple.pk, plum.pk])]
    assert b"go against 1 answer" in team.client.get("/projects/fruit/").content


def test_imported_names_make_named_groups(project, owner, as_user, photos):
    command("import_images", "fruit", photos, "--labels", "folders")
    run_jobs()
    groups = as_user(owner).get(f"{API}/groups/").json()["results"]
    assert {(each["name"], each["size"]) for each in groups} == {
        (name, 30) for name in ("apple", "lime", "plum")
    }


def test_classes_with_no_list_are_grouped_then_named_then_predicted(team, project, photos):
    change_settings(project, {"purpose": "classes", "question_kinds": ["pair"]})
    run_jobs()
    team.work()
    assert team.is_right()
    for name in ("apple", "lime", "plum"):
        team.edit("name", group=team.groups()[team.of(name)[0]], name=name)
    run_jobs()
    assert command("predict", "fruit", photos / "lime").count(",lime,") == 30
    change_settings(project, {"allow_new_classes": False})
    run_jobs()
    assert "has a class list" in team.client.get(f"{API}/groups/").json()["detail"]
    assert filestore.listing(f"projects/{project.pk}/groups") == ([], [])


def test_a_goal_with_no_class_list_begins_with_the_groups(team, project):
    change_settings(project, {"purpose": "classes", "question_kinds": ["pair"], "label_goal": 0.8})
    run_jobs()
    team.work()
    assert team.is_right() and project.sample_pairs.exists()
    for name in ("apple", "lime", "plum"):
        team.edit("name", group=team.groups()[team.of(name)[0]], name=name)
    run_jobs()
    team.work()
    assert team.client.get(f"{API}/certificate/").json()["state"] == "certified"


def test_an_erased_image_is_in_no_file_of_groups(team, project, owner):
    doomed = team.of("apple")[0]
    erase_images(Access(project, owner, Role.OWNER), project.images.filter(pk=doomed))
    assert doomed not in team.groups()
    assert team.client.get("/projects/fruit/groups/").status_code == 200
    run_jobs()
    (file,) = filestore.listing(f"projects/{project.pk}/groups")[1]
    assert len(read_arrays(file)["image_ids"]) == 89
    erase_images(Access(project, owner, Role.OWNER), project.images.exclude(pk=team.of("lime")[0]))
    run_jobs()
    assert filestore.listing(f"projects/{project.pk}/groups") == ([], [])


def test_a_damaged_file_gives_way_to_the_one_before(sorted_team, project):
    raise_revision(project)
    run_jobs()
    default_storage.delete(stored_groups(project).file)
    assert sorted_team.is_right()


def test_a_round_that_an_edit_overtakes_does_not_undo_it(team, project, monkeypatch):
    regroup, stray = job.regroup, team.of("apple")[0]

    def edit_meanwhile(*given):
        monkeypatch.setattr(job, "regroup", regroup)
        team.edit("split", images=[stray])
        return regroup(*given)

    monkeypatch.setattr(job, "regroup", edit_meanwhile)
    number = stored_groups(project).next_number
    raise_revision(project)
    run_jobs()
    assert [pk for pk, group in team.groups().items() if group == number] == [stray]


def test_a_question_shows_the_images_that_answers_tie_to_each_side(team, project, owner):
    for name in ("apple", "lime", "plum"):
        hub, *others = project.images.filter(pk__in=team.of(name)[:3])
        for other in others:
            give_pair(owner, other, hub, True)
    run_jobs()
    fruit = team.fruit()
    shown = [each for each in team.lease(100)["questions"] if any(each["companions"])]
    assert shown and all(
        {fruit[int(url.split("/")[2])] for url in urls} <= {fruit[image["id"]]}
        for question in shown
        for image, urls in zip(question["images"], question["companions"], strict=True)
    )
    change_settings(project, {"private": True})
    assert not any(each["companions"] for each in team.lease(100)["questions"])
    erased = project.images.filter(pk=team.of("plum")[-1])
    erase_images(Access(project, owner, Role.OWNER), erased)
    assert not project.questions.exclude(companions=[])
