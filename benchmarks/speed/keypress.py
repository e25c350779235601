"""Keypress to the next images painted, in Chromium, against the real product with rounds running.

    python -m benchmarks.speed.keypress FOLDER

FOLDER holds class folders, which give the class list and the answers. The clock runs from the key
event's own timestamp to the first task after the frame that shows the next question.
"""

import argparse
import shutil
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.product import Product, wait_for
from training.bodies.names import DEFAULT_BACKBONE

PAINTED = "#stage[data-question]"
PROBE = """() => {
  const stage = document.querySelector("#stage");
  let pressedAt = 0;
  window.paints = [];
  addEventListener("keydown", (event) => (pressedAt = event.timeStamp), true);
  new MutationObserver(() => {
    if (stage.dataset.question) paints.push([stage.dataset.kind, performance.now() - pressedAt]);
  }).observe(stage, { attributeFilter: ["data-question"] });
}"""


def answer_by_keyboard(page: Page, classes: dict[int, str]) -> None:
    kind = page.locator(PAINTED).get_attribute("data-kind")
    ids = page.eval_on_selector_all(".frame", "all => all.map((each) => +each.dataset.image)")
    first, *others = (classes[image_id] for image_id in ids)
    if kind == "pair":
        page.keyboard.press("s" if others == [first] else "d")
        return
    if kind == "label":
        page.get_by_role("combobox").fill(first)
    for number, name in enumerate(others, start=1):
        if name == first:
            page.keyboard.press(str(number))
    page.keyboard.press("Enter")


def measure(page: Page, classes: dict[int, str], count: int, pause_ms: int) -> None:
    page.wait_for_selector(PAINTED)
    page.evaluate(PROBE)
    for done in range(1, count + 1):
        page.wait_for_timeout(pause_ms)
        answer_by_keyboard(page, classes)
        page.wait_for_function("(done) => paints.length >= done", arg=done, polling=100)
    times = defaultdict(list)
    for kind, milliseconds in page.evaluate("paints"):
        times[kind].append(milliseconds)
        times["all"].append(milliseconds)
    print("| Next question | Count | Median | 95th percentile |\n|---|---|---|---|")
    for kind, each in sorted(times.items()):
        median, high = np.percentile(each, [50, 95])
        print(f"| {kind} | {len(each)} | {median:.0f} ms | {high:.0f} ms |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--answers", type=int, default=200)
    parser.add_argument("--pause-ms", type=int, default=500, help="Time to look at each question.")
    options = parser.parse_args()
    with TemporaryDirectory() as home, sync_playwright() as playwright:
        product = Product(Path(home), SAMEKIND_BODY=DEFAULT_BACKBONE)
        with product.started(options.folder):
            client = product.client()
            slug = client.call("GET", "projects/")["results"][0]["slug"]
            wait_for(lambda: client.is_idle(slug), 1800)
            classes = client.folder_classes(slug)
            client.call("PATCH", f"projects/{slug}/", {"classes": sorted(set(classes.values()))})
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.goto(product.link)
            page.goto(f"{product.address}/projects/{slug}/annotate/")
            measure(page, classes, options.answers, options.pause_ms)
            browser.close()


if __name__ == "__main__":
    main()
