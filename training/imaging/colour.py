"""Any of Pillow's modes to the 8-bit sRGB picture that a person expects to see."""

import functools
import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageStat

DEEP_MODES = frozenset({"I", "F", "I;16", "I;16L", "I;16B", "I;16N"})
# 16-bit values that span less than this come from a sensor of 14 bits or fewer.
NARROW_SPAN = 2**14
_NEARLY_WHITE = 235


def to_rgb(image: Image.Image) -> Image.Image:
    """The image in RGB, with no metadata. May return `image` itself."""
    profile = image.info.get("icc_profile")
    if image.mode in DEEP_MODES:
        image, profile = _from_deep_grey(image), None
    alpha = None
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
    image = _to_srgb(image, profile)
    if alpha is not None:
        image = _flatten(image, alpha)
    image.info = {}
    return image


def to_eight_bits(values: NDArray[np.generic]) -> NDArray[np.uint8]:
    """Scale deep samples, of any shape, to a visible picture.

    A picture that uses the 16-bit range keeps its tones. Any other is stretched between its 0.1st
    and 99.9th percentiles, so that a few hot pixels do not leave the rest black.
    """
    samples = values.astype(np.float32)
    finite = samples[np.isfinite(samples)] if values.dtype.kind == "f" else samples.ravel()
    low, high = _visible_range(finite) if finite.size else (0.0, 1.0)
    samples -= low
    samples *= 255 / (high - low)
    return np.nan_to_num(samples, copy=False).clip(0, 255).round().astype(np.uint8)


def _visible_range(samples: NDArray[np.float32]) -> tuple[float, float]:
    # An odd step does not fall in with the columns of a picture that is a power of two wide.
    low, high = np.percentile(samples[:: samples.size // 500_000 | 1], [0.1, 99.9])
    if low == high:
        low, high = samples.min(), samples.max()
    if low == high or (high - low >= NARROW_SPAN and low >= 0 and high <= 65535):
        return 0.0, 65535.0
    return float(low), float(high)


def _from_deep_grey(image: Image.Image) -> Image.Image:
    values = np.asarray(image)
    grey = Image.fromarray(to_eight_bits(values))
    if (clear := image.info.get("transparency")) is not None:
        grey.putalpha(Image.fromarray(values != clear).convert("L"))
    return grey


def _to_srgb(image: Image.Image, profile: object) -> Image.Image:
    if image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGB")
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    return image if image.mode == "RGB" else image.convert("RGB")


@functools.lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the profile is sRGB already, broken, or for another mode."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" in ImageCms.getProfileDescription(source):
            return None
        # Without its one-pixel cache, a transform can be shared between threads.
        flags = ImageCms.Flags.NOCACHE | ImageCms.Flags.BLACKPOINTCOMPENSATION
        target = ImageCms.createProfile("sRGB")
        return ImageCms.buildTransform(source, target, mode, "RGB", flags=flags)
    except (OSError, ImageCms.PyCMSError):
        return None


def _flatten(image: Image.Image, alpha: Image.Image) -> Image.Image:
    """Lay the picture on white, or on dark grey where it is itself white and would vanish."""
    shown = ImageStat.Stat(image.convert("L"), alpha)
    is_white = shown.count[0] > 0 and shown.mean[0] > _NEARLY_WHITE and shown.stddev[0] < 20
    ground = Image.new("RGB", image.size, (64, 64, 64) if is_white else (255, 255, 255))
    ground.paste(image, mask=alpha)
    return ground
