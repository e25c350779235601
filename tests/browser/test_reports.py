import re
from dataclasses import fields

import numpy as np
import pytest
from playwright.sync_api import expect

from annotator.core.arrays import new_name, write_arrays
from annotator.images.models import ImageImport
from annotator.knowledge.predictions import PREDICTIONS_FILE, Predictions
from annotator.reports.job_kinds import LABELS_ALONE
from annotator.rounds.models import AuditRoster, OutputsForTest
from annotator.rounds.versions import pack_outputs, serving_version
from tests.annotator.reports.scenes import (
    add_version,
    change,
    class_ids,
    guesses_with,
    learning_curve,
    spend,
    store_curves,
    with_truth,
)

DASHBOARD = "/projects/fruit/"
PHONE = {"width": 375, "height": 700}
MARKUP = "<img src=x onerror=alert(1)>"

pytestmark = pytest.mark.slow


@pytest.fixture
def images(transactional_db, project, owner):
    change(project, hourly_rate=20)
    images = learning_curve(owner, project, [0.6, 0.45, 0.33, 0.24, 0.18], audit_size=60)
    project.images.update(origin=ImageImport.objects.create(project=project, name=MARKUP))
    return images


def store_predictions(project, images):
    """The file that the gallery lists images from."""
    arrays = {field.name: np.zeros(len(images), int) for field in fields(Predictions)}
    arrays["image_ids"] = np.sort([image.pk for image in images])
    arrays["class_ids"] += class_ids(project)["apple"]
    folder = new_name(project.pk, "versions")
    write_arrays(f"{folder}/{PREDICTIONS_FILE}", arrays)
    project.versions.update(folder=folder)


def assert_fits_a_phone(page):
    page.set_viewport_size(PHONE)
    page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def test_empty_pages_say_what_to_do_and_come_alive(page_as, project, owner, assert_accessible):
    page = page_as(owner)
    page.goto(f"{DASHBOARD}models/")
    expect(page.get_by_role("heading", name="No model yet")).to_be_visible()
    assert_accessible(page)
    page.goto(DASHBOARD)
    expect(page.get_by_role("link", name="Import images")).to_be_visible()
    assert_accessible(page)

    learning_curve(owner, project, [0.5], audit_size=30)
    expect(page.locator(".lead")).to_contain_text("Accuracy on these images is 50%")
    expect(page.locator("#curve .point")).to_have_count(1)
    expect(page.get_by_role("button", name="Money")).to_be_disabled()

    page.context.set_offline(True)
    expect(page.get_by_text("may be out of date")).to_be_visible()
    page.context.set_offline(False)
    add_version(project, {}, class_ids=[], validation_pair_accuracy=0.8, validation_pair_count=10)
    expect(page.locator("#curve .ytitle")).to_have_text("Held-out pair accuracy")
    page.goto(f"{DASHBOARD}models/2/")
    expect(page.get_by_role("heading", name="No figures by class yet")).to_be_visible()
    assert_accessible(page)


def test_the_full_dashboard(page_as, project, owner, images, assert_accessible):
    scores = {
        name: [(0.3, 0.3), (0.6, 0.6), (0.8, 0.8)] for name in ("random_labels", "active_labels")
    }
    store_curves(project, [], scores=scores)
    page = page_as(owner, color_scheme="dark")
    page.goto(DASHBOARD)
    expect(page.locator("#curve .point")).to_have_count(5)
    expect(page.locator("#curve-key li")).to_have_count(4)
    dashes = page.locator("#curve .js-line").evaluate_all(
        "lines => lines.map(line => line.style.strokeDasharray)"
    )
    assert len(set(dashes)) == 4, "each line must be told apart without its colour"
    assert_accessible(page)

    page.get_by_role("button", name="Money").click()
    spend(owner, project, 100)
    add_version(project, guesses_with(images, wrong=6))
    expect(page.locator("#curve .point")).to_have_count(6)
    expect(page.locator("#curve .xtitle")).to_have_text("Cost")
    page.locator("#curve .point").last.hover(force=True)
    expect(page.locator("#curve .hoverlayer")).to_contain_text("90% (79% to 96%)")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the curve as CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 1 + 6
    assert project.jobs.filter(kind=LABELS_ALONE.name).count() == 1

    page.get_by_role("button", name="Balanced accuracy").click()
    expect(page.locator("#curve .ytitle")).to_have_text("Balanced accuracy")
    assert_fits_a_phone(page)


def test_the_models_target_is_not_drawn_beside_a_goal(page_as, project, owner, images):
    page = page_as(owner)
    page.goto(DASHBOARD)
    expect(page.locator("#curve")).to_contain_text("Target: 90%")
    change(project, label_goal=0.95)
    expect(page.locator("#curve")).not_to_contain_text("Target")
    expect(page.locator("#curve")).to_contain_text("Guessing")


def test_rolling_back_and_opening_a_mistake(page_as, project, owner, images, assert_accessible):
    store_predictions(project, images)
    project.classes.filter(pk=class_ids(project)["lime"]).update(name=MARKUP)
    page = page_as(owner)
    page.goto(f"{DASHBOARD}models/")
    page.get_by_role("button", name="Roll back to version 4").click()
    expect(page.locator(".lead")).to_contain_text("version 4")
    assert serving_version(project).number == 4
    assert_accessible(page)
    assert_fits_a_phone(page)

    page.get_by_role("link", name="Classes and mistakes").click()
    expect(page.locator("[data-loss] .point")).to_have_count(3)
    assert page.locator("main img").count() == 0
    assert_accessible(page)
    assert_fits_a_phone(page)
    cell = page.get_by_role("link", name=re.compile("of plum taken for apple"))
    count = int(cell.inner_text())
    cell.click()
    expect(page.locator("main img.thumb")).to_have_count(count)


def test_the_curve_has_a_line_for_the_test_images(project, owner, page_as, assert_accessible):
    learning_curve(owner, project, [0.4, 0.2], audit_size=30)
    apart = with_truth(project, "test", apple=6, lime=4)
    ids = np.sort([image.pk for image in apart]).astype("<i8")
    roster = AuditRoster.objects.create(project=project, digest="test", image_ids=ids.tobytes())
    for version in project.versions.all():
        all_apples = pack_outputs(np.zeros(10))
        OutputsForTest.objects.create(version=version, roster=roster, outputs=all_apples)
    page = page_as(owner)
    page.goto("/projects/fruit/")
    expect(page.locator(".lead").last).to_contain_text("60% (26 to 88%) on the test images")
    for line in ("On these images", "On the test images"):
        expect(page.locator("#curve-key")).to_contain_text(line)
    page.get_by_role("link", name="Test accuracy").click()
    expect(page.get_by_text("taken for apple")).to_have_count(4)
    assert_accessible(page)
