import pytest

from tests.faults.load import GIVEN, annotating
from tests.faults.rig import Installation, wait_for
from tests.servers import ObjectStore, PostgreSQL

pytestmark = pytest.mark.faults

SEND_AN_EXPORT_THRICE = """
from annotator.exchange.job_kinds import EXPORT
from annotator.jobs.queueing import enqueue, wake
from annotator.projects.models import Project
params = {"options": {"format": "log"}, "accept_exposure": False}
job = enqueue(EXPORT, Project.objects.get(slug="fruit"), params)
assert wake(job) and wake(job)
print(job.pk)
"""
FLIP_A_BIT_OF_THE_MODEL = """
from annotator.images.storage import put, read
from annotator.projects.models import Project
from annotator.rounds.versions import WEIGHTS_FILE, latest_version
name = f"{latest_version(Project.objects.get(slug='fruit')).folder}/{WEIGHTS_FILE}"
weights = read(name)
put(name, weights[:-1] + bytes([weights[-1] ^ 1]))
"""


def test_a_task_delivered_three_times_runs_once(rig):
    with annotating(rig):
        job_id = int(rig.python(SEND_AN_EXPORT_THRICE))
        rig.ended(rig.new_export("log"))  # Its message is behind all three.
    ran = rig.query(f"SELECT state, attempts FROM jobs_job WHERE id = {job_id}")
    assert ran == [("done", 1)]


def test_a_corrupt_model_is_never_used_and_is_replaced(rig):
    rig.settle()
    corrupt = rig.newest_model()
    rig.python(FLIP_A_BIT_OF_THE_MODEL)
    assert "is damaged" in rig.ended(rig.new_export("model"))["error"]
    wait_for(lambda: rig.newest_model()["id"] != corrupt["id"])
    assert rig.ended(rig.new_export("model"))["state"] == "done"

    rig.python(FLIP_A_BIT_OF_THE_MODEL)
    with annotating(rig):
        assert rig.request("GET", f"/images/{next(iter(rig.classes))}/screen").ok


def exported_pairs(installation, folder):
    installation.commands.run("export", "fruit", folder)
    return (folder / "pairs.csv").read_text()


def test_a_backup_made_under_load_goes_from_sqlite_to_postgresql_and_back(one_machine, tmp_path):
    with annotating(one_machine) as load:
        given_before = {answer[:3] for answer in list(load.acknowledged)}
        one_machine.commands.run("backup", tmp_path / "there.zip")

    with PostgreSQL() as database, ObjectStore() as bucket:
        there = Installation(tmp_path / "there", [database, bucket])
        there.commands.run("restore", tmp_path / "there.zip")
        restored = there.query(GIVEN)
        source = {answer[:3] for answer in one_machine.query(GIVEN)}
        assert given_before <= {answer[:3] for answer in restored} <= source
        there.commands.run("train", "fruit")
        pairs = exported_pairs(there, tmp_path / "first")
        there.commands.run("backup", tmp_path / "back.zip")

    back = Installation(tmp_path / "back")
    back.commands.run("restore", tmp_path / "back.zip")
    assert sorted(back.query(GIVEN)) == sorted(restored)
    assert exported_pairs(back, tmp_path / "second") == pairs
