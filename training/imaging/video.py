"""A video's frames at a chosen rate, without near-identical repeats. It needs PyAV, an extra."""

import io
import math
from collections import deque
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

import numpy as np
from PIL import Image

from training.imaging.errors import UnreadableImage
from training.imaging.limits import FRAME_PIXELS, FRAME_SIDE, MEGA, current_limits

# FFmpeg knows many more, among them playlists that would make it open other files and addresses.
CONTAINERS = "mov,avi,matroska,asf,mpeg,mpegts,mpegvideo,flv"
SKETCH_SIDE = 64
# A frame is new if this many of its sketch's cells have changed by this much of 255. A camera's
# noise and its clock's last digit stay below that, and an animal a twentieth of the width does not.
CHANGED_CELLS, CELL_CHANGE = 5, 16
FRAMES_REMEMBERED = 50
TIME_SLACK = 0.002  # Containers round times to milliseconds.


class Frame(NamedTuple):
    seconds: float  # From the first frame.
    jpeg: bytes
    width: int
    height: int


def frames_of(
    stream: IO[bytes], rate: float, tick: Callable[[], None] = lambda: None
) -> Iterator[Frame]:
    """Upright, with square pixels. Raises `UnreadableImage`, after all the frames that were sound.

    `tick` is called for every frame that is looked at, kept or not.
    """
    kept: deque[np.ndarray] = deque(maxlen=FRAMES_REMEMBERED)
    for seconds, picture in _sampled(stream, rate):
        tick()
        sketch = np.asarray(picture.resize((SKETCH_SIDE,) * 2, Image.Resampling.BOX), np.int16)
        if all(_differ(sketch, earlier) for earlier in reversed(kept)):
            kept.append(sketch)
            encoded = io.BytesIO()
            picture.save(encoded, "JPEG", quality=95)
            yield Frame(seconds, encoded.getvalue(), *picture.size)
    if not kept:
        raise UnreadableImage("The video has no frames.")


def _differ(one: np.ndarray, other: np.ndarray) -> bool:
    return bool((np.abs(one - other).max(axis=2) > CELL_CHANGE).sum() >= CHANGED_CELLS)


def _sampled(stream: IO[bytes], rate: float) -> Iterator[tuple[float, Image.Image]]:
    import av

    options = {"format_whitelist": CONTAINERS}
    try:
        with av.open(stream, "r", container_options=options, metadata_errors="ignore") as clip:
            if not (video := clip.streams.best("video")):
                raise UnreadableImage("The file holds no video.")
            yield from _at_rate(clip, video, rate)
    except (av.FFmpegError, OSError) as error:
        raise UnreadableImage("The video is damaged or incomplete.") from error


def _decoded(clip: Any, video: Any) -> Iterator[Any]:
    """A camera's glitch must not cost the rest of the clip, so it is raised at the end."""
    import av

    damage = None
    for packet in clip.demux(video):
        try:
            yield from packet.decode()
        except av.InvalidDataError as error:
            damage = error
    if damage:
        raise damage


def _check_size(width: int, height: int) -> None:
    if width * height > current_limits().pixels:
        raise UnreadableImage("Its frames are larger than SAMEKIND_MAX_MEGAPIXELS allows.")
    if width * height > FRAME_PIXELS or max(width, height) > FRAME_SIDE:
        raise UnreadableImage(
            f"Its frames are {width:,} × {height:,} pixels. Shrink them to {FRAME_PIXELS // MEGA} "
            f"megapixels, with no side over {FRAME_SIDE:,}."
        )


def _at_rate(clip: Any, video: Any, rate: float) -> Iterator[tuple[float, Image.Image]]:
    if video.codec_context is None:
        raise UnreadableImage("The video's codec cannot be read. Save it as H.264.")
    _check_size(video.width, video.height)
    # A clip can change its size halfway. FFmpeg counts the padding of its rows too.
    video.codec_context.options = {"max_pixels": str(2 * FRAME_PIXELS)}
    video.codec_context.thread_count = 0  # As many as there are cores.
    step, shape = 1 / float(video.guessed_rate or 25), video.sample_aspect_ratio or 1
    start, seconds, due = None, -step, 0
    for frame in _decoded(clip, video):
        start = frame.time if start is None else start
        stated = None if frame.time is None else frame.time - start
        # Some cameras' files lack times, or start them again where recordings were joined.
        seconds = stated if stated is not None and stated > seconds else seconds + step
        if (seconds + TIME_SLACK) * rate >= due:
            due = math.floor((seconds + TIME_SLACK) * rate) + 1
            width = round(frame.width * shape) if 0.25 <= shape <= 4 else frame.width
            _check_size(max(width, frame.width), frame.height)
            picture = frame.to_image(width=max(width, 1))
            yield seconds, picture.rotate(90 * round(frame.rotation / 90), expand=True)
