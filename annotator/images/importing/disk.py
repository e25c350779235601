"""An import stops short of filling the disk, so that answers can still be saved."""

from annotator.core.errors import Refusal
from annotator.images.storage import free_bytes
from training.imaging.limits import MEGA, describe_bytes

RESERVE = 200 * MEGA


def room() -> int | None:
    free = free_bytes()
    return None if free is None else max(0, free - RESERVE)


def require_room(size: int) -> None:
    left = room()
    if left is not None and size > left:
        raise Refusal(
            f"The data folder's disk is nearly full: the last {describe_bytes(RESERVE)} are kept "
            "for answers. Free some room, then import again to carry on."
        )
