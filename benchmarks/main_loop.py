"""The main job from end to end: start, answer through the API from the true classes, predict.

    python -m benchmarks.main_loop TRAIN TEST

TRAIN and TEST hold class folders. The product is told nothing of TRAIN's folder names.
"""

import argparse
import csv
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.product import Client, Product, wait_for

# Assumed times, which set what the planner takes each kind to cost.
PAIR_SECONDS = 2.7
HELD = 10


def accuracy_on(product: Product, slug: str, folder: Path) -> float:
    table = product.run("predict", slug, folder, "--fast").stdout
    rows = list(csv.DictReader(table.splitlines()))
    return sum(row["class"] == row["path"].split("/")[-2] for row in rows) / len(rows)


def annotate(client: Client, slug: str, count: int, options: argparse.Namespace) -> list[str]:
    """Answers in bursts and lets each round end, as it would behind a person's slower pace."""
    classes = client.folder_classes(slug)
    seconds = {"pair": PAIR_SECONDS, "label": options.label_seconds}
    kinds: list[str] = []
    while len(kinds) < count and (held := client.lease(slug, min(HELD, count - len(kinds)))):
        for question in held:
            client.answer(question, classes, seconds[question["kind"]])
            kinds.append(question["kind"])
        if options.burst and len(kinds) % options.burst == 0:
            wait_for(lambda: client.is_idle(slug), 600)
    wait_for(lambda: client.is_idle(slug), 600)
    return kinds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--answers", type=int, nargs="+", default=[250, 1000])
    parser.add_argument("--label-seconds", type=float, default=17.6)
    parser.add_argument("--burst", type=int, default=40, help="Answers to a round; 0 never waits.")
    parser.add_argument("--class-list", action="store_true", help="List the classes beforehand.")
    options = parser.parse_args()

    with TemporaryDirectory() as home:
        product = Product(Path(home))
        began = time.monotonic()
        with product.started(options.train):
            client = product.client()
            slug = next(client.listed("projects/"))["slug"]
            wait_for(lambda: client.lease(slug, 1))
            print(f"First question after {time.monotonic() - began:.1f} s", flush=True)
            if options.class_list:
                names = sorted(folder.name for folder in options.train.iterdir())
                settings = {"classes": names, "allow_new_classes": False}
                client.call("PATCH", f"projects/{slug}/", settings)
            wait_for(lambda: client.is_idle(slug), 3600)
            print(f"Imported and embedded after {time.monotonic() - began:.0f} s", flush=True)
            kinds: list[str] = []
            for total in options.answers:
                kinds += annotate(client, slug, total - len(kinds), options)
                model = next(client.listed(f"projects/{slug}/models/"))
                print(
                    f"{len(kinds)} answers ({kinds.count('label')} labels): "
                    f"test accuracy {accuracy_on(product, slug, options.test):.1%}, "
                    f"audit accuracy {model['accuracy'] or 0:.1%}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
