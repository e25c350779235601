"""A default that is changed in the product is caught, and a new one is not."""

import pytest
from django.core.management import get_commands, load_command_class

from annotator.projects.models import Project
from tests.releases import client_names, defaults
from training.bundle import Classifier
from training.deep import two_step
from training.losses import pairs


def guard_of(read):
    """Takes the defaults now. What it returns holds them against those of a later moment."""
    recorded = {read.__name__: read()}
    return lambda: defaults.assert_kept({read.__name__: read()}, recorded)


def alter_predict(monkeypatch, change):
    command = type(load_command_class(get_commands()["predict"], "predict"))
    add_arguments = command.add_arguments

    def altered(self, parser):
        add_arguments(self, parser)
        change(parser)

    monkeypatch.setattr(command, "add_arguments", altered)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda parser: parser.set_defaults(top=2), "--top was 1"),
        (lambda parser: parser.add_argument("--new", required=True), "now requires"),
    ],
)
def test_a_flag(monkeypatch, change, fault):
    guard = guard_of(defaults.commands)
    alter_predict(monkeypatch, lambda parser: parser.add_argument("--harmless"))
    guard()
    alter_predict(monkeypatch, change)
    with pytest.raises(AssertionError, match=fault):
        guard()


@pytest.mark.parametrize(
    ("function", "value", "fault"),
    [
        (Classifier.predict, (5,), "top was 3"),
        (Classifier.predict, None, "now requires"),
        (pairs.ncs, (1e-6,), "beta was 0.0"),
        (two_step.train_head, (pairs.mse,), "loss was 'cross_entropy"),
    ],
)
def test_an_argument(monkeypatch, function, value, fault):
    guard = guard_of(defaults.library)
    monkeypatch.setattr(function, "__defaults__", value)
    with pytest.raises(AssertionError, match=fault):
        guard()


def test_an_argument_of_the_client(monkeypatch):
    guard = guard_of(defaults.client)
    project = client_names.classes()["samekind_client:Project"]
    monkeypatch.setattr(project.export, "__defaults__", ("csv",))
    with pytest.raises(AssertionError, match="format was"):
        guard()


def test_a_setting_of_a_new_project(db, monkeypatch):
    guard = guard_of(defaults.api)
    monkeypatch.setattr(Project._meta.get_field("audit_size"), "get_default", lambda: 7)
    with pytest.raises(AssertionError, match="audit_size was 100"):
        guard()


def test_a_variable(monkeypatch):
    guard = guard_of(defaults.variables)
    monkeypatch.setenv("SAMEKIND_MAX_FILE_MB", "1")
    guard()  # Whatever is set on this machine is no default.
    monkeypatch.setattr("training.imaging.limits._number", lambda name, default: default / 2)
    with pytest.raises(AssertionError, match="SAMEKIND_CACHE_MB was 2000"):
        guard()
