"""Finding, pinning and reading model versions. Safe in the web process."""

import json
import zlib
from typing import TYPE_CHECKING

import numpy as np
from django.db import transaction

from annotator.core.arrays import DamagedFile, read_arrays, read_bytes
from annotator.core.errors import Refusal
from annotator.knowledge.predictions import PREDICTIONS_FILE, stored_folder
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.rounds.models import ModelVersion

if TYPE_CHECKING:
    from training.learning.model import QuickModel

WEIGHTS_FILE = "model.safetensors"
SETTINGS_FILE = "model.json"


def latest_version(project: Project) -> ModelVersion | None:
    return project.versions.order_by("-number").first()


def serving_version(project: Project) -> ModelVersion | None:
    """The version that predicts: the pinned one, or else the latest."""
    return project.versions.filter(pinned=True).first() or latest_version(project)


@transaction.atomic
def pin_version(project: Project, version: ModelVersion | None) -> None:
    lock_tally(project)
    project.versions.filter(pinned=True).update(pinned=False)
    if version:
        version.refresh_from_db()  # It may have been pruned a moment ago.
        stored_folder(version)
        version.pinned = True
        version.save(update_fields=["pinned"])


def load_model(version: ModelVersion) -> "QuickModel":
    """The projection and head. Its outputs are `version.class_ids`."""
    from training.learning.model import QuickModel  # The learner is too heavy for every process.

    folder = stored_folder(version)
    try:
        settings = json.loads(read_bytes(f"{folder}/{SETTINGS_FILE}"))
        return QuickModel.from_parts(read_arrays(f"{folder}/{WEIGHTS_FILE}"), settings)
    except ValueError as error:
        raise DamagedFile(f"Version {version.number} cannot be read: {error}") from error


def is_intact(version: ModelVersion) -> bool:
    try:
        load_model(version)
        read_arrays(f"{version.folder}/{PREDICTIONS_FILE}")
    except Refusal:
        return False
    return True


def pack_outputs(outputs: np.ndarray) -> bytes:
    return zlib.compress(outputs.astype("<i4").tobytes())


def audit_predictions(version: ModelVersion) -> tuple[np.ndarray, np.ndarray]:
    """Sorted audit image ids, and the class id that the version gave each (-1 for none)."""
    outputs = np.frombuffer(zlib.decompress(version.audit_outputs), "<i4")
    image_ids = np.frombuffer(version.audit_roster.image_ids, "<i8")
    return image_ids, np.array([*version.class_ids, -1])[outputs]
