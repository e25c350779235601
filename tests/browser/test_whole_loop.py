"""The main job as a user does it, with the real server, real workers and a real browser."""

import csv
import re

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.product import Product, wait_for
from tests.factories import write_photos

PATIENCE_MS = 120_000

pytestmark = pytest.mark.slow


def answer_by_keyboard(page, paths, count):
    """Answers from the folder names, and returns the pairs as an export should list them."""
    pairs, last = set(), "none"
    for _ in range(count):
        stage = page.wait_for_selector(f'#stage[data-question]:not([data-question="{last}"])')
        last = stage.get_attribute("data-question")
        sources = [image.get_attribute("src") for image in stage.query_selector_all("img")]
        shown = [paths[int(re.search(r"/images/(\d+)/", source)[1])] for source in sources]
        names = [path.split("/")[0] for path in shown]
        if stage.get_attribute("data-kind") == "pair":
            assert not re.search("apple|lime|plum|png", stage.inner_html())
            page.keyboard.press("s" if names[0] == names[1] else "d")
            pairs.add((frozenset(shown), str(int(names[0] == names[1]))))
        else:
            page.keyboard.press("/")
            page.keyboard.type(names[0])
            page.keyboard.press("Enter")
    return pairs


def wait_for_unsaved(page, count):
    saved = page.locator("#saved")
    expect(saved).to_have_attribute("data-unsaved", str(count), timeout=PATIENCE_MS)


def answer_while_the_server_dies(page, paths, product):
    """It hangs, takes an answer with it when it is killed, and is started again."""
    page.wait_for_selector("#stage[data-question]")
    children = psutil.Process(product.process.pid).children()
    [server] = [child for child in children if "serve" in child.cmdline()]
    server.suspend()
    pairs = answer_by_keyboard(page, paths, 1)
    wait_for_unsaved(page, 1)
    server.kill()
    wait_for_unsaved(page, 0)
    return pairs


def test_a_folder_goes_in_and_a_model_and_the_answered_pairs_come_out(new_page, tmp_path):
    product = Product(tmp_path / "home")
    with product.started(write_photos(tmp_path / "snaps", per_class=40)):
        page = new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.goto(product.link)
        expect(page.get_by_label("Classes", exact=True)).to_have_value("apple\nlime\nplum")
        page.get_by_label("I don’t know them").check()
        page.get_by_label("Goal for the labels").fill("")
        page.get_by_role("button", name="Save and go on").click()
        page.get_by_role("link", name="Start annotating").click()
        page.wait_for_selector("#stage[data-question]")
        api = f"{product.address}/api/v1/projects/snaps/"
        wait_for(lambda: page.request.get(api).json()["image_count"] == 120)
        images = page.request.get(f"{api}images/")
        paths = {image["id"]: image["path"] for image in images.json()["results"]}

        models = page.context.new_page()
        models.goto(f"{product.address}/projects/snaps/models/")
        version = models.get_by_role("link", name="Version 1", exact=True)
        expect(version).to_have_count(0)
        page.bring_to_front()
        answered = answer_by_keyboard(page, paths, 20)
        wait_for_unsaved(page, 0)
        answered |= answer_while_the_server_dies(page, paths, product)
        answered |= answer_by_keyboard(page, paths, 3)
        wait_for_unsaved(page, 0)
        assert page.request.get(api).json()["answer_count"] == 24
        models.bring_to_front()
        expect(version.first).to_be_visible(timeout=PATIENCE_MS)

        page.bring_to_front()
        page.goto(f"{product.address}/projects/snaps/export/")
        page.get_by_role("button", name="Export", exact=True).click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download pairs.csv").click()
        with download.value.path().open(newline="") as file:
            rows = list(csv.DictReader(file))
        assert {(frozenset([r["image1"], r["image2"]]), r["same"]) for r in rows} == answered
        assert len(rows) == len(answered) > 0

        stranger = new_page()
        stranger.goto(product.link)
        assert stranger.request.get(f"{product.address}/api/v1/projects/").status == 401
