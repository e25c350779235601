import pytest
from playwright.sync_api import expect

from annotator.image_imports.job_kinds import IMPORT
from annotator.image_imports.starting import start_import
from annotator.knowledge.statements import in_force
from annotator.questions.models import Claim, Reason
from annotator.review.job_kinds import FIND_CONFLICTS
from tests.access.rules import Who
from tests.access.world import build_world
from tests.factories import give_pair, run_jobs, write_photos

pytestmark = pytest.mark.slow


def test_an_invited_person_joins_and_can_sign_in_again(
    project, owner, page_as, new_page, assert_accessible
):
    page = page_as(owner)
    page.goto("/projects/fruit/team/")
    page.get_by_label("Who is it for?").fill("Nina")
    page.get_by_role("button", name="Make a link").click()
    link = page.locator("#secret").inner_text()
    assert_accessible(page)

    guest = new_page()
    guest.goto(link)
    assert_accessible(guest)
    guest.get_by_label("Name", exact=True).fill("nina")
    for label in ("Password", "The same again"):
        guest.get_by_label(label, exact=True).fill("a long phrase")
    guest.keyboard.press("Enter")
    guest.wait_for_url("**/projects/fruit/annotate/")

    guest.context.clear_cookies()
    guest.goto(link)
    guest.get_by_role("link", name="Sign in with a password").click()
    guest.get_by_label("Name", exact=True).fill("nina")
    guest.get_by_label("Password", exact=True).fill("a long phrase")
    assert_accessible(guest)
    guest.keyboard.press("Enter")
    expect(guest.get_by_role("main")).to_contain_text("Fruit")

    page.goto("/projects/fruit/team/")
    page.get_by_role("button", name="Manage nina").click()
    assert_accessible(page)
    page.get_by_role("button", name="Make a password link").click()
    expect(page.locator("#secret")).to_contain_text("/set-password/")


def test_one_key_settles_a_contradiction_and_one_undoes_it(
    project, annotator, reviewer, tmp_path, page_as, assert_accessible
):
    start_import(project, write_photos(tmp_path, per_class=1), wake_worker=False)
    run_jobs(IMPORT)
    a, b, c = project.images.all()
    for pair, same in [((a, b), True), ((b, c), True), ((a, c), False)]:
        give_pair(annotator, *pair, same)
    page = page_as(reviewer)
    page.goto("/projects/fruit/review/")
    expect(page.get_by_text("Looking for answers to review")).to_be_visible()
    run_jobs(FIND_CONFLICTS)
    page.wait_for_selector(".chain")
    page.wait_for_load_state()
    assert_accessible(page)

    with page.expect_navigation():
        page.keyboard.press("3")
    expect(page.locator("#history")).to_contain_text("Against “Different” by andy")
    evidence = in_force(project)
    assert {each.claim for each in evidence.all()} == {Claim.SAME}
    assert project.answers.get(reason=Reason.RULING).seconds > 0
    with page.expect_navigation():
        page.keyboard.press("u")
    expect(page.locator(".chain > li")).to_have_count(3)
    assert evidence.filter(claim=Claim.DIFFERENT).exists()


def test_hostile_names_stay_text_in_charts_and_scripted_pages(transactional_db, tmp_path, page_as):
    world = build_world(tmp_path)
    page = page_as(world.people[Who.OWNER])
    drawn_by_script = {
        "questions:annotate": "img[src*='/images/']",
        "reports:dashboard": ".js-plotly-plot svg",
        "reports:version": ".js-plotly-plot svg",
        "gallery:map": "main :text('secret-lime')",
    }
    for name, ready in drawn_by_script.items():
        page.goto(world.url(name))
        page.wait_for_selector(ready, state="attached")
        assert page.evaluate("document.querySelectorAll('#hostile, [*|href$=hostile]').length") == 0
