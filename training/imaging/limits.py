"""Limits that stop a bomb. They sit above what people bring, and the environment can move them."""

import os
from dataclasses import dataclass

MEGA = 1_000_000
# Each row and column costs memory of its own, whatever the number of pixels.
LONGEST_SIDE = MEGA
# A large picture needs a file in proportion: a few bytes must not claim gigabytes. A nearly
# blank page at 600 dpi, in black and white, is let through.
ALWAYS_READ_PIXELS = 45 * MEGA
PIXELS_A_BYTE = 2000
# A tar's long names and attributes, which are read whole.
TAR_HEADER_BYTES = 16 * MEGA
# For a video's frames, above 8K. JPEG holds no longer side.
FRAME_PIXELS, FRAME_SIDE = 40 * MEGA, 65_500


@dataclass(frozen=True)
class Limits:
    pixels: int
    file_bytes: int
    archive_ratio: float
    cache_bytes: int

    def unpacked_bytes(self, archive_bytes: int) -> int:
        """How large an archive may become. Small ones get room, as plain scans pack very well."""
        return max(int(self.archive_ratio * archive_bytes), 4 * self.file_bytes)


def current_limits() -> Limits:
    return Limits(
        pixels=round(_number("SAMEKIND_MAX_MEGAPIXELS", 250) * MEGA),
        file_bytes=round(_number("SAMEKIND_MAX_FILE_MB", 500) * MEGA),
        archive_ratio=_number("SAMEKIND_MAX_ARCHIVE_RATIO", 100),
        cache_bytes=round(_number("SAMEKIND_CACHE_MB", 2000) * MEGA),
    )


def describe_bytes(count: float) -> str:
    """A size as people say it: "340 kB", "1.2 GB"."""
    for unit in ("bytes", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:,.1f} TB"


def _number(name: str, default: float) -> float:
    text = os.environ.get(name)
    if not text:
        return default
    try:
        if 0 < (value := float(text)) < float("inf"):
            return value
    except ValueError:
        pass
    raise RuntimeError(f"{name} must be a number above zero, not {text!r}.")
