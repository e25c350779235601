from contextlib import contextmanager

import psutil
import pytest

from annotator.core.outages import Outage
from tests.faults.load import annotating
from tests.faults.rig import wait_for
from tests.servers import ObjectStore, PostgreSQL, Redis

pytestmark = pytest.mark.faults


@contextmanager
def killed(server):
    server.kill()
    try:
        yield
    finally:
        server.start()


def test_without_redis_annotation_goes_on_and_its_lost_messages_are_sent_again(team):
    redis = team.servers[Redis]
    with annotating(team) as load:
        with killed(redis):
            load.goes_on()
            export = team.new_export("csv")
        assert team.ended(export)["state"] == "done"
    assert redis.client().info("commandstats")["cmdstat_lpush"]["calls"] > 0
    assert not list(team.folder.rglob("*.sqlite3"))


def test_without_postgresql_people_are_told_and_a_new_worker_waits_for_it(team):
    with annotating(team) as load:
        _, job_id = team.new_import()
        with killed(team.servers[PostgreSQL]):
            load.is_told(Outage.DATABASE)
            assert team.request("GET", "/healthz").status_code == 503
            team.kill("quick")
        assert team.ended(job_id)["state"] == "done"


def test_without_the_file_storage_answers_are_saved_and_rounds_wait(team):
    def a_round_waits():
        active = team.call("GET", "projects/fruit/workers/")["active"]
        return any(Outage.STORAGE in job["message"] for job in active)

    with annotating(team) as load, killed(team.servers[ObjectStore]):
        load.goes_on()
        picture = team.request("GET", f"/images/{next(iter(team.classes))}/screen")
        assert (picture.status_code, Outage.STORAGE in picture.text) == (503, True)
        export = team.new_export("csv")
        wait_for(a_round_waits)
    assert team.ended(export)["state"] == "done"


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux's prlimit")
def test_on_a_full_disk_people_are_told_and_work_resumes_with_room(one_machine):
    """A limit on file size stands in for the disk: no write of these processes succeeds."""
    with annotating(one_machine) as load:
        limits = {child: child.rlimit(psutil.RLIMIT_FSIZE) for child in one_machine.children()}
        try:
            for child, (_, hard) in limits.items():
                child.rlimit(psutil.RLIMIT_FSIZE, (0, hard))
            load.is_told(Outage.DISK)
            assert one_machine.request("GET", "projects/fruit/").ok
        finally:
            for child in filter(psutil.Process.is_running, limits):
                child.rlimit(psutil.RLIMIT_FSIZE, limits[child])
