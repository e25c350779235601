import io

import numpy as np
import pytest
from django.core.files.storage import default_storage
from PIL import Image as Picture
from rest_framework.test import APIClient

from annotator.images import storage
from annotator.images.models import screen_url, thumbnail_url
from annotator.images.pixels import model_pixels
from tests.factories import make_images
from training.imaging import decode_square


@pytest.fixture
def photo(project, folder, run_import):
    """A phone's sideways JPEG, whose top left is white once it is upright."""
    upright = Picture.new("RGB", (900, 1800))
    upright.paste("white", (0, 0, 450, 450))
    exif = Picture.Exif()
    exif[274], exif[270] = 6, "secret"
    stream = io.BytesIO()
    upright.rotate(90, expand=True).save(stream, "JPEG", exif=exif, comment="secret")
    run_import(folder({"secret/secret.jpg": stream.getvalue()}))
    return project.images.get()


def test_members_get_upright_pixels_and_nothing_else(photo, annotator, as_user):
    client = as_user(annotator)
    full_url = "/images/{}/full".format
    sizes = {screen_url: (800, 1600), thumbnail_url: (128, 256), full_url: (900, 1800)}
    for url, size in sizes.items():
        reply = client.get(url(photo.pk), HTTP_ACCEPT="image/jpeg")
        shown = Picture.open(io.BytesIO(reply.content))
        assert (shown.size, reply["Content-Type"]) == (size, "image/jpeg")
        assert shown.getpixel((10, 10)) == (255, 255, 255)
        assert b"secret" not in reply.serialize()
        assert not {"Last-Modified", "ETag", "Content-Disposition"} & set(reply.headers)
        assert reply["Cache-Control"].startswith("private, max-age=")


def test_a_rendition_is_made_once_and_erased_with_its_image(photo, owner, as_user):
    client = as_user(owner)
    first = client.get(screen_url(photo.pk)).content
    default_storage.delete(storage.original_name(photo.project_id, photo.sha256))
    assert client.get(screen_url(photo.pk)).content == first

    storage.delete_files(photo)
    reply = client.get(screen_url(photo.pk))
    assert (reply.status_code, "lost" in reply.json()["detail"]) == (404, True)


def test_a_tiny_image_is_sent_without_loss(project, owner, as_user, folder, picture, run_import):
    run_import(folder({"a.png": 1}))
    reply = as_user(owner).get(screen_url(project.images.get().pk))
    sent, original = (Picture.open(io.BytesIO(data)) for data in (reply.content, picture(1)))
    assert sent.tobytes() == original.tobytes()


def test_others_cannot_tell_that_an_image_exists(project, outsider, as_user):
    [image] = make_images(project, 1)
    client = as_user(outsider)
    replies = [client.get(screen_url(pk)) for pk in (image.pk, 1, 10**30)]
    assert len({(reply.status_code, reply.content) for reply in replies}) == 1
    assert replies[0].status_code == 404
    assert APIClient().get(screen_url(image.pk)).status_code == 401


def test_the_preview_is_what_the_model_sees(photo, owner, as_user):
    ids, pixels = model_pixels([photo], 48)
    reply = as_user(owner).get(f"/images/{photo.pk}/model?size=48")

    assert ids == [photo.pk]
    assert pixels[0, 2, 2].tolist() == [255, 255, 255]
    assert np.array_equal(pixels[0], Picture.open(io.BytesIO(reply.content)))
    assert np.array_equal(pixels[0], decode_square(storage.read_original(photo), 48))
    assert as_user(owner).get(f"/images/{photo.pk}/model?size=99999").status_code == 400


def test_a_lost_file_is_left_out_of_the_models_pixels(project, photo):
    ids, pixels = model_pixels([*make_images(project, 1), photo], 16)
    assert (ids, pixels.shape) == ([photo.pk], (1, 16, 16, 3))


def test_the_list_is_paged_and_not_for_annotators(project, photo, reviewer, annotator, as_user):
    make_images(project, 2)
    client = as_user(reviewer)
    first = client.get("/api/v1/projects/fruit/images/?limit=2").json()
    second = client.get(first["next"]).json()

    listed = {row["id"]: row for row in first["results"] + second["results"]}
    assert (len(listed), second["next"]) == (3, None)
    expected = {"path": "secret/secret.jpg", "sha256": photo.sha256, "width": 900, "height": 1800}
    assert listed[photo.pk].items() >= expected.items()
    assert client.get(listed[photo.pk]["url"]).status_code == 200
    assert as_user(annotator).get("/api/v1/projects/fruit/images/").status_code == 403
