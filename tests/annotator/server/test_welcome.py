import pytest

from annotator.core.errors import Refusal
from annotator.projects.models import Project
from annotator.server.welcome import open_folder, prepare_welcome


def test_a_folder_keeps_its_project_and_a_namesake_gets_another(admin, tmp_path):
    folders = [tmp_path / "cats" / "train", tmp_path / "dogs" / "train"]
    for folder in folders:
        folder.mkdir(parents=True)
    slugs = [open_folder(folder, admin).slug for folder in (*folders, *folders)]
    assert slugs == ["train", "train-2", "train", "train-2"]


def test_a_missing_folder_makes_no_project(db, tmp_path):
    with pytest.raises(Refusal, match="no folder or file"):
        prepare_welcome(tmp_path / "absent", demo=False)
    assert not Project.objects.exists()


def test_with_projects_of_their_own_people_get_the_list_and_no_demo(project, client):
    response = client.get(prepare_welcome(None, demo=False), follow=True)
    assert response.redirect_chain[-1][0] == "/"
    assert not response.context["user"].has_usable_password()
    assert list(Project.objects.all()) == [project]
