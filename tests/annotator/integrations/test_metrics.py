from prometheus_client.parser import text_string_to_metric_families

from annotator.rounds.job_kinds import QUICK_ROUND
from tests.factories import give_pair, make_images, run_jobs


def test_metrics_need_their_token(client, settings, db):
    assert (
        "SAMEKIND_METRICS_TOKEN"
        in client.get("/metrics", headers={"Authorization": "Bearer "}).text
    )
    settings.SAMEKIND_METRICS_TOKEN = "sesame"
    for sent in ("", "Bearer sesam", "Bearer sésame"):
        assert client.get("/metrics", headers={"Authorization": sent}).status_code == 401


def test_prometheus_reads_answers_queues_rounds_and_disk(client, settings, project, owner):
    settings.SAMEKIND_METRICS_TOKEN = "sesame"
    images = make_images(project, 3)
    give_pair(owner, *images[:2], True)
    run_jobs(QUICK_ROUND)
    give_pair(owner, *images[1:], True)
    text = client.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
    found = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert found["samekind_answers", "fruit"] == 2
    assert found["samekind_jobs", "quick", "queued"] == 1
    assert found["samekind_round_seconds", "fruit"] > 0
    assert 0 < found[("samekind_disk_free_bytes",)] <= found[("samekind_disk_size_bytes",)]
