import io

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from PIL import Image as Picture

from annotator.jobs.models import Job
from annotator.predictions.distance import distance_warning
from tests.factories import run_jobs, write_photos
from training.learning.arrays import unit


@pytest.mark.parametrize(
    ("spread", "count", "warned"), [(1, 10, False), (1, 3000, False), (2, 10, True), (9, 1, False)]
)
def test_only_a_batch_that_lies_farther_out_is_warned_of(spread, count, warned):
    rng = np.random.default_rng(0)
    centres = 2 * rng.normal(size=(5, 32))
    examples = unit(centres[rng.integers(5, size=300)] + rng.normal(size=(300, 32)))
    batch = unit(centres[rng.integers(5, size=count)] + spread * rng.normal(size=(count, 32)))
    assert bool(distance_warning(examples, (batch @ examples.T).max(axis=1))) == warned


def test_the_command_and_the_route_warn(trained, owner, as_user, tmp_path, capsys):
    call_command("predict", "fruit", write_photos(tmp_path / "like", 4, 5), stdout=io.StringIO())
    assert "Warning" not in capsys.readouterr().err
    (odd := tmp_path / "odd").mkdir()
    for grey in range(0, 256, 50):
        Picture.new("L", (32, 32), grey).save(odd / f"{grey}.png")
    call_command("predict", "fruit", odd, stdout=io.StringIO())
    assert "Warning: These images lie farther" in capsys.readouterr().err

    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in odd.iterdir()]
    sent = {"image": files, "wait": 0}
    job = as_user(owner).post("/api/v1/projects/fruit/predict/", sent, format="multipart").data
    run_jobs()
    assert "lie farther" in Job.objects.get(pk=job["id"]).result["warning"]
