import pytest

from annotator.image_imports.starting import start_import
from annotator.projects.changes import change_settings
from annotator.projects.models import Head
from annotator.rounds.on_demand import train_now
from tests.factories import run_jobs, write_photos


@pytest.mark.parametrize("head", Head.values)
def test_every_head_in_the_settings_trains_a_model(project, tmp_path, head):
    change_settings(project, {"head": head})
    start_import(project, write_photos(tmp_path, per_class=4), "folders")
    run_jobs()
    assert train_now(project).head == head
