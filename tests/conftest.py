import threading
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.test import Client
from hypothesis.internal.conjecture import providers
from rest_framework.test import APIClient

from annotator.projects.creation import create_project
from annotator.projects.models import Membership, Role
from tests.factories import CLASSES, write_photos
from tests.receiver import Receiver

NO_SHARED_DATA = "needs real data that is not part of the project"
SEED = 0

# Even when derandomised, Hypothesis takes examples from the constants in whichever of our modules
# earlier tests have imported.
providers.is_local_module_file = lambda path: False


def pytest_addoption(parser):
    parser.addoption(
        "--forbid-skips",
        action="store_true",
        help="Fail a test that would be skipped for want of a browser, a server or a package.",
    )
    parser.addoption("--firefox", action="store_true", help="Drive Firefox in place of Chromium.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and item.config.getoption("--forbid-skips"):
        reason = str(report.longrepr)
        if NO_SHARED_DATA not in reason:
            report.outcome, report.longrepr = "failed", f"Skipping is forbidden: {reason}"
    return report


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """Each test process has a data folder of its own, so its database keeps the usual name."""


@pytest.fixture(autouse=True)
def _own_files(settings, tmp_path_factory, request):
    if {"db", "transactional_db"} & set(request.fixturenames) or "django_db" in request.keywords:
        settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")


@pytest.fixture(autouse=True)
def _same_draws(monkeypatch):
    """The product draws these from the system, out of reach of the seed that orders the tests."""
    ids, seeds, deals = (Random(f"{SEED} {purpose}") for purpose in ("ids", "seeds", "deals"))
    for name, stand_in in {
        "image_imports.batch.secrets": SimpleNamespace(randbelow=ids.randrange),
        "projects.models.secrets": SimpleNamespace(randbits=seeds.getrandbits),
        "asking.api.Random": lambda: deals,
        "demo.simulated_annotator.Random": lambda: deals,
    }.items():
        monkeypatch.setattr(f"annotator.{name}", stand_in)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip(NO_SHARED_DATA)
    return folder


@pytest.fixture
def owner(db):
    return User.objects.create_user("olive")


@pytest.fixture
def project(owner):
    return create_project("Fruit", owner=owner, classes=CLASSES, seed=1, image_size=32)


def _member(project, name, role):
    user = User.objects.create_user(name)
    Membership.objects.create(project=project, user=user, role=role)
    return user


@pytest.fixture
def reviewer(project):
    return _member(project, "rita", Role.REVIEWER)


@pytest.fixture
def annotator(project):
    return _member(project, "andy", Role.ANNOTATOR)


@pytest.fixture
def outsider(db):
    return User.objects.create_user("oscar")


@pytest.fixture
def admin(db):
    return User.objects.create_superuser("ada")


@pytest.fixture
def as_user(db):
    """`as_user(owner)` is a client signed in as them, for pages and the API alike."""

    def sign_in(user):
        client = APIClient()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def browse(db):
    """`browse(user)` is a signed-in client that posts forms."""

    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A read-only folder of 90 small pictures in the class folders apple, lime and plum."""
    return write_photos(tmp_path_factory.mktemp("photos"), per_class=30)


@pytest.fixture
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
