"""A project of individuals on the real product, with a simulated annotator who uses the API.

    python -m benchmarks.individuals.live TRAIN [--pairs 0 300 1000] [--new-share 0.2 --test TEST]

TRAIN and TEST hold a folder for each individual. Every question counts as a pair, the random
sample's too. The run ends early if the product has nothing left to ask.
"""

import argparse
import csv
import json
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.metrics import adjusted_rand_score, pair_confusion_matrix, roc_auc_score

from benchmarks.product import Client, Product, wait_for
from benchmarks.speed.large_project import open_data_folder

PAIR_MS = 2700
PATIENCE = 3600


def individual(path: str) -> str:
    return path.split("/")[-2]


def exclude(home: Path, names: list[str]) -> None:
    """Keep these individuals out of the groups, the questions and all training."""
    open_data_folder(home)
    from annotator.core.commands import prepare_data_folder
    from annotator.projects.access import Access
    from annotator.projects.models import Project, Role
    from annotator.questions.decisions import set_images_excluded
    from annotator.server.welcome import first_administrator

    prepare_data_folder()
    access = Access(Project.objects.get(), first_administrator(), Role.OWNER)
    paths = access.project.images.values_list("id", "path")
    set_images_excluded(access, [pk for pk, path in paths if individual(path) in names], True)


def annotate(
    client: Client, slug: str, count: int, options: argparse.Namespace, rng: np.random.Generator
) -> int:
    """Answers in bursts and lets each round end, as it would behind a person's slower pace."""
    truth, done = client.folder_classes(slug), 0
    while done < count and (held := client.lease(slug, min(options.burst, count - done))):
        for question in held:
            one, other = (truth[image["id"]] for image in question["images"])
            same = (one == other) != bool(rng.random() < options.error_rate)
            reply = {"same": same, "duration_ms": PAIR_MS}
            client.call("PUT", f"questions/{question['id']}/answer/", reply)
        done += len(held)
        wait_for(lambda: client.is_idle(slug), PATIENCE)
    return done


def report(client: Client, slug: str, pairs: int) -> None:
    images = list(client.listed(f"projects/{slug}/image-groups/?limit=1000"))
    truth, groups = [individual(each["path"]) for each in images], [e["group"] for e in images]
    (_, wrong), (missed, right) = pair_confusion_matrix(truth, groups)
    actual = {
        "individuals": len(set(truth)),
        "precision": right / (right + wrong),
        "recall": right / (right + missed),
    }
    said = client.call("GET", f"projects/{slug}/group-estimates/")
    figures = [f"{name} {value:.3g}{_estimate(said[name])}" for name, value in actual.items()]
    print(
        f"{pairs} pairs ({pairs / len(images):.2f} an image): "
        f"ARI {adjusted_rand_score(truth, groups):.3f}, {len(set(groups))} groups, "
        f"{', '.join(figures)}, weak features: {said['weak_features']}",
        flush=True,
    )


def _estimate(said: dict[str, Any] | None) -> str:
    return " (estimated {value:.3g}, {low:.3g} to {high:.3g})".format(**said) if said else ""


def report_matches(product: Product, client: Client, slug: str, test: Path) -> None:
    """A group stands for the individual that most of its images show."""
    members: dict[str, list[str]] = {}
    for image in client.listed(f"projects/{slug}/image-groups/?limit=1000"):
        members.setdefault(str(image["group"]), []).append(individual(image["path"]))
    shows = {group: max(sorted(set(names)), key=names.count) for group, names in members.items()}
    seen = {name for names in members.values() for name in names}
    rows = list(csv.DictReader(product.run("match", slug, test, "--fast").stdout.splitlines()))
    known = np.array([individual(row["path"]) in seen for row in rows])
    right = np.array([shows[row["nearest_group"]] == individual(row["path"]) for row in rows])
    new, scores = np.array([row["new"] == "1" for row in rows]), [float(r["score"]) for r in rows]
    print(
        f"Matching {len(rows)} photos: AUC for new {roc_auc_score(known, scores):.3f}, "
        f"nearest group right for {right[known].mean():.1%} of the known; called new: "
        f"{new[~known].mean():.1%} of the new and {new[known].mean():.1%} of the known",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("train", type=Path)
    add("--pairs", type=int, nargs="+", default=[0, 300, 1000], help="When to report.")
    add("--error-rate", type=float, default=0)
    add("--burst", type=int, default=25, help="Answers to a round.")
    add("--new-share", type=float, default=0, help="Of the individuals, to keep out.")
    add("--test", type=Path, help="Photos to match at the end.")
    add("--deep-at", type=int, nargs="+", default=[], help="Deep rounds, after these reports.")
    add("--settings", default="{}", help="JSON, to change the project's.")
    add("--home", type=Path, help="A data folder to copy, with TRAIN embedded and no answers.")
    add("--seed", type=int, default=0)
    options = parser.parse_args()
    rng = np.random.default_rng(options.seed)

    with TemporaryDirectory() as scratch:
        home = Path(scratch, "home")
        product = Product(home)
        if options.home:
            shutil.copytree(options.home, home)
        else:
            product.run("import-images", "individuals", options.train)
        names = rng.permutation(sorted(folder.name for folder in options.train.iterdir()))
        if kept_out := names[: round(options.new_share * len(names))].tolist():
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                process.submit(exclude, home, kept_out).result()
        with product.started():
            client = product.client()
            slug = next(client.listed("projects/"))["slug"]
            settings = {"purpose": "individuals"} | json.loads(options.settings)
            client.call("PATCH", f"projects/{slug}/", settings)
            product.run("train", slug)
            done = 0
            for total in options.pairs:
                wait_for(lambda: client.is_idle(slug), PATIENCE)
                done += annotate(client, slug, total - done, options, rng)
                report(client, slug, done)
                if done < total:
                    break
                if total in options.deep_at:
                    product.run("train", slug, "--deep")
                    job = client.call("GET", f"projects/{slug}/deep-round/")["job"]
                    print(job["result"]["summary"], flush=True)
            if options.test:
                report_matches(product, client, slug, options.test)


if __name__ == "__main__":
    main()
