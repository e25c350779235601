from contextlib import ExitStack

import pytest

from tests.faults.rig import Rig
from tests.servers import ObjectStore, PostgreSQL, Redis


@pytest.fixture(scope="session")
def one_machine(tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("one-machine")).running() as rig:
        yield rig


@pytest.fixture(scope="session")
def team(tmp_path_factory):
    with ExitStack() as stack:
        servers = [stack.enter_context(each()) for each in (PostgreSQL, Redis, ObjectStore)]
        yield stack.enter_context(Rig(tmp_path_factory.mktemp("team"), servers).running())


@pytest.fixture(params=["one_machine", "team"])
def rig(request):
    return request.getfixturevalue(request.param)
