"""Suggested classes on the label screen, and searching the gallery by words, in Chromium."""

import pytest
from playwright.sync_api import expect

from annotator.asking.plans import replace_plan
from annotator.gallery.job_kinds import SEARCH
from annotator.image_imports.starting import start_import
from annotator.jobs.running import run_job
from annotator.projects.models import Project
from annotator.questions.models import Reason
from annotator.questions.queue import Draft
from annotator.rounds.job_kinds import EMBEDDING
from tests.browser.screen import Screen
from tests.factories import run_jobs, write_photos
from tests.tiny_models import write_tiny_siglip

pytestmark = pytest.mark.slow


@pytest.mark.firefox
def test_suggestions_by_keyboard(project, tmp_path, page_as, annotator, assert_accessible):
    run_job(start_import(project, write_photos(tmp_path, per_class=3), wake_worker=False).pk)
    Project.objects.update(audit_size=0, question_kinds=["label"])
    apple, lime, plum = project.classes.current().values_list("id", flat=True)
    pool = project.images.filter(role="pool").values_list("id", flat=True)
    suggested = [[lime, plum, apple], [lime, plum], [plum], [plum], [plum], []]
    drafts = [
        Draft("label", [image], Reason.PLANNED, ids)
        for image, ids in zip(pool, suggested, strict=False)
    ]
    replace_plan(project, drafts, settled=True)
    screen = Screen(page_as(annotator), list(project.questions.order_by("id")))
    page = screen.page
    screen.showing(0)
    expect(page.locator("#prompt")).to_have_text("Is this lime?")
    assert_accessible(page)
    place = page.locator("#classes").bounding_box()
    screen.on(0, "Enter")
    screen.on(1, "ArrowDown", "Enter")
    screen.on(2, "1")
    screen.on(3, "/", "x", "Enter", "Backspace", "l", "i", "Enter")
    screen.on(4, "n", "2", "Enter")
    screen.on(5, "Enter")
    assert page.locator("#classes").bounding_box() == place
    named = [[("one_of", name)] for name in ("lime", "plum", "apple", "lime")]
    assert [screen.said(number) for number in range(6)] == [*named, [("none_of", "lime")], []]


def test_search_results_arrive_and_are_labelled(project, tmp_path, page_as, reviewer):
    Project.objects.update(body=str(write_tiny_siglip(tmp_path / "model")))
    run_job(start_import(project, write_photos(tmp_path / "photos", 2), wake_worker=False).pk)
    run_jobs(EMBEDDING)
    page = page_as(reviewer)
    page.goto("/projects/fruit/gallery/")
    page.get_by_label("Search by words").fill("green")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Searching…")).to_be_visible()
    page.get_by_label("Search by words").focus()
    run_jobs(SEARCH)
    page.locator("[name=images]").first.check()
    page.get_by_label("Class for the selected images").fill("lime")
    page.get_by_role("button", name="Label").click()
    expect(page.get_by_text("Labelled 1 image as “lime”.")).to_be_visible()
    assert project.statements.get().image.path.startswith("lime/")
