"""Getting a pretrained model onto this machine, if there is room for it. Workers only."""

import shutil
from pathlib import Path

import psutil
from django.db import transaction
from huggingface_hub import constants

from annotator.errors import Refusal
from annotator.images.importing.disk import RESERVE, room
from annotator.jobs.running import Run
from annotator.projects.revisions import lock_tally
from annotator.rounds.backbones import from_source, store_backbone
from annotator.rounds.models import Body
from training.bodies import hub
from training.bodies.names import BackboneUnavailable
from training.imaging.limits import describe_bytes

# The memory that loading and copying a model takes, in multiples of its files' size.
MEMORY_RATIO = 2


def fetch_contender(run: Run, source: str, image_size: int | None = None) -> Body:
    """The project's untrained body from that source, with its weights stored and safe from pruning.

    One that the project has already comes back with its features. With no size given, the model
    runs at its own. While it downloads, the job's progress counts bytes.
    """
    if image_size and (body := _existing(run, source, image_size)):
        return body
    try:
        _download(run, source)
    except BackboneUnavailable as error:
        raise Refusal(str(error)) from error
    run.progress(0, 0, "Loading the model", run.job.result | {"seconds_left": None})
    backbone = from_source(source, image_size)
    if body := _existing(run, source, backbone.image_size):
        return body
    body, _ = run.project.bodies.get_or_create(
        source=source, image_size=backbone.image_size, folder="", active=False, contending=True
    )
    store_backbone(body, backbone)
    return body


@transaction.atomic
def _existing(run: Run, source: str, image_size: int) -> Body | None:
    lock_tally(run.project)  # Pruning takes it too.
    alike = run.project.bodies.filter(source=source, image_size=image_size, trained=False)
    if body := alike.stored().order_by("active", "pk").last():
        alike.filter(pk=body.pk, active=False).update(contending=True)
    return body


def _download(run: Run, source: str) -> None:
    missing = hub.download_size(source)
    _require_room(missing, missing or _local_size(source))
    message = f"Downloading {describe_bytes(missing)}"
    hub.download(source, lambda done, total: run.paced_progress(done, total, message))


def _local_size(source: str) -> int:
    folder = hub.model_folder(source) if hub.is_hub_name(source) else Path(source).expanduser()
    return sum(file.stat().st_size for file in folder.glob("*.safetensors"))


def _require_room(download: int, size: int) -> None:
    """The hub's cache holds the download, and the storage a copy, perhaps on the same disk."""
    cache = Path(constants.HF_HUB_CACHE)
    free = shutil.disk_usage(next(each for each in (cache, *cache.parents) if each.exists())).free
    storage = room()
    needs = [
        ("disk", download + size, free - RESERVE if download else None),
        ("disk", size, storage),
        ("memory", MEMORY_RATIO * size, psutil.virtual_memory().available),
    ]
    for what, needed, left in needs:
        if left is not None and needed > max(left, 0):
            raise Refusal(
                f"This model needs about {describe_bytes(needed)} of {what}, and "
                f"{describe_bytes(max(left, 0))} is free."
            )
