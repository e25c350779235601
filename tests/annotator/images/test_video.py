import csv
import io
import re

import av
import numpy as np
import pytest
from django.core.management import CommandError

from annotator.backups.files import walk
from annotator.image_imports import clips, job, starting
from annotator.images import storage
from tests.factories import give_label
from training.imaging import UnreadableImage, decode
from training.imaging.video import frames_of

pytestmark = pytest.mark.django_db


def scene(place, noise_seed=None):
    """A small red animal on a grey field, at one of several places."""
    pixels = np.full((96, 160, 3), 110.0)
    pixels[8:16, 8 + 16 * place : 16 + 16 * place] = 230, 20, 20
    if noise_seed is not None:
        pixels += np.random.default_rng(noise_seed).normal(0, 4, pixels.shape)
    return pixels.clip(0, 255).astype(np.uint8)


def clip(scenes, container="mp4", codec="mpeg4", rotation=0, first_time=0):
    """Ten frames a second."""
    file = io.BytesIO()
    with av.open(file, "w", container) as writer:
        video = writer.add_stream(codec, rate=10, width=160, height=96, bit_rate=2_000_000)
        video.pix_fmt = "rgb24" if codec == "png" else "yuv420p"
        if rotation:
            video.set_display_rotation(rotation)
        for number, pixels in enumerate(scenes, first_time):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts = number
            writer.mux(video.encode(frame))
        writer.mux(video.encode())
    return file.getvalue()


def times(data, rate):
    return [round(frame.seconds, 3) for frame in frames_of(io.BytesIO(data), rate)]


@pytest.mark.parametrize(
    ("container", "codec"), [("mp4", "h264"), ("avi", "mpeg4"), ("webm", "vp9"), ("mpegts", "h264")]
)
def test_frames_come_at_the_rate(container, codec):
    data = clip(map(scene, range(9)), container, codec, first_time=0 if container == "avi" else 30)
    assert times(data, 2.5) == [0, 0.4, 0.8]
    assert times(data, 50) == [number / 10 for number in range(9)]


def test_noise_and_a_return_make_no_new_frame_but_a_small_movement_does():
    places = [0, 0, 0, 1, 1, 0, 0, 2]
    assert times(clip([scene(p, seed) for seed, p in enumerate(places)]), 10) == [0, 0.3, 0.7]


def test_a_phone_held_upright_gives_upright_frames():
    (frame,) = frames_of(io.BytesIO(clip([scene(0)], rotation=-90)), 1)
    picture = decode(frame.jpeg)
    assert picture.size == (frame.width, frame.height) == (96, 160)
    assert picture.getpixel((84, 12))[0] > 200  # Turned clockwise, top left becomes top right.


def test_a_glitch_costs_only_its_own_frames():
    data = bytearray(clip(map(scene, range(5)), codec="png"))
    third = [found.start() for found in re.finditer(b"\x89PNG", data)][2]
    data[third : third + 40] = bytes(40)
    seconds = []
    with pytest.raises(UnreadableImage, match="damaged"):
        for frame in frames_of(io.BytesIO(data), 10):
            seconds.append(round(frame.seconds, 3))
    assert seconds == [0, 0.1, 0.3, 0.4]


def test_a_playlist_is_not_followed(tmp_path, monkeypatch):
    (tmp_path / "other.mp4").write_bytes(clip([scene(0)]))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UnreadableImage, match="damaged"):
        times(b"ffconcat version 1.0\nfile other.mp4\n", 1)


def test_frames_keep_their_clip_and_time(project, owner, command, folder, tmp_path, monkeypatch):
    good = clip([scene(0), scene(0), scene(1)])
    source = folder({"=site/a.MP4": good, "cut.mp4": good[:200], "photo.png": 1})
    said = command("import_images", "fruit", source, "--frame-rate", "10")
    assert "Skipped: cut.mp4: The video is damaged or incomplete." in said
    assert "3 images added, 1 file skipped." in said
    assert dict(project.images.values_list("path", "subject")) == {
        "=site/a.MP4#t=0.000": "=site/a.MP4",
        "=site/a.MP4#t=0.200": "=site/a.MP4",
        "photo.png": "",
    }
    assert good not in map(storage.read, walk("projects"))

    give_label(owner, project.images.get(path__endswith="0.200"), "lime")
    command("export", "fruit", tmp_path / "out", "--format", "folders")
    rows = list(csv.DictReader((tmp_path / "out/labels.csv").open(encoding="utf-8-sig")))
    named = [(row["clip"].removeprefix("./"), row["seconds"]) for row in rows]
    assert named == [("=site/a.MP4", "0.0"), ("=site/a.MP4", "0.2"), ("", "")]
    assert rows[1]["copy"] == "lime/a-t-0-200.jpg"

    (source / "cut.mp4").unlink()
    monkeypatch.setattr(clips, "frames_of", None)  # A known clip is not decoded again.
    assert "3 already there" in command("import_images", "fruit", source, "--frame-rate", "10")


def test_a_clip_that_was_stopped_halfway_is_finished(project, run_import, folder, monkeypatch):
    video = folder({"a.mp4": clip(map(scene, range(5)))}) / "a.mp4"
    monkeypatch.setattr(clips, "FRAMES_AT_ONCE", 2)
    with monkeypatch.context() as patch:
        save = job.save_batch
        patch.setattr(job, "save_batch", lambda *batch: (save(*batch), 1 / 0))
        assert run_import(video, frame_rate=10).state == "failed"
    assert project.images.count() == 2
    assert run_import(video, frame_rate=10).result["added"] == 3


def test_video_says_what_it_needs(project, command, folder, monkeypatch):
    source = folder({"a.mp4": clip([scene(0)])})
    with pytest.raises(CommandError, match="--frame-rate"):
        command("import_images", "fruit", source)
    monkeypatch.setattr(starting, "find_spec", lambda name: None)
    with pytest.raises(CommandError, match=r"pip install '\.\[video\]'"):
        command("import_images", "fruit", source, "--frame-rate", "1")


def test_vast_frames_are_refused(monkeypatch):
    monkeypatch.setattr("training.imaging.video.FRAME_PIXELS", 160 * 95)
    with pytest.raises(UnreadableImage, match="160 × 96 pixels"):
        times(clip([scene(0)]), 1)
