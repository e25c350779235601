"""What a program gets when it leaves something out, asked of the code and not of the docs."""

import dataclasses
import inspect
import os
import pkgutil
import runpy
from importlib.util import find_spec
from unittest.mock import patch

from django.contrib.auth.models import User
from django.core.management import BaseCommand, get_commands, load_command_class
from django.db import transaction
from platformdirs import user_data_path
from rest_framework.settings import api_settings
from rest_framework.test import APIClient

from annotator.exchange.exporting.options import ExportOptions
from annotator.exchange.parsing.options import Options
from annotator.image_imports.boxes.matching import USUAL_CONFIDENCE
from annotator.images import buckets
from tests.releases import client_names, surface
from tests.releases.comparing import assert_holds
from tests.releases.story.acting import send
from training import devices
from training.imaging.limits import MEGA, current_limits

REQUIRED = "(required)"


def read():
    return {kind.__name__: kind() for kind in (api, commands, library, client, variables)}


def assert_kept(today, recorded):
    """Something required may gain a default, and something new must have one."""
    kept = dict(recorded)
    for kind in {"commands", "library", "client"} & set(recorded):
        kept[kind] = {}
        for name, old in recorded[kind].items():
            kept[kind][name] = {key: value for key, value in old.items() if value != REQUIRED}
            required = [key for key, value in today[kind][name].items() if value == REQUIRED]
            added = [key for key in required if old.get(key) != REQUIRED]
            assert not added, f"{name} now requires {added}"
    assert_holds(today, kept, "default", tolerance=0)


def api():
    """Those that the OpenAPI spec does not state. `terms` has the rest."""
    return {
        "a project with only a name": _new_project(name="Only a name"),
        "a project with classes": _new_project(name="With classes", classes=["one", "two"]),
        "a project of individuals": _new_project(name="Individuals", purpose="individuals"),
        "an export": _plain(dataclasses.asdict(ExportOptions())),
        "an import of answers": _plain(dataclasses.asdict(Options())),
        "the least confidence of a box": USUAL_CONFIDENCE,
        "limit": api_settings.DEFAULT_PAGINATION_CLASS.page_size,
    }


def _new_project(**given):
    with transaction.atomic():
        client = APIClient()
        client.force_authenticate(User.objects.create_user("passer-by"))
        made = send(client.post, "/api/v1/projects/", given, "json").json()
        transaction.set_rollback(True)
    return made


def commands():
    of_django = {action.dest for action in BaseCommand().create_parser("", "")._actions}
    found = {}
    for name in surface.commands():
        module = name.replace("-", "_")
        parser = load_command_class(get_commands()[module], module).create_parser("", module)
        ours = [action for action in parser._actions if action.dest not in of_django]
        positional = [action for action in ours if not action.option_strings]
        named = {f"argument {place}": action for place, action in enumerate(positional, 1)}
        named |= {flag: action for action in ours for flag in action.option_strings}
        found[name] = {key: _of_action(action) for key, action in named.items()}
        alone = {key: action for key, action in named.items() if action.nargs == "?"}
        found[name] |= {f"{key} alone": each.const for key, each in alone.items() if each.const}
    return found


def _of_action(action):
    if action.required:
        return REQUIRED
    # Such a default grows with the choices.
    if action.choices and _plain(action.default) == _plain(list(action.choices)):
        return "(every choice)"
    return _plain(action.default)


def library():
    return {
        name: _of_arguments(pkgutil.resolve_name(name), listed)
        for name, listed in surface.training_names().items()
        if listed
    }


def client():
    return {
        name: {
            each.name: REQUIRED if each.default is each.empty else repr(each.default)
            for each in parameters
            if each.kind != each.VAR_KEYWORD
        }
        for name, parameters in client_names.calls().items()
    }


def _of_arguments(called, listed):
    fields = dataclasses.fields(called) if dataclasses.is_dataclass(called) else ()
    made = {
        each.name: each.default_factory()
        for each in fields
        if each.name in listed and each.default_factory is not dataclasses.MISSING
    }
    return {
        name: REQUIRED if each.default is each.empty else _plain(made.get(name, each.default))
        for name, each in inspect.signature(called).parameters.items()
        if name in listed
    }


def _plain(value):
    """As JSON, and without what is private: a function's module, or an object's other fields."""
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if inspect.isroutine(value):
        return f"{value.__name__}()"
    if dataclasses.is_dataclass(value):
        names = surface.training_names()
        (listed,) = (names[name] for name in names if name.endswith(f":{type(value).__name__}"))
        return {name: _plain(getattr(value, name)) for name in listed if name != "*"}
    return value if value is None or isinstance(value, int | float) else str(value)


def variables():
    """What each variable governs, as it is with none of them set."""
    public = surface.variables()
    others = {name: value for name, value in os.environ.items() if name not in public}
    with patch.dict(os.environ, others, clear=True):
        settings, limits, device = _fresh_settings(), current_limits(), _devices()
        os.environ["SAMEKIND_S3_BUCKET"] = "made-up"
        bucket = _fresh_settings()["STORAGES"]["default"]["OPTIONS"]
        of_sources = _source_variables()
    home, database = settings["SAMEKIND_HOME"], settings["DATABASES"]["default"]
    as_named = ("SAMEKIND_BODY", "SAMEKIND_HOST", "SAMEKIND_URL", "REDIS_URL")
    as_named += ("SAMEKIND_METRICS_TOKEN", *(name for name in public if "_OIDC_" in name))
    return {name: settings[name] for name in as_named} | {
        "SAMEKIND_STRONG_BODY": {
            "model": settings["SAMEKIND_STRONG_BODY"],
            "takes over": settings["SAMEKIND_AUTOMATIC_BODY"],
        },
        "SAMEKIND_DEVICE": device,
        "SAMEKIND_CACHE_MB": limits.cache_bytes / MEGA,
        "SAMEKIND_HOME": os.path.relpath(home, user_data_path()),
        # Reading the lazy key would make one, in the real data folder.
        "SAMEKIND_SECRET_KEY": "fixed" if type(settings["SECRET_KEY"]) is str else "made on use",
        "SAMEKIND_LOG_LEVEL": settings["LOGGING"]["loggers"]["annotator"]["level"],
        "SAMEKIND_MAX_MEGAPIXELS": limits.pixels / MEGA,
        "SAMEKIND_MAX_FILE_MB": limits.file_bytes / MEGA,
        "SAMEKIND_MAX_ARCHIVE_RATIO": limits.archive_ratio,
        "DATABASE_URL": os.path.relpath(database["NAME"], home),
        "SAMEKIND_S3_BUCKET": {
            "in a bucket": settings["SAMEKIND_USES_S3"],
            "folder": os.path.relpath(settings["MEDIA_ROOT"], home),
        },
        "SAMEKIND_S3_ENDPOINT": bucket.get("endpoint_url"),
        "SAMEKIND_S3_ACCESS_KEY": bucket.get("access_key"),
        "SAMEKIND_S3_SECRET_KEY": bucket.get("secret_key"),
        "SAMEKIND_S3_REGION": bucket.get("region_name"),
        "SAMEKIND_S3_PREFIX": bucket.get("location"),
        **of_sources,
    }


def _devices():
    """The choice on three made-up machines."""
    chosen = {}
    for working in ({"cuda", "mps"}, {"mps"}, set()):
        with (
            patch("torch.cuda.is_available", return_value="cuda" in working),
            patch("torch.backends.mps.is_available", return_value="mps" in working),
            patch.object(devices, "_fault_of", return_value=None),
        ):
            chosen[" and ".join(sorted(working)) or "neither"] = str(
                inspect.unwrap(devices.best_device)()
            )
    return chosen


def _source_variables():
    """The variable that stands in for each. Nothing connects."""
    with (
        patch.dict(os.environ, {name: name for name in buckets.FOR_STORAGE}),
        patch.object(buckets, "_connect", lambda *values: values),
    ):
        return dict(zip(buckets.FOR_SOURCES, buckets._client(), strict=True))


def _fresh_settings():
    """Not the imported module, which has read this process's variables. It creates nothing."""
    return runpy.run_path(find_spec("annotator.settings").origin)
