import re
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from annotator.exchange.job_kinds import EXPORT
from annotator.knowledge.models import GoalProgress
from annotator.projects.models import Project
from tests.annotator.goal.studio import Studio
from tests.factories import run_jobs


@pytest.mark.slow
def test_the_dashboard_leads_from_a_goal_to_a_certificate(
    project, owner, as_user, tmp_path, page_as, assert_accessible
):
    studio, page = Studio(project, as_user(owner), tmp_path), page_as(owner)

    def dashboard_says(words):
        page.goto("/projects/fruit/")
        expect(page.get_by_text(words)).to_be_visible()
        expect(page.get_by_text(studio.certificate()["sentence"])).to_be_visible()
        assert_accessible(page)

    studio.work(until="labelling")
    dashboard_says("The goal is 90% of the labels right")
    studio.work(until="checking")
    dashboard_says("The labels are frozen")
    expect(page.locator("#next-step a")).to_have_text("Check labels")
    studio.work()
    dashboard_says("no more questions are asked")
    page.get_by_role("link", name="Download the labels").click()
    expect(page).to_have_url(re.compile(r"/export/\?format=labels$"))
    page.get_by_role("button", name="Export").click()
    expect(page.locator("[data-job]")).to_be_attached()
    run_jobs(EXPORT)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download with the certificate").click()
    assert {"labels.csv", "certificate.html"} <= set(ZipFile(download.value.path()).namelist())
    page.goto("/projects/fruit/")
    export = page.locator("#notices").get_by_role("link", name="Export")
    expect(export).to_have_attribute("href", re.compile(r"format=labels$"))
    page.get_by_role("link", name="Certificate").last.click()
    expect(page.get_by_role("link", name="Export the labels")).to_be_visible()
    assert_accessible(page)
    page.goto((studio.export()[0] / "certificate.html").as_uri())
    expect(page.get_by_text("careful annotators")).to_be_visible()
    assert_accessible(page)

    page.goto("/projects/fruit/")
    page.get_by_role("button", name="Keep going").click()
    expect(page.get_by_role("button", name="Stop asking")).to_be_visible()
    studio.add(20)
    dashboard_says("The certificate is out of date")
    expect(page.locator("#next-step a")).to_have_text("Annotate")


def test_the_annotation_screen_follows_the_goal_for_those_who_may_see_it(
    queue, project, owner, annotator, page_as, assert_accessible
):
    queue("pair")
    Project.objects.update(label_goal=0.95)
    page = page_as(owner)
    for share, words in ((None, "Dashboard"), (0.812, "about 81%"), (0.999, "about 99%")):
        GoalProgress.objects.update_or_create(project=project, defaults={"share_right": share})
        with page.expect_response("**/certificate/"):
            page.goto("/projects/fruit/annotate/")
        expect(page.locator("#progress")).to_contain_text(words)
    assert_accessible(page)
    page.locator("#progress").click()
    expect(page.get_by_role("heading", name="Dashboard")).to_be_visible()

    page = page_as(annotator)
    page.goto("/projects/fruit/annotate/")
    expect(page.locator("#saved")).to_have_text("All saved")
    expect(page.locator("#progress")).to_have_count(0)
