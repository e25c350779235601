"""Getting a pretrained model onto this machine, if there is room for it. Workers only."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from django.db import transaction
from django.utils import timezone
from huggingface_hub import constants

from annotator.core.arrays import DamagedFile
from annotator.core.errors import Refusal
from annotator.images.storage import RESERVE, room
from annotator.jobs.running import Run
from annotator.projects.revisions import lock_tally
from annotator.rounds.backbones import free_memory, from_source, open_backbone, store_backbone
from annotator.rounds.models import Body
from annotator.rounds.pruning import CONTENDERS_KEPT
from training.bodies import hub
from training.bodies.names import BackboneUnavailable
from training.devices import is_out_of_memory
from training.imaging.limits import describe_bytes

# The memory that loading and copying a model takes, in multiples of its files' size.
MEMORY_RATIO = 2


def fetch_contender(run: Run, source: str, image_size: int | None = None) -> Body:
    """The project's untrained body from that source, with its weights stored and kept for a while.

    One that the project has already comes back with its features. With no size given, the model
    runs at its own. While it downloads, the job's progress counts bytes.
    """
    if image_size and (body := _existing(run, source, image_size)):
        return body
    try:
        _download(run, source)
    except BackboneUnavailable as error:
        raise Refusal(str(error)) from error
    finally:
        run.job.result = run.job.result | {"downloading": False}
    announce(run, "Loading the model")
    backbone = from_source(source, image_size)
    if body := _existing(run, source, backbone.image_size):
        return body
    alike = {"source": source, "image_size": backbone.image_size, "folder": "", "active": False}
    # A row with no weights yet is from a try that ended while it was storing them.
    body = run.project.bodies.filter(**alike).exclude(kept_until=None).first()
    body = body or Body(project=run.project, **alike)
    body.kept_until = timezone.now() + CONTENDERS_KEPT
    body.save()
    store_backbone(body, backbone)
    return body


def announce(run: Run, message: str) -> None:
    """A long step that reports nothing, so its name is saved at once."""
    run.progress(0, 0, message, run.job.result | {"seconds_left": None})
    run.stop_if_cancelled()


@contextmanager
def memory_for_one_model() -> Iterator[None]:
    """Gives the memory back afterwards, and says in plain words if there was too little."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not is_out_of_memory(error):
            raise
        raise Refusal("This machine ran out of memory for this model.") from error
    finally:
        free_memory()


def _existing(run: Run, source: str, image_size: int) -> Body | None:
    """Not one with damaged weights, which would fail every try."""
    alike = run.project.bodies.filter(source=source, image_size=image_size, trained=False)
    with transaction.atomic():
        lock_tally(run.project)  # Pruning takes it too.
        body = alike.stored().order_by("active", "pk").last()
        if body is None or body.active:
            return body
        alike.filter(pk=body.pk).update(kept_until=timezone.now() + CONTENDERS_KEPT)
    try:
        open_backbone(body)
    except DamagedFile:
        return None
    return body


def _download(run: Run, source: str) -> None:
    missing = hub.download_size(source)
    _require_room(missing, missing or _local_size(source))
    run.job.result = run.job.result | {"downloading": True}
    hub.download(source, lambda done, total: run.paced_progress(done, total, "Downloading"))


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
