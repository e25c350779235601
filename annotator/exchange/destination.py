"""Fills a user's folder all at once, and never overwrites anything but an earlier export."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from annotator.core.errors import Refusal
from annotator.exchange.manifest import MANIFEST, read_manifest

DRAFT_PREFIX = ".samekind-unfinished-"
HARMLESS = (".DS_Store", ".git", ".gitattributes", ".gitignore", ".gitkeep")


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """Yields a draft folder, whose contents move into `folder` if the block ends well."""
    is_new = not folder.exists()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for abandoned in folder.glob(f"{DRAFT_PREFIX}*"):  # left by an export that was killed
            shutil.rmtree(abandoned)
        earlier = _earlier_export(folder)
        with tempfile.TemporaryDirectory(prefix=DRAFT_PREFIX, dir=folder) as draft:
            yield Path(draft)
            for file in earlier:
                file.unlink()
            for entry in sorted(Path(draft).iterdir()):
                entry.rename(folder / entry.name)
    except OSError as error:
        raise Refusal(f"Cannot write to {folder}: {error.strerror or error}.") from error
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # succeeds only if nothing was written


def _earlier_export(folder: Path) -> list[Path]:
    """The files to replace. Folders are never replaced, as the user may have added to them."""
    entries = [entry for entry in folder.iterdir() if entry.name not in HARMLESS]
    ours = set()
    if (folder / MANIFEST).is_file():
        ours = {MANIFEST, *read_manifest((folder / MANIFEST).read_bytes()).get("files", ())}
    for entry in entries:
        if entry.name not in ours or not entry.is_file():
            raise Refusal(f"{folder} is not empty: it holds {entry.name}. Name a new or empty one.")
    return entries
