"""The demo's photos: a sample of Imagenette, whose address and checksum torchvision keeps."""

import socket
import sys
from contextlib import redirect_stdout
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from annotator.core import home

PER_CLASS = 60
SILENCE_SECONDS = 15
INSTRUCTIONS = (
    "Two photos are the same class when they show the same kind of thing, such as two churches.\n\n"
    "The photos and their true classes come from Imagenette, by Jeremy Howard (fast.ai), which is "
    "a part of ImageNet (Deng and others, 2009). They belong to the people who took them, and "
    "ImageNet offers them for non-commercial research and education."
)


def fetch_photos(archive: Path) -> list[str]:
    """Write a zip of class folders, and return their names. There are none if it fails."""
    print(
        "Downloading the demo's photos, once: Imagenette, by fast.ai from ImageNet (about 100 MB). "
        "To do without them, press Ctrl-C and start with --demo-images digits.",
        file=sys.stderr,
    )
    with TemporaryDirectory(dir=home.create() / "tmp") as folder:
        try:
            names = _download(folder)
        except (OSError, HTTPException, RuntimeError) as error:  # The last is a wrong checksum.
            print(
                f"The photos could not be fetched ({error}), so the demo shows digits. "
                "To try again later, run: samekind start --demo --demo-images photos",
                file=sys.stderr,
            )
            return []
        with ZipFile(archive, "w") as files:
            for code, name in names.items():
                for photo in sorted(Path(folder).glob(f"*/val/{code}/*"))[:PER_CLASS]:
                    files.writestr(f"{name}/{photo.name}", photo.read_bytes())
    return list(names.values())


def _download(folder: str) -> dict[str, str]:
    """Each class folder's name in words."""
    from torchvision.datasets import Imagenette  # Slow to import, and needed once.

    usual = socket.getdefaulttimeout()
    socket.setdefaulttimeout(SILENCE_SECONDS)  # torchvision would wait for ever.
    try:
        with redirect_stdout(sys.stderr):  # The sign-in link is all that `start` writes there.
            photos = Imagenette(folder, split="val", size="160px", download=True)
    finally:
        socket.setdefaulttimeout(usual)
    return {code: names[0] for code, names in zip(photos.wnids, photos.classes, strict=True)}
