"""The story's parts in order, and the check that they leave nothing out."""

from pathlib import Path

from django.apps import apps
from django.conf import settings
from rest_framework.test import APIClient

from annotator.accounts.models import Token
from annotator.accounts.tokens import digest_of
from annotator.groups.models import GroupEdit
from annotator.images.models import Image
from annotator.jobs.models import Job
from annotator.projects.models import Membership, Project
from annotator.questions.models import Answer, Decision, Statement
from annotator.rounds.models import ModelVersion
from tests.releases.story import fruit, herd, integrations, orchard, traps, unfinished
from tests.releases.story.acting import PASSWORD, TOKEN, command, send

EVERY_CHOICE_OF = [
    *((Answer, "kind"), (Answer, "outcome"), (Statement, "claim"), (Decision, "kind")),
    *((Image, "role"), (Membership, "role"), (ModelVersion, "kind")),
    *((Project, "purpose"), (GroupEdit, "kind")),
]
# Beneath `projects/`.
KINDS_OF_FILE = [
    *("*/originals/*/*", "*/renditions/??/*", "*/renditions/cache/*", "*/features/*"),
    *(
        "*/bodies/*/backbone.safetensors",
        "shared/*/backbone.safetensors",
        "shared/*/reader.safetensors",
    ),
    *(f"*/versions/*/{name}.safetensors" for name in ("model", "predictions", "settled")),
    *("*/groups/*", "*/indexes/*/*/index.safetensors", "*/indexes/*/*.safetensors"),
    *(
        "*/exports/*.zip",
        "*/uploads/*",
        "*/imports/*/boxes",
        "*/imports/*/subjects",
        "*/imports/*/preview*",
    ),
]


def live(scratch: Path) -> None:
    """It leaves `photos/later`, which has every fruit, and the folders in `sources`."""
    photos, olive = scratch / "photos", _owner()
    people = fruit.live(olive, photos)
    fruit.keep_a_secret(olive, photos)
    orchard.live(olive, photos, scratch / "strong")
    herd.live(olive, photos)
    traps.live(olive, photos, scratch / "sources")
    integrations.connect_company_account()
    unfinished.leave(olive, people["andy"], photos)
    _check_that_nothing_is_missing()


def _owner():
    olive = APIClient()
    link = command("add_user", "olive", "--admin").strip()
    send(olive.post, link, {"password": PASSWORD, "again": PASSWORD}, status=[302])
    command("token", "olive")
    Token.objects.update(digest=digest_of(TOKEN))
    return olive


def _check_that_nothing_is_missing():
    ours = [model for model in apps.get_models() if model.__module__.startswith("annotator.")]
    missing = [model._meta.label for model in ours if not model.objects.exists()]
    for model, name in EVERY_CHOICE_OF:
        choices = {value for value, _ in model._meta.get_field(name).choices}
        missing += choices.difference(model._base_manager.values_list(name, flat=True))
    stored = Path(settings.MEDIA_ROOT, "projects")
    missing += [kind for kind in KINDS_OF_FILE if not any(stored.glob(kind))]
    assert not missing, f"The story leaves no {missing}."
    assert not Job.objects.filter(state="failed").exists(), Job.objects.values("error")
