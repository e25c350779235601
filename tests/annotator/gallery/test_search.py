from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.erasing.images import erase_images
from annotator.erasing.job_kinds import SCRUB
from annotator.gallery import api, search, selection
from annotator.gallery.job_kinds import SEARCH
from annotator.image_imports.starting import start_import
from annotator.jobs import waiting
from annotator.jobs.models import Job, JobState, Worker
from annotator.projects.access import require
from annotator.projects.models import Project, Role
from annotator.rounds.features import active_body
from annotator.rounds.job_kinds import EMBEDDING
from annotator.rounds.models import Body
from annotator.rounds.on_demand import embed_now
from tests.factories import give_label, make_images, run_jobs, write_photos
from tests.tiny_models import write_tiny_siglip

API, PAGE = "/api/v1/projects/fruit/images/", "/projects/fruit/gallery/"
SEARCHES = Job.objects.filter(kind=SEARCH.name)


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    return write_tiny_siglip(tmp_path_factory.mktemp("siglip"))


@pytest.fixture
def add_photos(project, tmp_path):
    def add(per_class, seed):
        job = start_import(project, write_photos(tmp_path / str(seed), per_class, seed))
        waiting.run_and_wait(job)
        run_jobs(EMBEDDING)

    return add


@pytest.fixture
def searchable(project, siglip, add_photos):
    Project.objects.update(body=str(siglip))
    add_photos(4, seed=0)
    project.refresh_from_db()


@pytest.fixture
def worker(searchable, monkeypatch):
    """It does its work while a request waits."""
    Worker.objects.create(name="elsewhere:1", queues=["embed"], seen_at=timezone.now())
    monkeypatch.setattr(waiting.time, "sleep", lambda seconds: run_jobs(SEARCH))


def fruit(paths):
    return [path.split("/")[0] for path in paths]


def paths_in(reply):
    return [image["path"] for image in reply.json()["results"]]


def test_the_api_ranks_and_pages_one_ranking_while_images_arrive(worker, client, add_photos):
    first = client.get(API, {"text": "green", "limit": 5})
    assert fruit(paths_in(first))[:4] == ["lime"] * 4
    whole = paths_in(client.get(API, {"text": " Green "}))
    assert len(whole) == 12 and SEARCHES.count() == 1

    add_photos(1, seed=1)
    assert fruit(paths_in(client.get(API, {"text": "green"})))[:5] == ["lime"] * 5
    second = client.get(first.json()["next"])
    third = client.get(second.json()["next"])
    assert paths_in(first) + paths_in(second) + paths_in(third) == whole
    assert third.json()["next"] is None
    assert client.get(first.json()["next"].replace("green", "red")).status_code == 404
    assert client.get(API, {"text": "red", "cursor": "x"}).status_code == 404


def test_the_api_says_why_it_cannot_search(project, client, settings):
    for text in ("", "  ", "a\0b", "a" * 301):
        reply = client.get(API, {"text": text})
        assert (reply.status_code, list(reply.json())) == (400, ["text"])
    early = client.get(API, {"text": "red"})
    assert (early.status_code, early["Retry-After"]) == (503, "5")

    Body.objects.filter(pk=active_body(project).pk).update(folder="stored")
    for automatic, sentence in {False: search.NO_READER, True: search.NO_READER_YET}.items():
        Project.objects.update(automatic_body=automatic)
        reply = client.get(API, {"text": "red"})
        assert (reply.status_code, reply.json()) == (400, {"detail": sentence})
        assert client.get(PAGE, {"text": "red"}).context["cannot_search"] == sentence
    settings.SAMEKIND_STRONG_BODY = project.body  # It has taken over, and reads no text either.
    assert client.get(API, {"text": "red"}).json() == {"detail": search.NO_READER}
    assert not SEARCHES.exists()


def test_nothing_waits_for_a_worker_that_is_not_there(searchable, project, client, monkeypatch):
    monkeypatch.setattr(search, "wait_for", lambda job, seconds: pytest.fail("It waited."))
    reply = client.get(API, {"text": "null"})
    assert (reply.status_code, reply.json()["detail"]) == (503, search.NO_WORKER)
    assert search.NO_WORKER in client.get(PAGE, {"text": "null"}).text
    active_body(project).shards.all().delete()
    embed_now(project)
    assert SEARCHES.get().state == JobState.QUEUED

    monkeypatch.undo()
    monkeypatch.setattr(api, "WAIT_SECONDS", 0)
    Worker.objects.create(name="elsewhere:1", queues=["embed"], seen_at=timezone.now())
    late = client.get(API, {"text": "null"})
    assert (late.status_code, late["Retry-After"]) == (503, "5") and "not ready" in late.text


def test_the_gallery_filters_and_pages_a_ranking(
    worker, project, owner, client, shown, classes, monkeypatch
):
    ranked = shown(text="purple", order="doubt")
    assert fruit(each.path for each in ranked[:4]) == ["plum"] * 4 and len(ranked) == 12
    assert shown(text="purple", path="lime") == [each for each in ranked if "lime" in each.path]
    for image in (ranked[5], ranked[1]):
        give_label(owner, image, "plum")
    assert shown(text="purple", label=classes["plum"]) == [ranked[1], ranked[5]]
    project.images.filter(pk=ranked[0].pk).update(excluded=True)
    assert shown(text="purple", state="excluded") == ranked[:1]

    monkeypatch.setattr(selection, "PAGE_SIZE", 6)
    first = client.get(PAGE, {"text": "purple"})
    job, after = SEARCHES.get(), first.context["page"].after
    assert f"after={after}&amp;ranking={job.pk}" in first.text
    assert shown(text="purple", after=after, ranking=job.pk) == ranked[7:]
    assert 'name="everything"' not in first.text and "so far" not in first.text

    everything = {"action": "exclude", "everything": "on", "query": "text=purple"}
    assert "Tick the ones" in client.post(f"{PAGE}act/", everything, "multipart", follow=True).text
    assert project.images.filter(excluded=True).count() == 1


def test_a_partial_ranking_says_so_and_is_renewed_at_a_pace(worker, project, client, add_photos):
    make_images(project, 5, excluded=True)
    Body.objects.update(unreadable_ids=[each.pk for each in project.images.filter(excluded=True)])
    assert "Only 12 of 17 images" in client.get(PAGE, {"text": "red"}).text
    add_photos(1, seed=1)
    assert "Only 12 of 20" in client.get(PAGE, {"text": "red"}).text and SEARCHES.count() == 1
    SEARCHES.update(finished_at=timezone.now() - search.FRESH_FOR)
    assert "Only 12 of 20" in client.get(PAGE, {"text": "red"}).text
    run_jobs(SEARCH)
    assert "Only 15 of 20" in client.get(PAGE, {"text": "red"}).text


def test_a_failure_stands_until_it_is_tried_again(worker, client, shown):
    shown(text="red")
    SEARCHES.update(state=JobState.FAILED, error="Out of memory.")
    failed = SEARCHES.get()
    page = client.get(PAGE, {"text": "red"}).text
    assert "Out of memory." in page and f"retry={failed.pk}" in page
    assert len(shown(text="red", retry=failed.pk)) == 12


def test_old_searches_are_tidied_and_an_erasure_takes_the_rest(worker, project, owner, shown):
    shown(text="red")
    SEARCHES.update(created_at=timezone.now() - timedelta(hours=2))
    best = shown(text="green")[0]
    assert SEARCHES.get().params["text"] == "green"
    erase_images(require(owner, project, Role.OWNER), project.images.filter(pk=best.pk))
    assert len(shown(text="green")) == len(shown(text="lime")) == 11
    run_jobs(SCRUB)
    assert best.pk not in SEARCHES.get().result["image_ids"]
