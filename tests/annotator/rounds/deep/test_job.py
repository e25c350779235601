import pytest

from annotator.core import home
from annotator.images.models import ImageRole
from annotator.images.storage import delete_files
from annotator.jobs.queueing import cancel
from annotator.jobs.recovery import release_jobs_of
from annotator.jobs.running import run_job, runner_name
from annotator.projects.models import Project
from annotator.rounds import takeover
from annotator.rounds.deep import job as deep_job
from annotator.rounds.deep.triggers import request_deep_round
from annotator.rounds.features import active_body, load_features, unembedded_ids
from annotator.rounds.job_kinds import QUICK_ROUND
from annotator.rounds.trial import prepare_trial
from annotator.rounds.versions import audit_predictions, latest_version
from tests.factories import give_pair, run_jobs
from training.deep import child, tuning
from training.deep.supervisor import TrainingFailed


def run_round(project, **options):
    job = request_deep_round(project, **options)
    run_job(job.pk)
    job.refresh_from_db()
    return job


def checkpoints(project):
    return list((home.create() / "checkpoints" / str(project.pk)).glob("*"))


def assert_unchanged(project, version):
    assert latest_version(project) == version
    assert list(project.bodies.all()) == [version.body]
    assert active_body(project) == version.body
    assert not checkpoints(project)


@pytest.mark.slow
def test_a_better_body_from_a_real_subprocess_takes_over(striped, owner):
    before = latest_version(striped)
    job = run_round(striped)
    assert job.state == "done", job.error
    version = latest_version(striped)
    assert (version.kind, version.number) == ("deep", job.result["version"])
    assert version.body == active_body(striped) != before.body
    assert "took over" in job.result["summary"]
    assert version.losses["body"][-1] < version.losses["body"][0]
    assert not len(unembedded_ids(version.body))
    assert len(set(audit_predictions(version)[1])) == 2
    assert not checkpoints(striped)

    give_pair(owner, *striped.images.filter(role=ImageRole.POOL)[:2], same=False)
    run_jobs(QUICK_ROUND)
    assert (latest_version(striped).kind, latest_version(striped).body) == ("quick", version.body)


def test_audit_images_play_no_part(striped):
    trial, image_ids, _ = prepare_trial(active_body(striped), 1000)
    roles = dict(striped.images.values_list("id", "role"))
    assert [roles[each] for each in image_ids] == ["pool"] * 24 + ["validation"] * 20
    assert len(trial.pairs.group) == 24


def test_a_lost_file_does_not_stop_a_round(striped, winning):
    lost = striped.images.filter(role=ImageRole.POOL).first()
    delete_files(lost)
    assert run_round(striped).state == "done"
    assert set(load_features(active_body(striped)).image_ids) == {
        image.pk for image in striped.images.exclude(pk=lost.pk)
    }


def test_a_body_that_is_no_better_is_dropped(striped, in_process, monkeypatch):
    present, embed = deep_job.open_backbone(active_body(striped)), child.embed
    monkeypatch.setattr(child, "embed", lambda backbone, pixels: embed(present, pixels))
    before, job = latest_version(striped), run_round(striped)
    assert (job.state, job.result["version"]) == ("done", None)
    assert "The present model stays" in job.result["summary"]
    assert_unchanged(striped, before)


@pytest.mark.parametrize(("module", "step"), [(child, "tune"), (takeover, "get_ready")])
def test_cancelling_leaves_no_trace(striped, winning, monkeypatch, module, step):
    original, before, job = (
        getattr(module, step),
        latest_version(striped),
        request_deep_round(striped),
    )
    monkeypatch.setattr(module, step, lambda *given: (cancel(job), original(*given))[1])
    assert run_round(striped).state == "cancelled"
    assert_unchanged(striped, before)


def test_a_round_resumes_after_its_worker_stops(striped, in_process, monkeypatch):
    steps = []

    def report(self, progress):
        steps.append(progress.step)
        if len(steps) == 2:
            raise SystemExit

    monkeypatch.setattr(child.Reporter, "__call__", report)
    monkeypatch.setattr(tuning, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(SystemExit):
        run_round(striped)
    release_jobs_of([runner_name()])
    assert run_round(striped).state == "done"
    assert steps == [1, 2, 3, 4]


def test_a_failure_shows_its_error_and_keeps_the_model(striped, monkeypatch):
    def fail(folder, watch):
        raise TrainingFailed("The disk is full.")

    monkeypatch.setattr(deep_job, "supervise", fail)
    before, job = latest_version(striped), run_round(striped)
    assert (job.state, job.error) == ("failed", "The disk is full. The present model stays in use.")
    assert_unchanged(striped, before)


def test_an_owners_new_choice_of_body_is_not_overridden(striped, winning, monkeypatch):
    monkeypatch.setattr(takeover, "get_ready", lambda *_: Project.objects.update(body="lenet5"))
    assert "settings changed" in run_round(striped).error
    assert not striped.versions.filter(kind="deep").exists()


@pytest.mark.parametrize(("automatic", "state"), [(False, "failed"), (True, "done")])
def test_an_empty_project_is_told_to_answer_first(project, automatic, state):
    job = run_round(project, automatic=automatic)
    assert job.state == state
    assert "Answer more questions" in (job.error or job.result["summary"])
