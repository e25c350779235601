"""The commands and scripts of docs/walkthroughs/, read from the pages and run as they stand.

Calls to the API and a simulated annotator take the place of the steps in the browser.
"""

import csv
import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZipFile

import pytest

from benchmarks.product import Product
from tests.factories import CLASSES, write_photos
from tests.faults.rig import wait_for
from tests.servers import HOST

pytestmark = pytest.mark.faults

ROOT = Path(__file__).resolve().parents[2]
ADDRESS_IN_THE_PAGES = "http://127.0.0.1:8000"
PROGRAMS = f"""
python() {{ {shlex.quote(sys.executable)} "$@"; }}
samekind() {{ python -m annotator "$@"; }}
"""


class Reader:
    """Somebody with a home folder of their own, who follows a page."""

    def __init__(self, home, running):
        self.home, self.running = home, running
        libraries = f"{ROOT}:{ROOT / 'client'}"
        self.product = Product(home / "data", HOME=str(home), PYTHONPATH=libraries)

    def follow(self, page, in_browser):
        """`in_browser` holds what to do after a section's commands, by the section's heading."""
        text = (ROOT / "docs/walkthroughs" / page).read_text("utf-8")
        sections = dict(re.findall(r"^## \d+\. (.*?)\n(.*?)(?=^## |\Z)", text, re.M | re.S))
        assert set(in_browser) <= set(sections)
        assert text.count("```") == "".join(sections.values()).count("```")
        for heading, section in sections.items():
            for language, code in re.findall(r"```(\w*)\n(.*?)```", section, re.S):
                if language == "python":
                    script = self.home / re.search(r"Save this as `(.*?)`", section)[1]
                    script.write_text(code.replace(ADDRESS_IN_THE_PAGES, self.product.address))
                elif code.startswith("samekind start"):
                    self.start(code)
                else:
                    self.shell(code)
            if heading in in_browser:
                in_browser[heading]()

    def start(self, command):
        """On a free port, and on loopback whatever the page says."""
        arguments = [word.replace("~", str(self.home)) for word in shlex.split(command)[2:]]
        self.running.enter_context(self.product.started(*arguments, "--host", HOST))
        self.owner = self.product.client()
        (project,) = self.owner.listed("projects/")
        self.slug = project["slug"]

    def shell(self, commands):
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", PROGRAMS + commands],
            cwd=self.home,
            env=self.product.environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, f"{commands}\n{done.stderr}"

    def set_up(self, **settings):
        self.owner.call("PATCH", f"projects/{self.slug}/", settings)

    def list_the_classes(self):
        self.set_up(classes=CLASSES, allow_new_classes=False, label_goal=0.95)

    def add_members(self, **roles):
        for name, role in roles.items():
            member = {"username": name, "role": role}
            self.owner.call("POST", f"projects/{self.slug}/members/", member)

    def answer_everything(self, *annotators):
        annotators = annotators or [self.owner]
        wait_for(lambda: self.owner.is_idle(self.slug))
        classes = self.owner.folder_classes(self.slug)

        def is_finished_for(annotator):
            held = annotator.call("POST", f"projects/{self.slug}/questions/lease/", {"count": 10})
            for question in held["questions"]:
                annotator.answer(question, classes, seconds=3)
            return not held["questions"] and held["state"] == "finished"

        def is_finished():
            if not self.owner.is_idle(self.slug):
                return False
            busy = [each for each in annotators if not is_finished_for(each)]
            return not busy and self.owner.is_idle(self.slug)

        wait_for(is_finished)

    def table(self, path):
        return list(csv.DictReader((self.home / path).read_text("utf-8-sig").splitlines()))

    def assert_certified(self, folder, count):
        record = json.loads((self.home / folder / "certificate.json").read_text("utf-8"))
        assert (record["state"], record["label_count"]) == ("certified", count)
        assert record["accuracy_low"] >= 0.95
        assert (self.home / folder / "certificate.html").is_file()
        labels = self.table(f"{folder}/labels.csv")
        assert len(labels) == count
        assert sum(row["class"] == row["path"].split("/")[-2] for row in labels) >= 0.95 * count


@pytest.fixture
def reader(tmp_path):
    with ExitStack() as running:
        yield Reader(tmp_path, running)


def test_label_a_folder(reader):
    write_photos(reader.home / "photos", per_class=30)
    write_photos(reader.home / "new-photos", per_class=2, seed=1)
    steps = {
        "Set up the project": reader.list_the_classes,
        "Answer questions": reader.answer_everything,
    }
    reader.follow("label-a-folder.md", steps)
    reader.assert_certified("labelled", 90)
    assert [row["class"] in CLASSES for row in reader.table("predictions.csv")] == [True] * 6


def test_group_individuals(reader):
    write_photos(reader.home / "lions", per_class=10)
    write_photos(reader.home / "new-photos/june", per_class=2, seed=1)
    steps = {
        "Set up the project": lambda: reader.set_up(purpose="individuals"),
        "Answer questions": reader.answer_everything,
    }
    reader.follow("group-individuals.md", steps)
    groups = [row["group"] for row in reader.table("grouped/groups.csv")]
    assert len(groups) == 30 and all(groups) and 1 < len(set(groups)) < 30
    assert [row["nearest_group"] in groups for row in reader.table("matches.csv")] == [True] * 6
    assert reader.owner.call("GET", "projects/lions/")["image_count"] == 36


def test_a_team_with_a_pipeline(reader):
    write_photos(reader.home / "harvest", per_class=30)
    write_photos(reader.home / "incoming/tuesday", per_class=4, seed=1)
    team = []

    def bring_people_in():
        reader.add_members(ann="annotator", bob="annotator", pipeline="owner")
        team.extend(map(reader.product.client, ["ann", "bob"]))

    steps = {
        "Set up the project": reader.list_the_classes,
        "Bring people in": bring_people_in,
        "Let them answer": lambda: reader.answer_everything(*team),
        "Let them renew the certificate": lambda: reader.answer_everything(*team),
    }
    reader.follow("team-and-pipeline.md", steps)
    reader.assert_certified("delivery", 102)
    with ZipFile(reader.home / "samekind-backup.zip") as backup:
        assert "samekind-backup.json" in backup.namelist()
