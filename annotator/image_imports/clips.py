"""A video's frames as images. The frames are stored, and the clip never is."""

import hashlib
from collections.abc import Callable, Iterator

from annotator.image_imports.examining import ERASED, Found, Skipped
from annotator.image_imports.files import fingerprint
from annotator.images import fragments, storage
from annotator.images.bulk import in_parts
from annotator.images.models import ImageImport, ImagePath
from training.imaging import SourceFile, UnreadableImage
from training.imaging.video import frames_of

FRAMES_AT_ONCE = 50


def clip_fingerprint(origin: ImageImport, file: SourceFile) -> int:
    return fingerprint(origin.project_id, file, f"@{origin.frame_rate:g}")


def known_frames(origin: ImageImport, file: SourceFile) -> list[Found]:
    """Of a clip that was read to its end at this rate, and whose frames are all still stored."""
    rows = ImagePath.objects.filter(fingerprint=clip_fingerprint(origin, file))
    frames = [
        Found(file, sha256, fragment=path.removeprefix(file.path))
        for path, sha256 in rows.order_by("id").values_list("path", "image__sha256")
    ]
    return frames if all(storage.is_stored(origin.project_id, f.sha256) for f in frames) else []


def frame_batches(
    origin: ImageImport, file: SourceFile, tick: Callable[[], None]
) -> Iterator[list[Found | Skipped]]:
    """The caller saves each batch before it asks for the next."""
    if known := known_frames(origin, file):
        yield from map(list, in_parts(known))
        return
    project, rate = origin.project, origin.frame_rate or 1
    batch: list[Found | Skipped] = []
    paths: dict[str, str] = {}
    try:
        with file.open() as stream:
            for seconds, jpeg, width, height in frames_of(stream, rate, tick):
                sha256, fragment = hashlib.sha256(jpeg).hexdigest(), fragments.of_frame(seconds)
                if project.erased_images.filter(sha256=sha256).exists():
                    batch.append(ERASED)
                    continue
                storage.require_room(len(jpeg))
                storage.put_original(project.pk, sha256, jpeg)
                batch.append(Found(file, sha256, width, height, "JPEG", fragment=fragment))
                paths[file.path + fragment] = sha256
                if len(batch) >= FRAMES_AT_ONCE:
                    yield batch
                    batch = []
    except UnreadableImage as error:
        note = f"{error} The frames that could be read came in." if paths else str(error)
        yield [*batch, Skipped(file.path, note)]
        return
    yield batch
    # Only now, or an import that was stopped halfway would take the clip for done.
    for part in in_parts(paths, 400):
        ours = ImagePath.objects.filter(image__project=project, path__in=part)
        rows = ours.filter(image__sha256__in=[paths[path] for path in part])
        rows.update(fingerprint=clip_fingerprint(origin, file))
