"""More work in each of the story's projects that the first release did not have."""

import json

from annotator.gallery.search import search
from annotator.integrations.webhooks.events import look
from annotator.jobs.queueing import enqueue
from annotator.projects.revisions import raise_revision
from annotator.rounds.job_kinds import QUICK_ROUND
from tests.factories import run_jobs
from tests.releases.story import herd
from tests.releases.story.acting import api, run_jobs_as_if_large, send, with_token

LONG_AGO = "2000-01-01T00:00:00+00:00"


def in_orchard(project):
    """A round leaves the certificate standing, and the stored text tower reads new words."""
    olive, address = with_token(), f"{api(project.slug)}certificate/"
    before = send(olive.get, address).json()
    _ask_for_a_round(project)
    search(project, "purple")
    run_jobs()
    after = send(olive.get, address).json()
    assert (after["state"], after["out_of_date"]) == ("certified", False)
    assert after["certified_at"] == before["certified_at"]
    best = search(project, "purple").ranking.image_ids[0]
    assert "plum" in project.images.get(pk=best).path
    _check_events(project.webhooks.get())


def _check_events(webhook):
    """Each kind of event that was sent would still hold all that it held. Nothing is sent."""
    webhook.marks = {"model.created": 0, "import.done": {"since": LONG_AGO, "told": []}}
    today = {"webhook.test": {}} | dict(look(webhook)[1])
    for body in webhook.deliveries.values_list("body", flat=True):
        message = json.loads(body)
        assert set(message["data"]) <= {"project", *today[message["type"]]}, message["type"]


def in_herd(project):
    """The photo that was waiting has been matched, and a round keeps the reviewer's groups."""
    olive = with_token()
    (match,) = project.jobs.get(kind="match").result["matches"]
    limes, apples = herd.members(olive, "lime"), herd.members(olive, "apple")
    assert {match["nearest_group"]} == set(limes.values())
    plum, *plums = herd.members(olive, "plum")
    herd.edit(olive, "split", images=[plum])
    run_jobs()
    assert (herd.members(olive, "lime"), herd.members(olive, "apple")) == (limes, apples)
    assert herd.group_sizes(olive) == [1, len(plums), len(limes), len(apples)]


def in_traps(project):
    """The import that was waiting runs, and a round goes on from any stored index."""
    before, boxes = project.versions.latest("number"), project.boxes.count()
    waiting = project.imports.latest("id")
    send(with_token().post, f"{api(project.slug)}image-imports/{waiting.pk}/start/")
    run_jobs_as_if_large()
    assert project.boxes.count() == boxes + 3
    assert set(waiting.images.values_list("subject", flat=True)) == {"hedge"}
    assert project.versions.latest("number").image_count > before.image_count


def _ask_for_a_round(project):
    raise_revision(project)
    enqueue(QUICK_ROUND, project)


CHECKS = {"orchard": in_orchard, "herd": in_herd, "traps": in_traps}
