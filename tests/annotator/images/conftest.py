import io

import numpy as np
import pytest
from django.core.management import call_command
from PIL import Image as Picture

from annotator.image_imports.starting import start_import
from annotator.jobs.running import run_job


@pytest.fixture
def picture():
    """`picture(n)` is the bytes of a small PNG that differs for each n."""

    def encode(number, kind="PNG", size=(8, 6), **options):
        pixels = np.random.default_rng(number).integers(0, 256, (size[1], size[0], 3), np.uint8)
        stream = io.BytesIO()
        Picture.fromarray(pixels).save(stream, kind, **options)
        return stream.getvalue()

    return encode


@pytest.fixture
def folder(tmp_path, picture):
    """`folder({path: bytes or a picture's number})` writes files, and returns their root."""

    def write(files, name="source"):
        (tmp_path / name).mkdir(exist_ok=True)
        for path, content in files.items():
            (tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else picture(content)
            (tmp_path / name / path).write_bytes(data)
        return tmp_path / name

    return write


@pytest.fixture
def run_import(project):
    """Imports into `project`, and returns the ended job."""

    def run(source, labels="none", **options):
        job = start_import(project, source, labels, wake_worker=False, **options)
        run_job(job.pk)
        job.refresh_from_db()
        return job

    return run


@pytest.fixture
def command(db):
    """`command("export", …)` returns what it printed."""

    def run(*arguments):
        said = io.StringIO()
        call_command(*map(str, arguments), stdout=said, stderr=io.StringIO())
        return said.getvalue()

    return run
