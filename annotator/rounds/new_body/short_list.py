"""The pretrained models that an owner is offered, and what to call them. No torch."""

from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User

from annotator.projects.changes import check_body
from annotator.projects.models import Project
from training.bodies.names import (
    DEFAULT_BACKBONE,
    DEFAULT_IMAGE_SIZE,
    FROM_SCRATCH,
    STRONG_BACKBONE,
    STRONG_IMAGE_SIZE,
)

MOST_CONTENDERS = 10
# What each is, and the size of its download.
KNOWN = {
    DEFAULT_BACKBONE: ("DINOv2 small, the fast model", "88 MB"),
    "facebook/dinov2-base": ("DINOv2 base, larger and slower", "346 MB"),
    "timm/resnet50.a1_in1k": ("ResNet-50, a classic trained on ImageNet", "102 MB"),
    STRONG_BACKBONE: ("SigLIP 2, the strong model", "1.5 GB"),
}


class Contender(NamedTuple):
    source: str
    image_size: int | None = None  # None for the model's own.

    @property
    def title(self) -> str:
        if self.source in KNOWN:
            return KNOWN[self.source][0]
        if self.source in FROM_SCRATCH:
            return "A small net with no pretraining"
        return "The strong model" if self.is_strong else "A model chosen by an owner"

    @property
    def download(self) -> str:
        return KNOWN[self.source][1] if self.source in KNOWN else ""

    @property
    def is_strong(self) -> bool:
        return self.source == settings.SAMEKIND_STRONG_BODY


# Beside the strong one.
SHORT_LIST = [
    Contender(DEFAULT_BACKBONE, DEFAULT_IMAGE_SIZE),
    Contender("facebook/dinov2-base", 224),
    Contender("timm/resnet50.a1_in1k", 224),
]


def strong_contender() -> Contender:
    source = settings.SAMEKIND_STRONG_BODY
    return Contender(source, STRONG_IMAGE_SIZE if source == STRONG_BACKBONE else None)


def others_listed(project: Project) -> list[Contender]:
    """The short list, without the body that the project has."""
    present = {Contender(project.body, project.image_size), Contender(project.body)}
    return [
        each for each in dict.fromkeys([strong_contender(), *SHORT_LIST]) if each not in present
    ]


def check_source(source: str, user: User, project: Project) -> None:
    if source not in {each.source for each in SHORT_LIST}:
        check_body(source, user, project.body)
