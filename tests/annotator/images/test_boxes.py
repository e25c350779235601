import io
import json

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.urls import reverse
from PIL import Image as Picture
from pycocotools.coco import COCO

from annotator.backups.files import walk
from annotator.erasing.images import remove_test_set
from annotator.image_imports.job_kinds import IMPORT
from annotator.images import storage
from annotator.images.models import Box, ImageRole
from annotator.images.pixels import model_pixels
from annotator.knowledge.labels import load_labelling
from annotator.projects.classes import current_names
from annotator.projects.models import Project
from tests.factories import CLASSES, COLOURS, give_label, run_jobs
from training.imaging import decode, sources

pytestmark = pytest.mark.django_db
PLACES = {name: [8 + 40 * number, 16, 32, 24] for number, name in enumerate(CLASSES)}


def write_scenes(folder, count, categories=CLASSES):
    """Photos with a patch of each class's colour, and the COCO file that is returned."""
    (folder / "site").mkdir(parents=True)
    rng, whole = np.random.default_rng(0), {"images": [], "annotations": []}
    for number in range(count):
        pixels = np.full((64, 128, 3), 128.0)
        for kind, (name, (x, y, w, h)) in enumerate(PLACES.items()):
            pixels[y : y + h, x : x + w] = rng.normal(COLOURS[name], 12, (h, w, 3))
            box = {"bbox": PLACES[name], "score": 0.9 - kind / 10}
            whole["annotations"].append({"image_id": number, "category_id": kind} | box)
        Picture.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"site/{number}.png")
        whole["images"].append({"id": number, "file_name": f"site/{number}.png"})
    whole["categories"] = [{"id": kind, "name": name} for kind, name in enumerate(categories)]
    (folder / "boxes.json").write_text(json.dumps(whole))
    return folder / "boxes.json"


def boxes_of(project, name):
    return project.images.filter(path__endswith="#xywh={},{},{},{}".format(*PLACES[name]))


@pytest.mark.parametrize("how", [[], ["--in-place"]])
def test_each_box_is_an_image_of_its_photo(
    project, annotator, as_user, command, tmp_path, picture, monkeypatch, how
):
    boxes = write_scenes(tmp_path / "photos", 2)
    (boxes.parent / "empty.png").write_bytes(picture(1))
    arguments = "import_images", "fruit", boxes.parent, "--boxes", boxes, *how
    assert "4 images added, 1 photo with no box." in command(*arguments, "--min-confidence", "0.8")
    assert sum("originals" in name for name in walk("projects")) == (0 if how else 2)

    lime = boxes_of(project, "lime").get(subject="site/0.png")
    patch = decode(boxes.parent / "site/0.png").crop((48, 16, 80, 40))
    assert decode(storage.read_original(lime)).tobytes() == patch.tobytes()
    _, pixels = model_pixels(list(boxes_of(project, "lime")), 16)
    assert np.allclose(pixels.mean(axis=(1, 2)), COLOURS["lime"], atol=4)
    screen, context = (
        decode(as_user(annotator).get(f"/images/{lime.pk}/{name}").content)
        for name in ("screen", "context")
    )
    assert (screen.size, context.size) == ((32, 24), (128, 64))
    assert context.getpixel((47, 20)) == context.getpixel((80, 20)) == (255, 255, 0)
    assert context.crop((48, 16, 80, 40)).tobytes() == patch.tobytes()

    # A lower threshold adds boxes, and needs no second look at the photos.
    monkeypatch.setattr("annotator.image_imports.examining.decode_with_details", None)
    assert "2 images added, 4 already there" in command(*arguments)
    monkeypatch.undo()
    assert "3 images added" in command("import_images", "fruit", boxes.parent, *how)


def test_a_box_of_a_large_jpeg_is_cut_from_a_reduced_decoding(project, run_import, folder):
    photo, file = Picture.new("RGB", (2001, 1501), "white"), io.BytesIO()
    photo.paste("red", (1001, 701, 2001, 1501))
    photo.save(file, "JPEG")
    box = {"category": "animal", "confidence": 0.9, "bbox": [1001, 701, 2500, 1501]}
    boxes = json.dumps([{"file": "a.jpg", "detections": [box]}]).encode()
    run_import(folder({"a.jpg": file.getvalue()}), boxes=boxes)
    cut = storage.decode_image(project.images.get(), 64)
    assert cut.size == (125, 100)
    assert np.allclose(np.asarray(cut)[2:, 2:], (255, 0, 0), atol=12)


def test_boxes_follow_their_photo_in_place(project, command, tmp_path, monkeypatch):
    boxes = write_scenes(tmp_path / "photos", 2)
    command("import_images", "fruit", boxes.parent, "--boxes", boxes, "--in-place")
    moved = boxes.parent.rename(tmp_path / "moved")
    (moved / "site/1.png").unlink()
    (moved / "site/0.png").touch()
    read, real = [], sources._read
    monkeypatch.setattr(sources, "_read", lambda path: read.append(path) or real(path))
    said = command("sources", "fruit", "--moved-to", moved)
    assert said.startswith("Missing: site/1.png\nSource") and "6 images in place, 3 missing" in said
    assert read == [str(moved / "site/0.png")]


def test_coco_comes_back_with_the_classes(project, owner, command, tmp_path):
    boxes = write_scenes(tmp_path / "photos", 2)
    with pytest.raises(CommandError, match="has no boxes"):
        command("export", "fruit", tmp_path / "none", "--format", "coco")
    command("import_images", "fruit", boxes.parent, "--boxes", boxes)
    project.classes.filter(name="lime").update(name="limão")
    give_label(owner, boxes_of(project, "lime").get(subject="site/1.png"), "limão")
    boxes_of(project, "plum").update(excluded=True)

    said = command("export", "fruit", tmp_path / "out", "--format", "coco")
    assert "Boxes: 4 (1 answered; 3 with no class yet)" in said
    loaded = COCO(tmp_path / "out/annotations.json")
    (box,) = loaded.loadAnns(loaded.getAnnIds(catIds=loaded.getCatIds(["limão"])))
    assert (box["bbox"], box["source"], box["score"]) == (PLACES["lime"], "answered", 0.8)
    photo = loaded.imgs[box["image_id"]]
    assert (photo["file_name"], photo["width"], photo["height"]) == ("site/1.png", 128, 64)
    again = "import_images", "fruit", boxes.parent, "--boxes", tmp_path / "out/annotations.json"
    assert "0 images added, 4 already there" in command(*again)


def test_coco_comes_back_with_the_groups(project, command, tmp_path):
    Project.objects.update(purpose="individuals")
    boxes = write_scenes(tmp_path / "photos", 4)
    command("import_images", "fruit", boxes.parent, "--boxes", boxes, "--categories", "none")
    command("train", "fruit")
    command("export", "fruit", tmp_path / "out", "--format", "coco")
    loaded = COCO(tmp_path / "out/annotations.json")
    assert len(loaded.anns) == 12 and not Box.objects.exclude(category="").exists()
    for box in loaded.anns.values():
        assert loaded.cats[box["category_id"]]["name"] == f"group {box['group']}"


def test_categories_are_evidence_that_answers_can_overrule(project, owner, command, tmp_path):
    def labels(name):
        command("train", "fruit")
        labelling, names = load_labelling(project), current_names(project)
        found = [
            labelling.of(image.pk) for image in boxes_of(project, name).filter(statements=None)
        ]
        return {(names.get(label.class_id), label.source) for label in found}

    boxes = write_scenes(tmp_path / "photos", 20, categories=["LIME", "Plum", "apple"])
    command("import_images", "fruit", boxes.parent, "--boxes", boxes)
    assert labels("apple") == {("lime", "predicted")}
    assert not project.answers.exists()

    for name in CLASSES:
        for image in boxes_of(project, name).filter(role=ImageRole.POOL)[:2]:
            give_label(owner, image, name)
    assert labels("apple") == {("apple", "predicted")}


def test_erasing_a_box_takes_its_photo(project, owner, browse, command, tmp_path):
    boxes = write_scenes(tmp_path / "photos", 2)
    arguments = "import_images", "fruit", boxes.parent, "--boxes", boxes
    command(*arguments)
    box, client = boxes_of(project, "lime").get(subject="site/0.png"), browse(owner)
    client.get(f"/images/{box.pk}/context")
    page = reverse("erasing:image", args=["fruit", box.pk])
    assert "A photo and all its boxes are erased together" in client.get(page).content.decode()
    client.post(page)

    assert set(project.images.values_list("subject", flat=True)) == {"site/1.png"}
    assert list(map(storage.read, walk("projects"))) == [(boxes.parent / "site/1.png").read_bytes()]
    assert "0 images added" in command(*arguments)


def test_removing_test_images_spares_a_photo_that_boxes_still_use(project, command, tmp_path):
    boxes = write_scenes(tmp_path / "photos", 1)
    command("import_images", "fruit", boxes.parent, "--boxes", boxes)
    command("import_images", "fruit", boxes.parent, "--labels", "test", "--class-level", "1")
    assert remove_test_set(project) == 1
    assert len(model_pixels(list(project.images.all()), 8)[0]) == 3


def test_boxes_come_with_an_upload(project, owner, as_user, tmp_path):
    boxes = write_scenes(tmp_path / "photos", 1, categories=["Apple", "fox", "fox"])
    client, route = as_user(owner), "/api/v1/projects/fruit/image-imports/"
    options = {"boxes": SimpleUploadedFile("b.json", boxes.read_bytes()), "categories": "classes"}
    route += f"{client.post(route, options, 'multipart').json()['id']}/"
    photo = SimpleUploadedFile("0.png", (boxes.parent / "site/0.png").read_bytes())
    client.post(f"{route}files/", {"file": photo}, "multipart")
    client.post(f"{route}start/")
    run_jobs(IMPORT)
    assert project.images.count() == 3
    assert list(current_names(project).values()) == [*CLASSES, "fox"]
