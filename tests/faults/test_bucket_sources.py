"""Images that stay in a bucket, on a real S3 server."""

from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from annotator.core import backends
from annotator.core.object_store import ObjectStore
from annotator.erasing.pages import erase_project
from annotator.image_imports.job_kinds import IMPORT
from annotator.images import cache, storage
from annotator.images.pixels import model_pixels
from annotator.images.renditions import rendition_of
from tests import servers
from tests.annotator.images.conftest import picture  # noqa: F401
from tests.annotator.images.test_video import clip, scene
from tests.factories import run_jobs

pytestmark = [pytest.mark.faults, pytest.mark.django_db]
PLACE = f"s3://{servers.ObjectStore.BUCKET}"


@pytest.fixture(scope="module")
def server():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        with servers.ObjectStore() as running:
            for name, value in running.variables().items():
                patch.setenv(name.replace("_S3_", "_SOURCE_S3_"), value)
            yield running


@pytest.fixture
def bucket(server):
    return ObjectStore(**backends.file_storage(server.variables())["OPTIONS"]).bucket


def command(*arguments):
    said = StringIO()
    call_command(*arguments, stdout=said, stderr=StringIO())
    return said.getvalue()


def held(bucket, prefix):
    return {each.key: each.e_tag for each in bucket.objects.filter(Prefix=prefix)}


def test_a_bucket_is_read_watched_and_moved(project, bucket, picture):  # noqa: F811
    files = {"lime/ä +1.png": picture(1), "plum/2.png": picture(2), "plum/3.png": picture(3)}
    for path, data in {**files, ".hidden": b"?"}.items():
        bucket.put_object(Key=f"one/{path}", Body=data)
    bucket.put_object(Key="one-more/4.png", Body=picture(4))
    bucket.put_object(Key="one/clip.mp4", Body=clip([scene(0), scene(1)]))
    options = "--in-place", "--watch", "--frame-rate", "10"
    assert "5 images added." in command("import_images", "fruit", f"{PLACE}/one/", *options)
    photos = project.images.exclude(kept_in=None)
    assert {image.path: storage.read_original(image) for image in photos.all()} == files

    bucket.Object("one/plum/2.png").delete()
    bucket.put_object(Key="one/plum/3.png", Body=picture(33))
    assert len(model_pixels(list(photos.all()), 8)[0]) == 1
    assert command("sources", "fruit").startswith("Missing: plum/2.png\nChanged: plum/3.png\n")
    run_jobs(IMPORT)
    assert photos.filter(path="plum/3.png").count() == 2

    for path, data in files.items():
        bucket.put_object(Key=f"two/{path}", Body=data)
    before = held(bucket, "one"), held(bucket, "two")
    assert "4 images in place, 1 changed." in command(
        "sources", "fruit", "--moved-to", f"{PLACE}/two"
    )
    erase_project(project)
    assert (held(bucket, "one"), held(bucket, "two")) == before


def test_wrong_addresses_and_keys_are_explained(project, bucket, monkeypatch):
    with pytest.raises(CommandError, match="There is no bucket 'absent'"):
        command("import_images", "fruit", "s3://absent/photos", "--in-place")
    with pytest.raises(CommandError, match="No image was found in nothing"):
        command("import_images", "fruit", f"{PLACE}/nothing", "--in-place")
    assert not project.sources.exists()
    monkeypatch.setenv("SAMEKIND_SOURCE_S3_SECRET_KEY", "mistyped")
    with pytest.raises(CommandError, match=r"was refused .* SAMEKIND_SOURCE_S3_"):
        command("import_images", "fruit", f"{PLACE}/one", "--in-place")


def test_the_cache_may_share_the_bucket(project, server, bucket, picture, settings):  # noqa: F811
    ours = backends.file_storage(server.variables() | {"SAMEKIND_S3_PREFIX": "both/ours"})
    settings.STORAGES = settings.STORAGES | {"default": ours}
    for number in range(2):
        bucket.put_object(Key=f"both/{number}.jpg", Body=picture(number, "JPEG", (300, 300)))
    command("import_images", "fruit", f"{PLACE}/both", "--in-place")
    sizes = [len(rendition_of(image, "screen")) for image in project.images.all()]
    assert sorted(size for _, _, size in cache.entries()) == sorted(sizes)

    assert "0 images added, 2 already there." in command("import_images", "fruit", f"{PLACE}/both")
    with pytest.raises(CommandError, match="among SameKind's own files"):
        command("import_images", "fruit", f"{PLACE}/both/ours/projects/1", "--in-place")
    cache.trim(max(sizes))
    assert len(list(cache.entries())) == 1


def test_nothing_is_lost_while_the_server_is_down(project, server, bucket, picture):  # noqa: F811
    for number in range(3):
        bucket.put_object(Key=f"down/{number}.png", Body=picture(number))
    command("import_images", "fruit", f"{PLACE}/down", "--in-place")
    server.kill()
    try:
        assert model_pixels(list(project.images.all()), 8)[0] == []
        assert project.sources.get().trouble.startswith(f"Cannot reach {PLACE}/down.")
    finally:
        server.start()
    assert "3 images in place." in command("sources", "fruit")
    assert len(model_pixels(list(project.images.all()), 8)[0]) == 3
