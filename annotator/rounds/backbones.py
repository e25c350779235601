"""A body's weights, kept in the project's storage. Workers only: it imports torch.

Cached features and models fit only the weights that made them. A hub model, a folder and a seeded
net can all change or vanish, so they are read once and copied. A pretrained model's copy is named
by its content, and serves every project.
"""

import hashlib
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache

from annotator.core import filestore
from annotator.core.arrays import REMEDY, DamagedFile, new_name, read_bytes
from annotator.core.errors import Refusal
from annotator.jobs.queueing import enqueue
from annotator.rounds.job_kinds import EMBEDDING
from annotator.rounds.models import Body
from annotator.rounds.pruning import delete_unused_weights
from training.bodies.backbone import Backbone
from training.bodies.loading import (
    FILES,
    SPEC_FILE,
    WEIGHTS_FILE,
    from_files,
    load_backbone,
    to_files,
)
from training.bodies.names import READER_FILES, BackboneUnavailable
from training.bodies.text import TextReader, load_reader
from training.devices import best_device

# Beside the projects' numbered folders, so that backups and restores treat it as they do those.
SHARED_FOLDER = "projects/shared"


def open_backbone(body: Body) -> Backbone:
    """Shared within the process: copy it before training it."""
    if not body.folder:
        store_backbone(body, from_source(body.source, body.image_size))
    try:
        return _load(body.folder, body.checksum)
    except DamagedFile:
        # The next body starts from the project's settings, and learns from the same answers.
        if Body.objects.filter(pk=body.pk, active=True).update(active=False):
            enqueue(EMBEDDING, body.project)
        raise


def open_reader(body: Body) -> TextReader:
    """The text tower of a body that has one. A damaged copy is made again from its source."""
    with suppress(DamagedFile):
        return _load_reader(body.reader_folder)
    _store_reader(body.source)
    return _load_reader(body.reader_folder)


def free_memory() -> None:
    """For a worker that has no more use for the models that it opened."""
    _load.cache_clear()
    _load_reader.cache_clear()


def from_source(source: str, image_size: int | None) -> Backbone:
    """At its own size, if none is given."""
    try:
        backbone = load_backbone(source, image_size)
    except BackboneUnavailable as error:
        raise Refusal(str(error)) from error
    if image_size and (size := backbone.spec.image_size) != image_size:
        raise Refusal(
            f"“{source}” takes images of {size} px. Set the project's image size to {size}."
        )
    return backbone


def store_backbone(body: Body, backbone: Backbone) -> None:
    """Where two workers both bring a body's first weights, the first to finish counts."""
    reader_folder = "" if body.trained else _store_reader(body.source)
    files = to_files(backbone)
    folder = new_name(body.project_id, "bodies") if body.trained else _shared_name(files)
    stored = {"folder": folder, "checksum": _checksum(files), "reader_folder": reader_folder}
    try:
        _write(folder, files)
        Body.objects.filter(pk=body.pk, folder="").update(**stored)
    finally:  # Nothing would ever prune what no row names, as after a full disk.
        for name in filter(None, (folder, reader_folder)):
            delete_unused_weights(name)
    body.refresh_from_db(fields=list(stored))


def _store_reader(source: str) -> str:
    """Its folder, or nothing for a model that reads no text."""
    try:
        reader = load_reader(source)
    except BackboneUnavailable as error:
        raise Refusal(str(error)) from error
    if reader is None:
        return ""
    files = reader.to_files()
    _write(folder := _shared_name(files), files)
    return folder


def _write(folder: str, files: Mapping[str, bytes]) -> None:
    """Over any copy that is there already, which mends a damaged one."""
    for name, content in files.items():
        filestore.put(f"{folder}/{name}", content)


@lru_cache(maxsize=1)
def _load(folder: str, written_checksum: int) -> Backbone:
    files = {name: read_bytes(f"{folder}/{name}") for name in FILES}
    if _checksum(files) != written_checksum:
        raise DamagedFile(f"The model in {folder} is damaged. {REMEDY}")
    return from_files(files).to(best_device())


@lru_cache(maxsize=1)
def _load_reader(folder: str) -> TextReader:
    files = {name: read_bytes(f"{folder}/{name}") for name in READER_FILES}
    if _shared_name(files) != folder:
        raise DamagedFile(f"The text model in {folder} is damaged.")
    return TextReader.from_files(files)


def _checksum(files: Mapping[str, bytes]) -> int:
    return zlib.crc32(files[WEIGHTS_FILE], zlib.crc32(files[SPEC_FILE]))


def _shared_name(files: Mapping[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name in sorted(files):
        digest.update(files[name])
    return f"{SHARED_FOLDER}/{digest.hexdigest()[:32]}"
