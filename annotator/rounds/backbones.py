"""A body's weights, kept with its project. Workers only: it imports torch.

Cached features and models fit only the weights that made them. A hub model, a folder and a seeded
net can all change or vanish, so they are read once and copied.
"""

import zlib
from collections.abc import Mapping
from functools import lru_cache

from annotator.errors import Refusal
from annotator.filestore import delete_folder
from annotator.jobs.queueing import enqueue
from annotator.rounds.job_kinds import EMBEDDING
from annotator.rounds.models import Body
from annotator.rounds.storage import REMEDY, DamagedFile, new_name, read_bytes, write_bytes
from training.bodies.backbone import Backbone
from training.bodies.loading import (
    FILES,
    SPEC_FILE,
    WEIGHTS_FILE,
    from_files,
    load_backbone,
    to_files,
)
from training.bodies.names import BackboneUnavailable
from training.devices import best_device


def open_backbone(body: Body) -> Backbone:
    """Shared within the process: copy it before training it."""
    if not body.folder:
        store_backbone(body, _from_source(body))
    try:
        return _load(body.folder, body.checksum)
    except DamagedFile:
        # The next body starts from the project's settings, and learns from the same answers.
        if Body.objects.filter(pk=body.pk, active=True).update(active=False):
            enqueue(EMBEDDING, body.project)
        raise


def store_backbone(body: Body, backbone: Backbone) -> None:
    """Where two workers both bring a body's first weights, the first to finish counts."""
    folder, files = new_name(body.project_id, "bodies"), to_files(backbone)
    for name, content in files.items():
        write_bytes(f"{folder}/{name}", content)
    without_weights = Body.objects.filter(pk=body.pk, folder="")
    if not without_weights.update(folder=folder, checksum=_checksum(files)):
        delete_folder(folder)
    body.refresh_from_db(fields=["folder", "checksum"])


def _from_source(body: Body) -> Backbone:
    try:
        backbone = load_backbone(body.source, body.image_size)
    except BackboneUnavailable as error:
        raise Refusal(str(error)) from error
    if (size := backbone.spec.image_size) != body.image_size:
        raise Refusal(
            f"“{body.source}” takes images of {size} px. Set the project's image size to {size}."
        )
    return backbone


@lru_cache(maxsize=1)
def _load(folder: str, written_checksum: int) -> Backbone:
    files = {name: read_bytes(f"{folder}/{name}") for name in FILES}
    if _checksum(files) != written_checksum:
        raise DamagedFile(f"The model in {folder} is damaged. {REMEDY}")
    return from_files(files).to(best_device())


def _checksum(files: Mapping[str, bytes]) -> int:
    return zlib.crc32(files[WEIGHTS_FILE], zlib.crc32(files[SPEC_FILE]))
