"""The seeded draw that gives an image its role."""

import hashlib

from annotator.images.models import ImageRole

AUDIT_SHARE = 0.10
VALIDATION_SHARE = 0.05


def drawn_role(seed: int, subject_or_sha256: str) -> ImageRole:
    digest = hashlib.sha256(f"{seed}:{subject_or_sha256}".encode()).digest()
    draw = int.from_bytes(digest[:8]) / 2**64
    if draw < AUDIT_SHARE:
        return ImageRole.AUDIT
    return ImageRole.VALIDATION if draw < AUDIT_SHARE + VALIDATION_SHARE else ImageRole.POOL
