from io import StringIO

import numpy as np
import pytest
from django.core.management import call_command
from django.utils import timezone

from annotator.core.arrays import DamagedFile, read_arrays, read_bytes, write_arrays
from annotator.images.storage import put
from annotator.jobs.models import Worker
from annotator.rounds import embedding
from annotator.rounds.features import active_body, add_features, load_features
from annotator.rounds.job_kinds import EMBEDDING, EMBEDDING_SHARE
from annotator.rounds.on_demand import train_now
from tests.factories import run_jobs


@pytest.fixture
def body(project, photos, monkeypatch):
    """Ninety images, and three workers to embed them."""
    monkeypatch.setattr(embedding, "SMALLEST_SHARE", 1)
    for name in "abc":
        Worker.objects.create(name=name, queues=["embed"], seen_at=timezone.now())
    call_command("import_images", "fruit", str(photos), stdout=StringIO())
    return active_body(project)


def times_embedded(body):
    return sum(shard.image_count for shard in body.shards.all())


def test_three_workers_get_a_third_each_and_no_image_twice(project, body):
    run_jobs(EMBEDDING)
    assert set(load_features(body).image_ids % 3) == {0}
    assert [job.params["lane"] for job in embedding.share_jobs(project)] == [1, 2]
    train_now(project)
    assert times_embedded(body) == len(load_features(body).image_ids) == 90


def test_the_main_job_takes_over_from_shares_that_fail(project, body, monkeypatch):
    monkeypatch.setattr(embedding, "run_share", lambda job: 1 / 0)
    run_jobs(EMBEDDING, EMBEDDING_SHARE)
    assert times_embedded(body) == 90


def test_an_image_embedded_twice_has_one_row(project):
    body = active_body(project)
    add_features(body, [7, 3], np.array([[7.0], [3.0]]))
    add_features(body, [3, 5], np.array([[-1.0], [5.0]]))
    features = load_features(body)
    assert features.image_ids.tolist() == features.matrix.ravel().tolist() == [7, 3, 5]


def test_one_changed_number_in_a_file_is_noticed(db):
    write_arrays("weights", {"weight": np.array([1.5, 2.5]), "none": np.empty((0, 3))})
    assert set(read_arrays("weights")) == {"weight", "none"}
    put("weights", read_bytes("weights").replace(np.float64(2.5).tobytes(), bytes(8)))
    with pytest.raises(DamagedFile):
        read_arrays("weights")
