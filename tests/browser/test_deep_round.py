import pytest
from playwright.sync_api import expect

from annotator.jobs.models import Job

pytestmark = pytest.mark.slow


def test_an_owner_starts_watches_and_cancels_deep_training(
    project, owner, page_as, assert_accessible
):
    page = page_as(owner)
    page.goto("/projects/fruit/models/")
    card = page.get_by_role("region", name="Deep training")
    card.get_by_role("button", name="Start deep training").click()
    expect(card).to_contain_text("Waiting for a worker")

    job = Job.objects.filter(kind="deep_round")
    report = {"losses": [-0.2, -0.45, -0.5, -0.62, -0.65], "seconds_left": 170}
    job.update(
        state="running", done=40, total=100, message="Training the last blocks", result=report
    )
    expect(card).to_contain_text("About 3 minutes left")
    expect(card).to_contain_text("Training loss: -0.650, from -0.200")
    assert_accessible(page)

    with page.expect_response(lambda response: response.request.method == "DELETE"):
        card.get_by_role("button", name="Cancel").click()
    assert job.get().cancel_requested
    job.update(state="cancelled")
    expect(card).to_contain_text("Deep training was cancelled")

    card.get_by_role("button", name="Start deep training").click()
    expect(card).to_contain_text("Waiting for a worker")
    # A late reply may still tell of the cancelled job, and only one seen at work reloads the page.
    job.filter(state="queued").update(state="running", message="Comparing the two")
    expect(card).to_contain_text("Comparing the two")
    with page.expect_navigation():
        job.filter(state="running").update(
            state="done", result={"version": 2, "summary": "It won."}
        )
    expect(card).to_contain_text("It won.")
