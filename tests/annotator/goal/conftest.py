from functools import partial

import pytest

from tests.annotator.goal.studio import Studio


@pytest.fixture
def make_studio(project, owner, as_user, tmp_path):
    return partial(Studio, project, as_user(owner), tmp_path)


@pytest.fixture
def certified(make_studio):
    studio = make_studio()
    studio.work()
    assert studio.certificate()["state"] == "certified"
    return studio
