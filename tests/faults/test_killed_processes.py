import io
import time
from zipfile import ZipFile

import pytest

from tests.faults.load import annotating
from tests.faults.rig import LARGE_IMPORT

pytestmark = pytest.mark.faults


def kill_during(rig, queue, start_work, condition):
    """Kill a worker in the middle of a job. Work that ends too soon to be caught is begun again."""
    running = f"SELECT id FROM jobs_job j WHERE state = 'running' AND {condition}"
    for _ in range(20):
        work, deadline = start_work(), time.monotonic() + 60
        while not (caught := rig.query(running)) and time.monotonic() < deadline:
            time.sleep(0.005)
        if caught:
            rig.kill(queue)
            job = f"SELECT state, attempts FROM jobs_job WHERE id = {caught[0][0]}"
            if rig.query(job) != [("done", 1)]:
                return work
    pytest.fail(f"No job was ever seen with {condition}.")


def test_the_web_server(rig):
    with annotating(rig) as load:
        for _ in range(2):
            rig.kill("serve")
            load.goes_on()


def test_a_worker_in_mid_round(rig):
    with annotating(rig):
        kill_during(rig, "quick", lambda: None, "kind = 'quick_round'")


def test_workers_in_mid_import_and_then_in_mid_embedding(rig):
    images = "(SELECT image_count FROM projects_tally WHERE project_id = j.project_id)"
    part_way = f"kind = 'import_images' AND {images} BETWEEN 1 AND {LARGE_IMPORT - 1}"
    with annotating(rig):
        slug, job_id = kill_during(rig, "files", rig.new_import, part_way)
        assert rig.ended(job_id)["state"] == "done"
        assert rig.call("GET", f"projects/{slug}/")["image_count"] == LARGE_IMPORT

        sizes = iter(range(40, 200, 8))

        def embed_again():
            rig.call("PATCH", f"projects/{slug}/", json={"image_size": next(sizes)})

        kill_during(rig, "embed", embed_again, "kind = 'embedding'")
    assert rig.embedded(slug) == LARGE_IMPORT


def test_a_worker_in_mid_export(rig):
    with annotating(rig):
        job_id = kill_during(rig, "files", lambda: rig.new_export("folders"), "kind = 'export'")
        assert rig.ended(job_id)["state"] == "done"
    download = rig.request("GET", f"projects/fruit/exports/{job_id}/zip/")
    with ZipFile(io.BytesIO(download.content)) as archive:
        assert archive.testzip() is None
        assert sum(name.endswith(".png") for name in archive.namelist()) == len(rig.classes)
