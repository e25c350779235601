"""Putting a winning backbone to work. Quick rounds use the old one until the last step."""

import numpy as np
from django.db import transaction

from annotator.errors import Refusal
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import Run
from annotator.projects.models import Project
from annotator.rounds.backbones import store_backbone
from annotator.rounds.candidates import train_candidate
from annotator.rounds.embedding import embed_missing
from annotator.rounds.features import active_body, add_features
from annotator.rounds.job_kinds import QUICK_ROUND
from annotator.rounds.models import Body, ModelVersion, VersionKind
from annotator.rounds.pruning import delete_body_files
from annotator.rounds.publishing import publish
from training.bodies.backbone import Backbone


def new_body(present: Body, backbone: Backbone, image_ids: list[int], features: np.ndarray) -> Body:
    """Not active yet. It starts with the features that its trial has already computed."""
    body = Body.objects.create(
        project=present.project, source=present.source, image_size=present.image_size, trained=True
    )
    store_backbone(body, backbone)
    add_features(body, image_ids, features)
    return body


def switch_to(
    body: Body, present: Body, run: Run, device: str, losses: list[float], seconds: float
) -> ModelVersion:
    """Embed the other images, then publish the body and its first version in one transaction."""
    project = run.project
    embed_missing(body, run)
    run.progress(0, 0, "Switching to the new model")
    candidate = train_candidate(project, body)
    version = None
    if candidate and active_body(project) == present:
        version = publish(
            candidate,
            VersionKind.DEEP,
            device=device,
            losses={"body": losses},
            extra_seconds=seconds,
        )
    if version is None:
        raise Refusal("The project's images or model settings changed meanwhile. Train again.")
    enqueue(QUICK_ROUND, project)  # It plans the next questions with the new model.
    return version


@transaction.atomic
def discard_unfinished_bodies(project: Project) -> None:
    """Those of rounds that won, but ended before the switch."""
    for body in project.bodies.filter(trained=True, active=False, versions=None):
        delete_body_files(body)
        body.delete()
