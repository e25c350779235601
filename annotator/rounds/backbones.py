"""A body's weights, kept with its project. Workers only: it imports torch.

Cached features and models fit only the weights that made them. A hub model, a folder and a seeded
net can all change or vanish, so they are read once and copied.
"""

import zlib
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from annotator import home
from annotator.errors import Refusal
from annotator.filestore import delete_folder
from annotator.jobs.queueing import enqueue
from annotator.rounds.job_kinds import EMBEDDING
from annotator.rounds.models import Body
from annotator.rounds.storage import DamagedFile, new_name, read_bytes, write_bytes
from training.bodies.backbone import Backbone
from training.bodies.loading import SPEC_FILE, WEIGHTS_FILE, load_backbone, save_backbone
from training.bodies.names import BackboneUnavailable

FILES = (SPEC_FILE, WEIGHTS_FILE)


def open_backbone(body: Body) -> Backbone:
    """Shared within the process: copy it before training it."""
    try:
        if not body.folder:
            store_backbone(body, load_backbone(body.source, body.image_size))
        return _load(body.folder, body.checksum)
    except BackboneUnavailable as error:
        raise Refusal(str(error)) from error
    except DamagedFile:
        # The next body starts from the project's settings, and learns from the same answers.
        if Body.objects.filter(pk=body.pk, active=True).update(active=False):
            enqueue(EMBEDDING, body.project)
        raise


def store_backbone(body: Body, backbone: Backbone) -> None:
    """Where two workers both bring a body's first weights, the first to finish counts."""
    folder, checksum = new_name(body.project_id, "bodies"), 0
    with TemporaryDirectory(dir=home.create() / "tmp") as local:
        save_backbone(backbone, local)
        for name in FILES:
            content = Path(local, name).read_bytes()
            checksum = zlib.crc32(content, checksum)
            write_bytes(f"{folder}/{name}", content)
    if not Body.objects.filter(pk=body.pk, folder="").update(folder=folder, checksum=checksum):
        delete_folder(folder)
    body.refresh_from_db(fields=["folder", "checksum"])


@lru_cache(maxsize=1)
def _load(folder: str, written_checksum: int) -> Backbone:
    checksum = 0
    with TemporaryDirectory(dir=home.create() / "tmp", ignore_cleanup_errors=True) as local:
        for name in FILES:
            content = read_bytes(f"{folder}/{name}")
            checksum = zlib.crc32(content, checksum)
            Path(local, name).write_bytes(content)
        if checksum != written_checksum:
            raise DamagedFile(f"The model in {folder} is damaged. The next round replaces it.")
        return load_backbone(local)
