import pytest
from playwright.sync_api import expect

from annotator.image_imports.job_kinds import IMPORT
from annotator.image_imports.starting import start_import
from annotator.questions.models import Claim, Reason
from tests.factories import run_jobs


@pytest.fixture
def wall(project, photos):
    start_import(project, photos, "folders")
    run_jobs(IMPORT)
    return f"/projects/fruit/review/bulk/{project.classes.get(name='apple').pk}/"


def said(project, claim):
    walls = project.statements.filter(answer__reason=Reason.BULK, answer__retracted_at=None)
    return {str(pk) for pk in walls.filter(claim=claim).values_list("image_id", flat=True)}


def test_marking_confirming_and_undoing_by_keyboard(
    project, reviewer, wall, page_as, assert_accessible
):
    page = page_as(reviewer)
    page.goto(wall)
    tiles, confirm = page.get_by_role("checkbox"), page.locator("#confirm")
    expect(confirm).to_contain_text("Confirm 24 images")
    for key in ("ArrowRight", "ArrowDown", "Space", "z"):
        page.keyboard.press(key)
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Escape")
    expect(confirm).to_contain_text("Confirm 23, with 1 odd one out")
    odd = tiles.nth(9).get_attribute("data-image")
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(confirm).to_contain_text("Confirm 6 images")
    assert said(project, Claim.NONE_OF) == {odd} and len(said(project, Claim.ONE_OF)) == 23
    assert project.answers.get(reason=Reason.BULK).seconds > 0

    page.keyboard.press("u")
    expect(confirm).to_contain_text("Confirm 23, with 1 odd one out")
    assert not said(project, Claim.ONE_OF)
    page.keyboard.press("n")
    expect(page.get_by_role("heading", level=1)).to_have_text("lime")


def test_tapping_on_a_phone_confirms_nothing_unseen(project, reviewer, wall, page_as):
    page = page_as(reviewer, viewport={"width": 390, "height": 700}, has_touch=True)
    page.goto(wall)
    tiles = page.get_by_role("checkbox")
    broken, odd = (tiles.nth(place).get_attribute("data-image") for place in (0, 1))
    page.route(f"**/images/{broken}/*", lambda route: route.abort())
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("left unconfirmed")
    for place in (1, 2, 2):
        tiles.nth(place).tap()
    page.get_by_role("button", name="Confirm 22, with 1 odd one out").tap()
    expect(tiles).to_have_count(7)
    assert said(project, Claim.NONE_OF) == {odd} and broken not in said(project, Claim.ONE_OF)
