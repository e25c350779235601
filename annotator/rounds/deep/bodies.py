"""The rows of the bodies that deep rounds train."""

import numpy as np
from django.db import transaction

from annotator.projects.models import Project
from annotator.rounds.backbones import store_backbone
from annotator.rounds.features import add_features
from annotator.rounds.models import Body
from annotator.rounds.pruning import delete_body_files
from training.bodies.backbone import Backbone


def new_body(present: Body, backbone: Backbone, image_ids: list[int], features: np.ndarray) -> Body:
    """Not active yet. It starts with the features that its trial has already computed."""
    body = Body.objects.create(
        project=present.project, source=present.source, image_size=present.image_size, trained=True
    )
    store_backbone(body, backbone)
    add_features(body, image_ids, features)
    return body


@transaction.atomic
def discard_unfinished_bodies(project: Project) -> None:
    """Those of rounds that won, but ended before the switch."""
    for body in project.bodies.filter(trained=True, active=False, versions=None):
        delete_body_files(body)
        body.delete()
