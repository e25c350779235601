import pytest
from playwright.sync_api import expect

from annotator.image_imports import views
from annotator.image_imports.job_kinds import CHECK, ESTIMATE, IMPORT
from tests.annotator.images.test_boxes import write_scenes
from tests.factories import run_jobs, write_photos

pytestmark = pytest.mark.slow


def drop(page, *paths):
    """As from a file manager. A scripted DataTransfer could not hold a folder."""
    session = page.context.new_cdp_session(page)
    box = page.locator("#dropzone").bounding_box()
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": box["x"] + 20, "y": box["y"] + 20, "data": data}
        session.send("Input.dispatchDragEvent", event)


def test_a_dropped_folder_is_imported(project, owner, page_as, tmp_path, assert_accessible):
    folder = write_photos(tmp_path / "fruit", per_class=1)
    for number in range(120):  # More than one request's worth, and than Chromium lists at once.
        (folder / "plum" / f"{number}.png").write_bytes((folder / "plum/plum-000.png").read_bytes())
    (folder / "lime" / "<b>clip.mp4").write_bytes(b"?")
    page = page_as(owner)
    page.goto("/projects/fruit/import/")
    page.get_by_text("Take classes or subjects").click()
    page.get_by_label("only to measure accuracy").check()

    drop(page, folder)
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs(IMPORT)

    summary = page.get_by_text("3 images added, 120 already there, 1 file skipped.")
    expect(summary).to_be_visible()
    notes = page.locator(".notes")
    expect(notes.first).to_contain_text("fruit/lime/<b>clip.mp4 This is a video")
    expect(notes.last).to_contain_text("It is the same image as “fruit/plum/")
    assert project.images.get(path="fruit/lime/lime-000.png").true_class.name == "lime"
    expect(page.locator(".model-pixels").first).to_have_js_property("naturalWidth", 32)
    assert_accessible(page)


def test_a_large_import_waits_for_agreement(project, owner, page_as, tmp_path, monkeypatch):
    monkeypatch.setattr(views, "LARGE_FILES", 3)
    monkeypatch.setattr("annotator.image_imports.estimate.LARGE_FILES", 3)
    page = page_as(owner)
    page.goto("/projects/fruit/import/")

    with page.expect_response("**/estimate/"):
        page.locator("#pick-folder").set_input_files(write_photos(tmp_path, per_class=1))
    run_jobs(ESTIMATE)

    expect(page.get_by_text("3 new files will take")).to_be_visible()
    page.get_by_label("Image size").select_option("56")
    page.get_by_role("button", name="Use this size").click()
    expect(page.get_by_text("This size is in use")).to_be_visible()
    expect(page.locator(".model-pixels").first).to_have_js_property("naturalWidth", 56)
    assert not project.jobs.filter(kind=IMPORT.name).exists()

    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text("Latest imports")).to_be_visible()
    run_jobs(IMPORT)
    project.refresh_from_db()
    assert (project.images.count(), project.image_size) == (3, 56)


def test_boxes_stay_in_place_and_show_their_photo(
    project, admin, page_as, tmp_path, assert_accessible
):
    boxes = write_scenes(tmp_path / "photos", 6)
    page = page_as(admin)
    page.goto("/projects/fruit/import/")
    page.get_by_text("Cut out boxes").click()
    page.get_by_label("File of boxes").set_input_files(boxes)
    page.get_by_label("Least confidence").fill("0.75")
    page.get_by_text("Import from a path").click()
    page.get_by_label("Folder, archive or bucket").fill(str(boxes.parent))
    page.get_by_label("Leave the images where they are").check()
    with page.expect_response("**/estimate/"):
        page.get_by_role("button", name="Import", exact=True).click()
    run_jobs(ESTIMATE)
    expect(page.get_by_text("Latest imports")).to_be_visible()
    run_jobs(IMPORT)
    expect(page.get_by_text("12 images in place.")).to_be_visible()

    moved = boxes.parent.rename(tmp_path / "moved")
    (moved / "site/5.png").unlink()
    page.get_by_text("It has moved").click()
    with page.expect_request("**/image-sources/**") as untouched:
        page.get_by_role("button", name="Point to it").click()
    assert untouched.value.url.endswith("/check/")  # It would undo another tab's move.
    untouched.value.response()
    page.get_by_label("Where it is now").fill(str(moved))
    with page.expect_response("**/check/"):
        page.get_by_role("button", name="Point to it").click()
    run_jobs(CHECK)
    expect(page.get_by_text("12 images in place, 2 missing.")).to_be_visible()
    expect(page.locator(".notes")).to_contain_text("Missing site/5.png")
    assert_accessible(page)

    page.goto("/projects/fruit/annotate/")
    expect(page.locator("#stage[data-question]")).to_be_visible()
    page.keyboard.press("w")
    expect(page.locator("img.context.loaded").first).to_have_js_property("naturalWidth", 128)
    expect(page.locator(".frame > img").first).to_be_hidden()
    page.get_by_role("button", name="Whole photo").click()
    expect(page.locator("img.context")).to_have_count(0)
