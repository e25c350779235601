"""Images that are no stored file of their own: boxes, frames, and those that stay in place."""

import json

import av
import numpy as np
from PIL import ExifTags
from PIL import Image as Picture

from annotator.projects.models import Project
from tests.factories import CLASSES, give_label
from tests.releases.story.acting import (
    command,
    picture_of,
    run_jobs_as_if_large,
    send,
    write_photos,
)


def live(olive, photos, sources):
    settings = {"name": "Traps", "classes": CLASSES, "image_size": 16, "allow_new_classes": False}
    send(olive.post, "/api/v1/projects/", settings, "json")
    Project.objects.filter(slug="traps").update(seed=1)
    project = Project.objects.get(slug="traps")

    watched = write_photos(sources / "watched", 3, seed=6)
    command("import_images", "traps", watched, "--in-place", "--watch")
    for folder, seed, flags in ((sources / "boxed", 7, ["--in-place"]), (photos / "boxed", 8, [])):
        boxes = write_boxed_photo(folder, photos / f"boxes-{seed}.json", seed)
        command("import_images", "traps", folder, "--boxes", boxes, *flags)
    _write_camera_card(photos / "card")
    command("import_images", "traps", photos / "card", "--frame-rate", 2, "--subjects-from-capture")

    author = project.memberships.get().user
    for name in CLASSES:
        give_label(author, project.images.filter(role="pool", path__startswith=name).first(), name)
    give_label(author, project.images.get(path__startswith="7.png#xywh=0,"), "apple")
    run_jobs_as_if_large()
    for box in project.boxes.all():
        send(olive.get, f"/images/{box.pk}/thumbnail")

    (watched / "lime" / "6-2.png").unlink()
    (watched / "plum" / "6-2.png").write_bytes((watched / "apple" / "6-2.png").read_bytes())
    command("sources", "traps")
    run_jobs_as_if_large()
    assert set(project.images.values_list("fault", flat=True)) == {"", "missing", "changed"}


def write_boxed_photo(folder, file, seed):
    """The fruits side by side, and a COCO file with a box round each."""
    folder.mkdir(parents=True)
    rng = np.random.default_rng(seed)
    pixels = np.hstack([picture_of(name, rng) for name in CLASSES])
    Picture.fromarray(pixels).save(folder / f"{seed}.png")
    boxes = [
        {"id": n, "image_id": 1, "category_id": n, "bbox": [8 * n, 0, 8, 6], "score": 0.9}
        for n in range(len(CLASSES))
    ]
    images = [{"id": 1, "file_name": f"{seed}.png", "width": 24, "height": 6}]
    categories = [{"id": n, "name": name} for n, name in enumerate(CLASSES)]
    file.write_text(json.dumps({"images": images, "annotations": boxes, "categories": categories}))
    return file


def _write_camera_card(folder):
    """A photo that says when it was taken, and a clip in which each fruit passes."""
    folder.mkdir()
    rng, exif = np.random.default_rng(9), Picture.Exif()
    exif[ExifTags.Base.Make] = "Made-up"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2024:05:01 10:03:22"
    picture_of("plum", rng).save(folder / "still.jpg", exif=exif)
    with av.open(folder / "clip.mp4", "w") as clip:
        video = clip.add_stream("mpeg4", rate=2, width=16, height=16)
        for name in CLASSES:
            clip.mux(video.encode(av.VideoFrame.from_image(picture_of(name, rng, (16, 16)))))
        clip.mux(video.encode())
