"""The time to a certificate through the API, with a simulated annotator, against naming each image.

    python -m benchmarks.goal.through_api TRAIN [--grids] [--home FOLDER]

TRAIN holds class folders. The project gets their names as its class list, and is not told which
image lies in which. Every answer counts: audit, validation, check and second opinions too.
"""

import argparse
import shutil
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.main_loop import labels_right
from benchmarks.product import Client, Product, wait_for
from training.planning import Rules

SLUG = "trial"
HELD = 10
ESTIMATE_FROM = 300


def work(client: Client, slug: str, rules: Rules, burst: int) -> tuple[Counter[str], float, float]:
    """The answers of each kind, their seconds, and the running estimate's largest miss."""
    classes, kinds, seconds, miss = client.folder_classes(slug), Counter[str](), 0.0, 0.0
    while True:
        wait_for(lambda: client.is_idle(slug), 600)
        record = client.call("GET", f"projects/{slug}/certificate/")
        if kinds.total() >= ESTIMATE_FROM and record["state"] == "labelling":
            images = list(client.listed(f"projects/{slug}/images/?limit=1000"))
            right = sum(image["class"] == classes[image["id"]] for image in images) / len(images)
            miss = max(miss, abs(right - record["estimated_accuracy"]))
        print(f"{kinds.total():>6} answers {seconds:>7,.0f} s  {record['sentence']}", flush=True)
        before = kinds.total()
        while kinds.total() < before + burst and (held := client.lease(slug, HELD)):
            for question in held:
                price = rules.price(question["kind"], len(question["images"]) - 1)
                client.answer(question, classes, price)
                kinds[question["kind"]] += 1
                seconds += price
        if kinds.total() == before:
            return kinds, seconds, miss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("--goal", type=float, default=0.98)
    parser.add_argument("--grids", action="store_true")
    parser.add_argument("--label-seconds", type=float, default=17.6)
    parser.add_argument("--burst", type=int, default=30, help="Answers to a round.")
    parser.add_argument("--home", type=Path, help="A data folder to copy, with TRAIN embedded.")
    options = parser.parse_args()
    rules = Rules(seconds={"label": options.label_seconds})

    with TemporaryDirectory() as home:
        product = Product(Path(home))
        if options.home:
            shutil.copytree(options.home, home, dirs_exist_ok=True)
        else:
            product.run("import-images", SLUG, options.train)
            product.run("train", SLUG)
        with product.started():
            client = product.client()
            project = next(each for each in client.listed("projects/") if each["image_count"])
            slug, count = project["slug"], project["image_count"]
            settings = {
                "classes": sorted(folder.name for folder in options.train.iterdir()),
                "allow_new_classes": False,
                "label_goal": options.goal,
                "question_kinds": ["pair", "label", *["grid"] * options.grids],
            }
            client.call("PATCH", f"projects/{slug}/", settings)
            kinds, seconds, miss = work(client, slug, rules, options.burst)
            record = client.call("GET", f"projects/{slug}/certificate/")
        saving = count * options.label_seconds / seconds
        print(
            f"{record['state']} after {seconds:,.0f} s, {saving:.1f} "
            f"times less than naming all. Answers: {dict(kinds)}. Attempt {record['attempt']}: "
            f"{record['errors']} errors in {record['sample']}. "
            f"Labels right: {labels_right(product, slug):.2%}. "
            f"From {ESTIMATE_FROM} answers on, the estimate was within {100 * miss:.1f} points."
        )


if __name__ == "__main__":
    main()
