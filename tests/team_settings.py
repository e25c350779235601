"""The tests' settings on PostgreSQL, Redis and S3, which it starts: `make test-team`."""

import atexit
from contextlib import ExitStack

from annotator.core import backends
from tests import servers
from tests.settings import *  # noqa: F403
from tests.settings import SAMEKIND_HOME, STORAGES

_running = ExitStack()
atexit.register(_running.close)
_variables = {}
for _server in (servers.PostgreSQL(), servers.Redis(), servers.ObjectStore()):
    _variables |= _running.enter_context(_server).variables()

DATABASES = {"default": backends.database(_variables, SAMEKIND_HOME) | {"CONN_MAX_AGE": 0}}
REDIS_URL = _variables["REDIS_URL"]
SAMEKIND_USES_S3 = True
STORAGES["default"] = backends.file_storage(_variables) | {"BACKEND": "tests.own_prefix.OwnPrefix"}
