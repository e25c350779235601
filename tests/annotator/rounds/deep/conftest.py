import io

import numpy as np
import pytest
from PIL import Image as Picture

from annotator.images.models import ImageRole
from annotator.images.storage import original_name, put
from annotator.rounds.deep import job
from annotator.rounds.job_kinds import EMBEDDING, QUICK_ROUND
from tests.factories import CLASSES, give_label, make_images, run_jobs
from tests.stripes import BRIEF_SMALL_NET, stripes
from training.deep import child, tuning
from training.deep.recipes import Tuning


@pytest.fixture
def striped(project, owner, monkeypatch):
    """A project whose quick model is poor, and which a brief deep round improves."""
    monkeypatch.setattr(job, "recipes_for", lambda *_: [BRIEF_SMALL_NET])
    # The product's seed follows the job's id, which earlier tests move.
    monkeypatch.setattr(job, "Tuning", lambda *given, seed: Tuning(*given, seed=0))
    counts = {ImageRole.POOL: 24, ImageRole.VALIDATION: 20, ImageRole.AUDIT: 4}
    images = [
        image for role, count in counts.items() for image in make_images(project, count, role)
    ]
    for image, pixels, label in zip(images, *stripes(48, np.random.default_rng(0)), strict=True):
        file = io.BytesIO()
        Picture.fromarray(pixels).save(file, "PNG")
        put(original_name(project.pk, image.sha256), file.getvalue())
        give_label(owner, image, CLASSES[label])
    run_jobs(EMBEDDING, QUICK_ROUND)
    return project


@pytest.fixture
def in_process(monkeypatch):
    """Trains without the subprocess, whose start costs seconds."""

    def supervise(folder, watch):
        monkeypatch.setattr(child, "say", lambda **report: watch(report))
        child.train_and_embed(folder)

    monkeypatch.setattr(job, "supervise", supervise)
    monkeypatch.setattr(tuning, "LEAST_STEPS", 4)
    monkeypatch.setattr("annotator.jobs.running.PROGRESS_SECONDS", 0)


@pytest.fixture
def winning(in_process, monkeypatch):
    monkeypatch.setattr("training.deep.trial.Verdict.wins", True)
