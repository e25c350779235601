"""The main job from end to end, on the real models: start, answer through the API, export.

    python -m benchmarks.main_loop TRAIN TEST [--class-list]

TRAIN and TEST hold class folders. The product is not told which image lies in which. `samekind
train` runs beside the server from the first question on, and ends when the final body is ready.
"""

import argparse
import csv
import hashlib
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.product import Client, Product, wait_for
from training.bodies.loading import WEIGHTS_FILE
from training.bundle import Classifier
from training.embedding import embed
from training.simulation.folders import ClassFolders

# Assumed times, which set what the planner takes each kind to cost.
PAIR_SECONDS = 2.7
HELD = 10


def accuracy_on(product: Product, slug: str, folder: Path, cache: Path) -> float:
    """Of the exported model. Its body embeds the images once, however often its head changes."""
    with TemporaryDirectory() as scratch:
        product.run("export", slug, bundle := Path(scratch, "model"), "--format", "model")
        classifier = Classifier.load(bundle)
        body = hashlib.sha256((bundle / WEIGHTS_FILE).read_bytes()).hexdigest()
    images = ClassFolders.read(folder, classifier.backbone.image_size)
    features = images.features(body, partial(embed, classifier.backbone), cache)
    guesses = np.array(classifier.classes)[
        classifier.readout.probabilities(features).argmax(axis=1)
    ]
    return float(np.mean(guesses == np.array(images.classes)))


def labels_right(product: Product, slug: str) -> float:
    with TemporaryDirectory() as scratch:
        product.run("export", slug, folder := Path(scratch, "labels"), "--format", "labels")
        rows = list(csv.DictReader((folder / "labels.csv").read_text("utf-8").splitlines()))
    return sum(row["class"] == row["path"].split("/")[-2] for row in rows) / len(rows)


def processor_seconds() -> float:
    """Of the server, its workers, and the commands that have ended."""
    me = psutil.Process()
    ended = me.cpu_times()
    running = sum(sum(child.cpu_times()[:2]) for child in me.children(recursive=True))
    return running + ended.children_user + ended.children_system


def is_importing(client: Client, slug: str) -> bool:
    jobs = client.call("GET", f"projects/{slug}/workers/")["active"]
    return any("import" in job["kind"] for job in jobs)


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
    parser.add_argument("--answers", type=int, nargs="+", default=[0, 250, 1000])
    parser.add_argument("--label-seconds", type=float, default=17.6)
    parser.add_argument("--burst", type=int, default=40, help="Answers to a round; 0 never waits.")
    parser.add_argument("--class-list", action="store_true", help="List the classes beforehand.")
    parser.add_argument("--cache", type=Path, help="Keeps the test images' features.")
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
            wait_for(lambda: not is_importing(client, slug), 600)
            product.run("train", slug)
            print(
                f"{client.call('GET', f'projects/{slug}/')['body']} had seen every image after "
                f"{time.monotonic() - began:.0f} s ({processor_seconds():.0f} s of processor time)",
                flush=True,
            )
            kinds: list[str] = []
            for total in options.answers:
                kinds += annotate(client, slug, total - len(kinds), options)
                if not (model := next(client.listed(f"projects/{slug}/models/"), None)):
                    continue
                cache = options.cache or Path(home, "test-features")
                print(
                    f"{len(kinds)} answers ({kinds.count('label')} labels): "
                    f"test accuracy {accuracy_on(product, slug, options.test, cache):.1%}, "
                    f"labels right {labels_right(product, slug):.1%}, "
                    f"audit accuracy {model['accuracy'] or float('nan'):.1%}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
