"""Leasing and answering over HTTP, beside Label Studio with as many tasks as there are images.

    python -m benchmarks.speed.answering FOLDER [--label-studio PROGRAM] [--images 100000]

FOLDER keeps both programs' projects, which take minutes to build, for the next run.
"""

import argparse
import json
import shutil
import sqlite3
from collections import deque
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.product import Client, Product, wait_for
from benchmarks.speed import label_studio
from benchmarks.speed.large_project import SLUG, Shape, fill_data_folder
from benchmarks.speed.load import Record, drive, megabytes

CLIENTS = 8
# As in the annotation screen's feed.js.
HOLD, REFILL_AT = 8, 5
WARM_UP = 20
ALONE_AT_MOST = 1000
ASKED_AGAIN_ON_PURPOSE = "('check', 'second_opinion', 'recheck')"


class Screen:
    def __init__(self, client: Client, classes: dict[int, str]) -> None:
        self.client, self.classes = client, classes
        self.held: deque[dict[str, Any]] = deque()

    def answer_next(self, hold: int = HOLD) -> int:
        if len(self.held) <= REFILL_AT:
            self.held = deque(self.client.lease(SLUG, hold))
        if not self.held:
            raise RuntimeError("There was no question.")
        question = self.held.popleft()
        self.client.answer(question, self.classes, seconds=2.7)
        return question["id"]


def prepared_copy(folder: Path, images: int) -> tuple[Product, dict[int, str], list[str]]:
    """A fresh copy of the project, its true classes, and the annotators' tokens."""
    original, notes = folder / f"samekind-{images}", folder / f"samekind-{images}.json"
    if not notes.exists():
        shutil.rmtree(original, ignore_errors=True)
        classes = fill_data_folder(original, Shape(images, answers=images // 5))
        product, names = Product(original), [f"simulated-{n}" for n in range(CLIENTS)]
        for name in names:
            product.run("add-user", name)
        tokens = [product.run("token", name).stdout.strip() for name in names]
        notes.write_text(json.dumps({"classes": classes, "tokens": tokens}))
    shutil.rmtree(folder / "copy", ignore_errors=True)
    shutil.copytree(original, folder / "copy")
    noted = json.loads(notes.read_text())
    classes = {int(pk): name for pk, name in noted["classes"].items()}
    return Product(folder / "copy"), classes, noted["tokens"]


def measure_samekind(folder: Path, images: int, seconds: float) -> tuple[Record, Record, float]:
    product, classes, tokens = prepared_copy(folder, images)
    with product.started(), closing(sqlite3.connect(folder / "copy/samekind.sqlite3")) as database:

        def one(query: str, *values: object) -> Any:
            return database.execute(query, values).fetchone()

        owner = product.client()
        for number in range(CLIENTS):
            member = {"username": f"simulated-{number}", "role": "annotator"}
            owner.call("POST", f"projects/{SLUG}/members/", member)
        wait_for(lambda: one("SELECT count(*) FROM rounds_modelversion")[0], 900)
        screens = [Screen(Client(product.address, token), classes) for token in tokens]
        alone = partial(screens[0].answer_next, hold=1)
        drive([alone], seconds, WARM_UP)
        single = drive([alone], seconds, ALONE_AT_MOST)

        (last,) = one("SELECT max(id) FROM questions_answer")
        (versions,) = one("SELECT max(number) FROM rounds_modelversion")
        crowd = drive([screen.answer_next for screen in screens], seconds)
        (rounds,) = one("SELECT max(number) - ? FROM rounds_modelversion", versions)
        stored, fallbacks = one(
            "SELECT count(*), avg(reason = 'fallback') FROM questions_answer WHERE id > ?", last
        )
        (twice,) = one(
            "SELECT count(*) - count(DISTINCT q.key) FROM questions_answer a "
            "JOIN questions_question q ON q.id = a.question_id "
            f"WHERE a.reason NOT IN {ASKED_AGAIN_ON_PURPOSE}"
        )
        web, quick = (_child(product, word) for word in ("serve", "quick"))
        print(
            f"SameKind, {CLIENTS} clients: {len(crowd.answered):,} answers acknowledged and "
            f"{stored:,} stored, {fallbacks:.0%} of them to fallback questions; {twice} on images "
            f"asked before by accident; {rounds} rounds; quick worker {megabytes(quick):,.0f} MB."
        )
        return single, crowd, megabytes(web)


def _child(product: Product, argument: str) -> psutil.Process:
    children = psutil.Process(product.process.pid).children()
    return next(child for child in children if argument in child.cmdline())


def measure_label_studio(
    program: Path, folder: Path, tasks: int, seconds: float
) -> tuple[Record, Record, float]:
    with label_studio.started(program, folder / "label-studio") as (port, pid):
        people = [label_studio.Person(port) for _ in range(CLIENTS)]
        project = people[0].project_with(tasks)
        annotators = [partial(person.answer_next, project) for person in people]
        drive(annotators[:1], seconds, WARM_UP)
        single = drive(annotators[:1], seconds, ALONE_AT_MOST)
        return single, drive(annotators, seconds), megabytes(psutil.Process(pid))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--label-studio", type=Path, metavar="PROGRAM")
    parser.add_argument("--images", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=60, help="For each timing.")
    options = parser.parse_args()
    folder, size = options.folder.resolve(), (options.images, options.seconds)
    results = {"SameKind": measure_samekind(folder, *size)}
    if options.label_studio:
        results["Label Studio"] = measure_label_studio(options.label_studio, folder, *size)
    print(
        f"| | One client: median | Mean | 95th centile | Answers a second, {CLIENTS} clients "
        "| Errors | Given to two people | Web process |\n" + "|---" * 8 + "|"
    )
    for name, (single, crowd, memory) in results.items():
        print(
            f"| {name} | {single.milliseconds(50):.1f} ms | {1000 / single.rate:.1f} ms "
            f"| {single.milliseconds(95):.1f} ms | {crowd.rate:.1f} "
            f"| {len(single.errors + crowd.errors)} | {crowd.repeats} | {memory:.0f} MB |"
        )


if __name__ == "__main__":
    main()
