import numpy as np
import pytest

from annotator.gallery.job_kinds import DRAW_MAP
from annotator.gallery.layout import lay_out
from annotator.gallery.models import EmbeddingMap
from annotator.images.models import Image
from annotator.jobs.models import Job, JobState
from annotator.rounds.features import active_body, add_features
from annotator.rounds.job_kinds import EMBEDDING
from tests.factories import give_label, make_images, run_jobs
from training.learning.arrays import unit

PAGE, DATA = "/projects/fruit/gallery/map/", "/api/v1/projects/fruit/map/"


def clusters(count):
    """Row n belongs to cluster n % 3."""
    noise = np.random.default_rng(0).normal(0, 0.05, (count, 8))
    return (np.eye(8)[np.arange(count) % 3] + noise).astype(np.float32)


def embed(project, count, **fields):
    images = make_images(project, count, **fields)
    add_features(active_body(project), [image.pk for image in images], clusters(count))
    return images


def test_images_beyond_the_landmarks_land_in_their_own_cluster():
    placed = lay_out(unit(clusters(300)), np.random.default_rng(0), landmarks=45)
    centres = np.stack([placed[cluster:45:3].mean(axis=0) for cluster in range(3)])
    nearest = np.linalg.norm(placed[:, None] - centres, axis=2).argmin(axis=1)
    assert (nearest == np.arange(300) % 3).all()
    assert placed.min() >= -1e-6 and placed.max() <= 1 + 1e-6


@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_handful_of_images_can_be_mapped(project, client, count):
    embed(project, count)
    data = client.get(DATA).json()
    assert (data["total"], data["drawing"]) == (0, True)
    run_jobs(DRAW_MAP)
    assert np.isfinite(client.get(DATA).json()["x"]).sum() == count


def test_the_map_gives_neighbours_classes_and_a_safe_csv(project, annotator, client):
    images = embed(project, 30, path="=cmd.png")
    give_label(annotator, images[0], "plum")
    Image.objects.filter(pk=images[1].pk).update(excluded=True)
    client.get(PAGE)
    run_jobs(DRAW_MAP)

    near = client.get(f"/projects/fruit/gallery/{images[0].pk}/").context["neighbours"]
    assert len(near) == 8
    assert {tile.image for tile in near} <= set(images[3::3])
    data = client.get(DATA).json()
    assert set(data["image_ids"]) == {image.pk for image in images} - {images[1].pk}
    class_id = data["class_ids"][data["image_ids"].index(images[0].pk)]
    assert data["class_names"][str(class_id)] == "plum"
    table = client.get("/api/v1/projects/fruit/map.csv", HTTP_ACCEPT="text/csv")
    lines = table.getvalue().decode().splitlines()
    assert len(lines) == 30
    assert all(line.startswith("./=cmd.png,") for line in lines[1:])


def test_it_is_drawn_again_only_when_the_features_change(project, client):
    jobs = Job.objects.filter(kind=DRAW_MAP.name)
    assert "Nothing to map yet" in client.get(PAGE).text
    embed(project, 3)
    for _ in range(2):
        client.get(PAGE)
        run_jobs(DRAW_MAP)
    assert jobs.count() == 1

    embed(project, 1)
    client.get(PAGE)
    jobs.filter(state=JobState.QUEUED).update(state=JobState.FAILED, error="No memory.")
    assert "No memory." in client.get(PAGE).text
    client.post(PAGE)
    run_jobs(DRAW_MAP)
    assert len(EmbeddingMap.objects.get().points) == 4


def test_an_open_map_does_not_hold_up_embedding(project, client):
    embed(project, 3)
    client.get(DATA)
    run_jobs(DRAW_MAP)
    embed(project, 1)
    embedding = project.jobs.create(kind=EMBEDDING.name, state=JobState.RUNNING)
    assert not client.get(DATA).json()["drawing"]
    embedding.delete()
    assert client.get(DATA).json()["drawing"]
