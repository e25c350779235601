import shutil

import pytest

from annotator.image_imports.job_kinds import IMPORT
from annotator.knowledge.models import GoalProgress
from annotator.projects.changes import change_settings
from annotator.projects.models import Project
from annotator.questions.queue import rota_of
from annotator.server.welcome import prepare_welcome
from tests.factories import give_label, make_images, run_jobs, write_photos

NEW, SET_UP = "/new-project/", "/projects/snaps/set-up/"
NAMES = "apple\nlime\nplum"


@pytest.fixture
def snaps(tmp_path):
    return write_photos(tmp_path / "snaps", per_class=1)


def class_list(project):
    return [each.name for each in project.classes.current()]


def test_start_asks_the_questions_and_decides_nothing_by_itself(db, client, snaps):
    page = client.get(prepare_welcome(snaps, demo=False), follow=True)
    assert page.redirect_chain[-1][0] == SET_UP
    assert page.context["form"]["classes"].value() == NAMES
    project = Project.objects.get()
    assert (class_list(project), project.label_goal, project.allow_new_classes) == ([], None, True)
    assert project.imports.get().labels == "none"

    answers = {"name": "Fruit", "purpose": "classes", "classes": "apple\nlime", "label_goal": 98}
    assert "less than or equal" in client.post(SET_UP, answers | {"label_goal": 980}).text
    assert client.post(SET_UP, answers).url == "/projects/snaps/"
    stale = client.post(SET_UP, answers | {"purpose": "individuals"}, follow=True)
    assert "set up already" in stale.text
    project.refresh_from_db()
    assert (project.name, class_list(project)) == ("Fruit", ["apple", "lime"])
    assert (project.label_goal, project.allow_new_classes) == (0.98, False)
    assert prepare_welcome(snaps, demo=False).endswith("/projects/snaps/annotate/")


@pytest.mark.parametrize(
    ("purpose", "goal", "kinds"),
    [("unknown", 0.95, ["pair", "label"]), ("individuals", None, ["pair"])],
)
def test_the_offered_names_can_be_declined(db, client, snaps, purpose, goal, kinds):
    client.get(prepare_welcome(snaps, demo=False))
    client.post(SET_UP, {"name": "snaps", "purpose": purpose, "classes": NAMES, "label_goal": 95})
    project = Project.objects.get()
    assert (class_list(project), project.label_goal, project.question_kinds) == ([], goal, kinds)


@pytest.mark.parametrize(("kind", "at_once"), [("zip", NAMES), ("gztar", "")])
def test_an_archive_offers_its_names_once_they_can_be_listed(db, client, snaps, kind, at_once):
    archive = snaps.parent / shutil.make_archive(snaps, kind, snaps)
    client.get(prepare_welcome(archive, demo=False))
    assert client.get(SET_UP).context["form"]["classes"].value() == at_once
    run_jobs(IMPORT)
    assert client.get(SET_UP).context["form"]["classes"].value() == NAMES


def test_a_new_project_takes_a_folder_and_offers_its_names_once(browse, admin, snaps):
    client = browse(admin)
    form = {"name": "Fruit", "purpose": "classes", "source": str(snaps)}
    assert "no folder or file" in client.post(NEW, form | {"source": snaps / "absent"}).text
    shown = client.post(NEW, form).context["form"]
    assert shown["classes"].value() == NAMES
    assert not Project.objects.exists()
    declined = form | {"offered_for": shown["offered_for"].value()}
    assert client.post(NEW, declined).url == "/projects/fruit/"
    assert Project.objects.get().imports.get().source == str(snaps.resolve())
    flat = form | {"name": "Flat", "source": str(snaps / "apple")}
    assert client.post(NEW, flat).url == "/projects/flat/"


def test_only_an_administrator_names_a_folder(browse, owner, snaps):
    page = browse(owner).post(NEW, {"name": "Fruit", "purpose": "classes", "source": str(snaps)})
    assert page.url == "/projects/fruit/import/"
    assert not Project.objects.get().imports.exists()


def test_the_dashboard_leads_to_the_download(browse, project, owner, reviewer):
    def step(user=owner):
        return browse(user).get("/projects/fruit/").context["next_step"]

    assert (step().button, step(reviewer).url) == ("Import images", "")
    (image,) = make_images(project, 1)
    assert step().button == "Start annotating"
    give_label(owner, image, "apple")
    assert step().button == "Annotate"
    change_settings(project, {"budget": 0})
    assert step().url == "/projects/fruit/settings/"
    rota = rota_of(project)
    rota.settled = True
    rota.save()
    assert step().url == "/projects/fruit/export/?format=labels"
    assert step(reviewer).text == "an owner can download the labels."
    change_settings(project, {"purpose": "individuals"})
    assert step().url == "/projects/fruit/export/?format=groups"
    change_settings(project, {"purpose": "classes", "label_goal": 0.9, "budget": None})
    assert step().button == "Annotate"
    GoalProgress.objects.update_or_create(project=project, defaults={"stalled": True})
    assert step().url == "/projects/fruit/review/"
