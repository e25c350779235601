import pytest

from annotator.image_imports.starting import start_import
from tests.factories import run_jobs, write_photos


@pytest.fixture
def trained(project, photos):
    """The project, with a model trained on its folders' labels."""
    start_import(project, photos, "folders")
    run_jobs()
    return project


@pytest.fixture(scope="session")
def new_photos(tmp_path_factory):
    return write_photos(tmp_path_factory.mktemp("new-photos"), per_class=1, seed=5)
