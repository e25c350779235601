"""When a photo was taken and with which camera, as its EXIF data says."""

from datetime import datetime
from typing import NamedTuple, Self

from PIL import ExifTags, Image

MAX_CAMERA_LENGTH = 200


class Capture(NamedTuple):
    camera: str  # Empty where the file names none.
    time: datetime  # By the camera's clock.

    def __str__(self) -> str:
        return f"{self.time.isoformat()} {self.camera}"

    @classmethod
    def parse(cls, text: str) -> Self:
        time, _, camera = text.partition(" ")
        return cls(camera, datetime.fromisoformat(time))


def capture_of(opened: Image.Image) -> Capture | None:
    """The plain `DateTime` is no use, as editors overwrite it."""
    if "exif" not in opened.info and opened.format != "TIFF":
        return None
    try:
        general = opened.getexif()
        photo = general.get_ifd(ExifTags.IFD.Exif)
        taken = _text(photo[ExifTags.Base.DateTimeOriginal])
        time = datetime.fromisoformat(taken[:10].replace(":", "-") + "T" + taken[11:19])
        make, model = (_text(general.get(tag)) for tag in (ExifTags.Base.Make, ExifTags.Base.Model))
        serial = _text(photo.get(ExifTags.Base.BodySerialNumber))
    except Exception:  # Missing, blank or broken, which is no reason to refuse good pixels.
        return None
    parts = ["" if model.startswith(make) else make, model, serial]
    return Capture(" ".join(filter(None, parts))[:MAX_CAMERA_LENGTH], time.replace(tzinfo=None))


def _text(value: object) -> str:
    text = value.decode(errors="ignore") if isinstance(value, bytes) else str(value or "")
    return " ".join("".join(filter(str.isprintable, text)).split())
