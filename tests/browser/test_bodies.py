import pytest
from playwright.sync_api import expect

from annotator.jobs.models import Job
from annotator.projects.models import Project
from tests.factories import make_images

pytestmark = pytest.mark.slow


def test_an_owner_accepts_watches_and_stops_the_strong_model(
    project, owner, page_as, assert_accessible
):
    Project.objects.update(automatic_body=None)
    make_images(project, 3)
    page = page_as(owner)
    page.goto("/projects/fruit/models/")
    card = page.get_by_role("region", name="The model that looks at the images")
    card.get_by_role("button", name="Use the stronger model").click()
    expect(card).to_contain_text("Waiting for a worker")

    job, result = Job.objects.filter(kind="new_body"), {"downloading": True, "seconds_left": 240}
    job.update(state="running", done=3e8, total=15e8, message="Downloading", result=result)
    expect(card).to_contain_text("300 MB of 1.5 GB, about 4 minutes left")
    assert_accessible(page)
    card.get_by_role("button", name="Stay with the fast model").click()
    expect(card).to_contain_text("A stronger model is available")
    assert job.get().cancel_requested

    page.get_by_label("DINOv2 base").uncheck()
    page.get_by_label("Other models", exact=True).fill("someone/birds")
    page.get_by_role("button", name="Try these models").click()
    expect(page.get_by_role("button", name="Try these models")).to_be_hidden()
    contenders = Job.objects.get(kind="try_bodies").params["contenders"]
    assert len(contenders) == 4 and contenders[-1] == ["someone/birds", None]


def test_a_badge_does_not_cover_the_interval_beside_it(project, owner, page_as):
    accuracy = {"value": 0.99, "low": 0.97, "high": 1.0}
    row = {"source": "tiny", "image_size": 32, "accuracy": None}
    judged = {"accuracy": accuracy, "standing": "level", "project_seconds": 9}
    rows = [row | judged | {"images_per_second": 9}, row | {"error": "A long reason. " * 20}]
    result = {"rows": [each | {"body_id": None} for each in rows], "sample_size": 9}
    Job.objects.create(project=project, kind="try_bodies", state="done", result=result)
    page = page_as(owner)
    page.goto("/projects/fruit/models/")
    interval = page.locator("#contenders .interval small").bounding_box()
    badge = page.get_by_text("Too close to call").bounding_box()
    assert interval["x"] + interval["width"] <= badge["x"]
