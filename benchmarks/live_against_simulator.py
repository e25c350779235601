"""Does the live product, driven through the API, learn as fast as `samekind simulate` says?

    python -m benchmarks.live_against_simulator TRAIN TEST

Both get one free example of each class and then the same number of answers. The live project has
ground truth, so it asks no audit or validation questions, but it still holds those images back.
"""

import argparse
import json
import shutil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks.main_loop import accuracy_on, annotate
from benchmarks.product import Product, wait_for

SLUG = "live"


def copy_examples(train: Path, examples: Path, rng: Random) -> None:
    examples.mkdir()
    for folder in sorted(train.iterdir()):
        chosen = rng.choice(sorted(folder.iterdir()))
        (examples / folder.name).mkdir()
        shutil.copy(chosen, examples / folder.name / f"{folder.name}{chosen.suffix}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--seconds", type=int, default=3600, help="The simulator's budget.")
    parser.add_argument("--label-seconds", type=float, default=17.6)
    parser.add_argument("--burst", type=int, default=40, help="Answers to a live round.")
    options = parser.parse_args()

    with TemporaryDirectory() as scratch:
        product = Product(Path(scratch, "home"))
        simulated = product.run(
            *("simulate", options.train, options.test, "--strategy", "pairs", "--json"),
            *("--seconds", options.seconds, "--label-seconds", options.label_seconds),
            *("--seeds", 3),
        )
        [point] = json.loads(simulated.stdout)["points"]
        count = round(point["answer_count"])
        print(f"Simulator, mean of 3 seeds: {point['accuracy']:.1%} after {count} answers")

        examples = Path(scratch, "examples")
        copy_examples(options.train, examples, Random(0))
        product.run("import-images", SLUG, examples, "--labels", "references")
        product.run("import-images", SLUG, options.train, "--labels", "truth")
        with product.started():
            client = product.client()
            client.call("PATCH", f"projects/{SLUG}/", {"allow_new_classes": False})
            wait_for(lambda: client.is_idle(SLUG), 3600)
            kinds = annotate(client, SLUG, count, options)
        accuracy = accuracy_on(product, SLUG, options.test, Path(scratch, "features"))
        print(
            f"Live, one run: {accuracy:.1%} after {len(kinds)} "
            f"answers, {kinds.count('label')} of them labels"
        )


if __name__ == "__main__":
    main()
