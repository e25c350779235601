"""A client for a SameKind server: `Client(url, token).project(slug)`."""

from samekind_client.client import Client
from samekind_client.errors import (
    JobFailed,
    NotAllowed,
    NotFound,
    Refused,
    SameKindError,
    StillWaiting,
    Unreachable,
)
from samekind_client.project import Project
from samekind_client.rows import Certificate, GroupRow, LabelRow, PairRow, PredictionRow

__all__ = [
    "Certificate",
    "Client",
    "GroupRow",
    "JobFailed",
    "LabelRow",
    "NotAllowed",
    "NotFound",
    "PairRow",
    "PredictionRow",
    "Project",
    "Refused",
    "SameKindError",
    "StillWaiting",
    "Unreachable",
]
