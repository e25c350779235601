import csv

import pytest
from playwright.sync_api import expect

from annotator.exchange.job_kinds import EXPORT, IMPORT_ANSWERS
from tests.annotator.exchange.conftest import import_folder
from tests.factories import run_jobs, write_photos

TABLE = """Checked on Monday
Query;Candidate;Verdict
apple\\apple-000.png;apple\\apple-001.png;twins
APPLE-000.png;lime-001.png;strangers
"""

pytestmark = pytest.mark.slow


def test_an_owner_previews_an_import_and_downloads_it_again(
    page_as, project, owner, tmp_path, assert_accessible
):
    import_folder(project, write_photos(tmp_path / "photos", per_class=2))
    (tmp_path / "pairs.csv").write_text(TABLE, encoding="utf-16")
    page = page_as(owner)

    def press(button, kind):
        with page.expect_navigation():
            page.get_by_role("button", name=button, exact=True).click()
        run_jobs(kind)

    page.goto(f"/projects/{project.slug}/import/answers/")
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "pairs.csv")
    press("Preview", IMPORT_ANSWERS)
    page.get_by_label("twins").check()
    press("Preview again", IMPORT_ANSWERS)
    expect(page.get_by_text("New: 2 (1 same; 1 different).")).to_be_visible()
    assert not project.answers.exists()
    assert_accessible(page)
    press("Import", IMPORT_ANSWERS)
    expect(page.get_by_text("The whole file is in.")).to_be_visible()

    page.get_by_role("link", name="Export").click()
    expect(page.get_by_label("Add inferred pairs")).to_be_visible()
    page.wait_for_load_state()
    expect(page.get_by_label("At most")).to_be_hidden()
    page.get_by_label("Add inferred pairs").check()
    page.get_by_label("At most").fill("5")
    press("Export", EXPORT)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download pairs.csv").click()
    rows = list(csv.reader(download.value.path().read_text().splitlines()))
    assert [row[:4] for row in rows[1:3]] == [
        ["apple/apple-000.png", "apple/apple-001.png", "1", "answered"],
        ["apple/apple-000.png", "lime/lime-001.png", "0", "answered"],
    ]
    assert [row[2:4] for row in rows[3:]] == [["0", "inferred"]]
    assert_accessible(page)
