import re

from playwright.sync_api import expect

from tests.annotator.goal.studio import Studio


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
    page.go_back()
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
