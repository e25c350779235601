from playwright.sync_api import expect

from annotator.image_imports import views
from annotator.image_imports.job_kinds import ESTIMATE, IMPORT
from tests.factories import run_jobs, write_photos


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
    expect(page.locator(".notes")).to_contain_text("fruit/lime/<b>clip.mp4 This is a video")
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
