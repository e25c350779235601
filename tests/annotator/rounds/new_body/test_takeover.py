import csv
import sys
from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from django.utils import timezone

from annotator.gallery.classes import class_rows
from annotator.jobs import waiting
from annotator.jobs.models import Job, Worker
from annotator.jobs.running import run_job, runner_name
from annotator.rounds import embedding, order, publishing
from annotator.rounds.features import active_body, add_features, embedded_count
from annotator.rounds.job_kinds import NEW_BODY, QUICK_ROUND
from annotator.rounds.new_body import fetching, job
from annotator.rounds.triggers import catch_up
from annotator.rounds.versions import latest_version
from tests.annotator.rounds.new_body.scenes import (
    API,
    DASHBOARD,
    MODELS,
    body_of,
    command,
    label_all,
    last_try,
    run_quick_jobs,
    teach,
    true_name,
)
from tests.factories import give_label, run_jobs
from training.bodies import hub
from training.deep.trial import Verdict


def test_it_takes_over_early_and_the_other_images_keep_their_labels(
    taught, owner, as_user, strong, embedded, monkeypatch, tmp_path
):
    monkeypatch.setattr(order, "POOL_SAMPLE", 6)
    monkeypatch.setattr(embedding, "BATCH", 1)
    client = as_user(owner)
    assert latest_version(taught).body.source == "tiny"
    assert "A stronger model is on its way" in client.get(DASHBOARD).text

    run_jobs(NEW_BODY, QUICK_ROUND)  # With too few validation answers for a trial.
    assert body_of(taught) == latest_version(taught).body.source == strong
    answered = set(order.answered_ids(taught).tolist())
    roles = dict(taught.images.values_list("id", "role"))
    turns = ["answered" if each in answered else roles[each] for each in embedded[strong]]
    assert turns == sorted(turns, key=["answered", "audit", "validation", "pool"].index)
    assert {"audit", "pool"} <= set(turns) and len(turns) < 36
    assert f"{len(turns)} of 36" in client.get(DASHBOARD).text
    assert client.get(f"{API}body/").json()["embedded_count"] == len(turns)

    assert [row.total for row in class_rows(taught)] == [12, 12, 12]
    command("export", "fruit", tmp_path / "out", "--format", "labels")
    rows = list(csv.DictReader((tmp_path / "out/labels.csv").read_text().splitlines()))
    assert len(rows) == 36 and all(row["path"].startswith(f"{row['class']}/") for row in rows)

    late = taught.images.exclude(pk__in=embedded[strong]).order_by("id").last()
    give_label(owner, late, true_name(late))
    run_jobs()
    assert embedded[strong][len(turns)] == late.pk
    assert sorted(embedded[strong]) == sorted(roles)
    assert "Embedding images" not in client.get(DASHBOARD).text


@pytest.mark.parametrize(
    ("verdict", "switches"),
    [
        (Verdict(100, 70, 90, 24), True),
        (Verdict(100, 80, 81, 9), False),
        (Verdict(20, 15, 15, 4), True),
        (Verdict(20, 18, 10, 10), False),
    ],
    ids=["wins", "level on many", "level on few", "loses"],
)
def test_with_many_validation_answers_it_must_win_and_with_few_not_lose(verdict, switches):
    assert job._passes(verdict) == switches


def test_it_wins_its_trial_against_a_body_that_sees_nothing(imported, owner, strong, monkeypatch):
    imported.images.filter(role="audit").update(role="validation")
    teach(imported, owner)
    label_all(imported, owner, "validation")
    noise = np.random.default_rng(0).standard_normal((36, 8), np.float32)
    image_ids = imported.images.order_by("id").values_list("id", flat=True)
    add_features(active_body(imported), image_ids, noise)
    verdicts = []
    monkeypatch.setattr(job, "_passes", lambda verdict: verdicts.append(verdict) or verdict.wins)
    run_jobs()
    assert [each.candidate == each.answer_count > each.present for each in verdicts] == [True]
    assert body_of(imported) == strong


def test_a_lost_trial_shows_its_figures_and_the_owner_may_switch_anyway(
    imported, owner, as_user, strong, embedded, monkeypatch
):
    imported.images.filter(role="audit").update(role="validation")
    teach(imported, owner)
    label_all(imported, owner, "validation")
    count, client = imported.images.filter(role="validation").count(), as_user(owner)
    monkeypatch.setattr(job, "ENOUGH_VALIDATION_ANSWERS", count)  # Both get them all right.
    run_jobs()
    page = client.get(DASHBOARD).text
    assert f"agrees with {count} of {count} validation answers" in page and "Switch anyway" in page
    lost = last_try(imported)
    catch_up()
    assert (body_of(imported), last_try(imported)) == ("tiny", lost)

    client.post(f"{DASHBOARD}body/switch/?size=", {"body": strong}, format="multipart")
    run_jobs()
    assert body_of(imported) == strong and len(embedded[strong]) == 36
    assert "Switch anyway" not in client.get(MODELS).text


@pytest.mark.parametrize("how", ["stay", "set a size", "cancel"])
def test_stopped_midway_it_changes_nothing_and_its_files_go_in_time(
    taught, owner, as_user, strong, midway, how
):
    client = as_user(owner)
    ways = {
        "stay": lambda: client.delete(f"{API}body/"),
        "set a size": lambda: client.patch(API, {"image_size": 32}),
        "cancel": lambda: client.delete(f"/api/v1/jobs/{last_try(taught).pk}/"),
    }
    midway(ways[how])
    run_jobs()
    contender = taught.bodies.get(source=strong)
    assert (last_try(taught).state, embedded_count(contender)) == ("cancelled", 8)
    assert body_of(taught) == latest_version(taught).body.source == "tiny"
    assert ("Try again" in client.get(DASHBOARD).text) == (how == "cancel")

    taught.bodies.filter(pk=contender.pk).update(kept_until=timezone.now() - timedelta(seconds=1))
    catch_up()
    contender.refresh_from_db()
    assert (contender.folder, contender.reader_folder, embedded_count(contender)) == ("", "", 0)
    assert (last_try(taught).state == "queued") == (how == "cancel")


def test_after_a_killed_worker_nothing_is_embedded_twice(
    taught, strong, embedded, midway, kill_worker
):
    midway(sys.exit)
    kill_worker(last_try(taught))
    assert len(embedded[strong]) == 8
    run_jobs()
    assert body_of(taught) == strong
    assert len(embedded[strong]) == len(set(embedded[strong])) == 36


def test_staying_counts_up_to_the_last_moment(taught, owner, as_user, monkeypatch):
    client = as_user(owner)
    monkeypatch.setattr(publishing, "write_bytes", lambda *_: client.delete(f"{API}body/"))
    run_jobs(NEW_BODY)
    assert (last_try(taught).state, body_of(taught)) == ("cancelled", "tiny")


def test_a_worker_killed_just_after_the_switch_leaves_no_image_unembedded(
    taught, strong, monkeypatch, kill_worker
):
    monkeypatch.setattr(order, "POOL_SAMPLE", 6)
    with monkeypatch.context() as patch:
        patch.setattr(publishing, "prune", sys.exit)
        kill_worker(last_try(taught))
    run_jobs()
    assert (body_of(taught), embedded_count(active_body(taught))) == (strong, 36)


def test_a_waiting_switch_gives_way_to_a_later_setting(taught, owner, as_user, strong):
    client = as_user(owner)
    client.post(f"{API}body/", {"body": strong})
    client.patch(API, {"image_size": 48})
    assert client.get(f"{API}body/").json()["stage"] == "steady"
    run_jobs()
    assert (body_of(taught), active_body(taught).image_size) == ("tiny", 48)


def fail_with(error):
    def fail(*arguments):
        raise error

    return fail


SHORTAGES = {
    "could not be downloaded": (hub, "download", fail_with(hub.download_failed("it", OSError()))),
    "of disk": (fetching, "room", lambda: 10),
    "of memory": (fetching.psutil, "virtual_memory", lambda: SimpleNamespace(available=10)),
    "ran out of memory": (fetching, "from_source", fail_with(MemoryError())),
}


@pytest.mark.parametrize("reason", SHORTAGES)
def test_the_small_body_goes_on_and_the_page_says_why(
    imported, owner, as_user, monkeypatch, reason
):
    client = as_user(owner)
    monkeypatch.setattr(*SHORTAGES[reason])
    teach(imported, owner)
    said = command("train", "fruit")
    assert reason in said and "Version 1" in said and body_of(imported) == "tiny"
    run_jobs()
    assert imported.jobs.filter(kind=NEW_BODY.name).count() == 1
    page = client.get(DASHBOARD).text
    assert reason in page and "The present model goes on" in page and "notice error" not in page

    assert client.post(f"{API}body/strong/").json()["stage"] == "coming"
    assert reason not in client.get(DASHBOARD).text


def test_the_download_is_shown_in_bytes_with_its_time_left(taught, reviewer, as_user, monkeypatch):
    pages = []

    def download(source, progress):
        progress(0, 1_500_000_000)
        progress(300_000_000, 1_500_000_000)
        pages.append(as_user(reviewer).get(DASHBOARD).text)
        raise hub.download_failed(source, OSError())

    monkeypatch.setattr(hub, "download", download)
    run_jobs(NEW_BODY)
    assert "300 MB of 1.5 GB, under a minute left" in pages[0]
    assert "Stay with" not in pages[0]


@pytest.mark.parametrize("with_workers", [False, True])
def test_train_waits_for_the_final_body(
    imported, owner, strong, embedded, monkeypatch, with_workers
):
    teach(imported, owner)
    run_here = []
    monkeypatch.setattr(waiting, "run_job", lambda *job: run_here.append(job) or run_job(*job))
    if with_workers:
        queues = ["quick", "embed", "slow"]
        Worker.objects.create(name=runner_name(), queues=queues, seen_at=timezone.now())
        work = SimpleNamespace(sleep=lambda _: run_job(Job.objects.filter(state="queued")[0].pk))
        monkeypatch.setattr(waiting, "time", work)
    assert "has taken over" in command("train", "fruit")
    assert latest_version(imported).body == active_body(imported)
    assert body_of(imported) == strong and bool(run_here) != with_workers
    run_quick_jobs()
    assert [len(embedded[source]) for source in ("tiny", strong)] == [36, 36]
