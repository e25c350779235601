"""Parts that share the three servers, and no folder."""

import pytest
import requests

from tests.faults.rig import LARGE_IMPORT, wait_for

pytestmark = pytest.mark.faults

EMBEDDERS = "SELECT id FROM jobs_worker WHERE queues ? 'embed'"


def test_a_session_and_an_upload_reach_across_machines(team):
    with team.second_web_server() as second, requests.Session() as browser:
        browser.trust_env = False
        browser.get(team.main.link, allow_redirects=False)
        assert browser.get(f"{second}/api/v1/projects/").status_code == 200
        _, job_id = team.new_import(second)
    assert team.ended(job_id)["result"]["files"] == LARGE_IMPORT
    team.settle()


def test_two_workers_share_the_embedding_of_one_project(team):
    slug, _ = team.new_import()
    team.settle()
    [(last_job,)] = team.query("SELECT max(id) FROM jobs_job")
    lanes = f"SELECT runner FROM jobs_job WHERE id > {last_job} AND kind = 'embedding_lane'"
    wait_for(lambda: len(team.query(EMBEDDERS)) == 1)
    with team.also_running("worker", "--queues", "embed"):
        wait_for(lambda: len(team.query(EMBEDDERS)) == 2)
        team.commands.run("worker", "--check", "--queues", "embed")
        team.call("PATCH", f"projects/{slug}/", json={"image_size": 40})
        wait_for(lambda: team.embedded(slug) == LARGE_IMPORT)
        team.settle()
    assert team.query(lanes)
    assert team.embedded(slug) == LARGE_IMPORT
