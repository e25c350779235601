"""A project of made-up features, answered over HTTP by a simulated annotator."""

import csv
import json
from collections import Counter

import numpy as np

from annotator.exchange.exporting.building import build_export
from annotator.exchange.exporting.options import ExportOptions, Format
from annotator.images.models import ImageRole
from annotator.projects.changes import change_settings
from annotator.projects.classes import ensure_classes
from annotator.projects.revisions import raise_revision
from annotator.questions.models import Question
from annotator.rounds.features import active_body, add_features
from annotator.rounds.job_kinds import QUICK_ROUND
from tests.factories import make_images, run_jobs

NAMES = ["ash", "birch", "cedar", "damson"]
ROLES = {ImageRole.POOL: 0.85, ImageRole.AUDIT: 0.1, ImageRole.VALIDATION: 0.05}


class Studio:
    def __init__(self, project, client, folder, count=200, spread=0.6, **settings):
        self.project, self.client, self.folder, self.spread = project, client, folder, spread
        self.url = f"/api/v1/projects/{project.slug}"
        self.truth, self.images, self.asked = {}, {}, Counter()
        self.rng = np.random.default_rng(0)
        project.classes.all().delete()
        ensure_classes(project, NAMES)
        usual = {"label_goal": 0.9, "audit_size": 8, "check_share": 0, "allow_new_classes": False}
        change_settings(project, usual | settings)
        self.add(count)

    def add(self, count):
        images = [
            image
            for role, share in ROLES.items()
            for image in make_images(self.project, round(share * count), role)
        ]
        classes = np.arange(len(images)) % len(NAMES)
        noise = self.spread * self.rng.normal(size=(len(images), 12))
        features = (2 * np.eye(len(NAMES), 12)[classes] + noise).astype(np.float32)
        add_features(active_body(self.project), [image.pk for image in images], features)
        self.truth |= {image.pk: NAMES[k] for image, k in zip(images, classes, strict=True)}
        self.images |= {image.pk: image for image in images}
        raise_revision(self.project)

    def round(self):
        run_jobs(QUICK_ROUND)

    def certificate(self):
        return self.client.get(f"{self.url}/certificate/").json()

    def act(self, action):
        return self.client.post(f"{self.url}/certificate/", {"action": action}, format="json")

    def lease(self, count=25, client=None):
        body = {"count": count}
        return (
            (client or self.client).post(f"{self.url}/questions/lease/", body, format="json").json()
        )

    def truly(self, question):
        first, *others = (image["id"] for image in question["images"])
        matches = [other for other in others if self.truth[other] == self.truth[first]]
        replies = {"pair": {"same": bool(matches)}, "grid": {"matches": matches}}
        return replies.get(question["kind"], {"classes": [self.truth[first]]})

    def answer(self, question, reply=None, client=None):
        self.asked[Question.objects.get(pk=question["id"]).reason, question["kind"]] += 1
        seconds = 17.6 if question["kind"] == "label" else 2.7
        body = {"duration_ms": 1000 * seconds, **(reply or self.truly(question))}
        url = f"/api/v1/questions/{question['id']}/answer/"
        assert (client or self.client).put(url, body, format="json").status_code == 200

    def work(self, until=None, replying=None):
        """Until that state, or else until the lease says that the project is finished."""
        for _ in range(60):
            self.round()
            if self.certificate()["state"] == until:
                return
            leased = self.lease()
            if leased["state"] == "finished":
                assert until is None, self.certificate()
                return
            for question in leased["questions"]:
                self.answer(question, replying and replying(question))
        raise AssertionError(f"The work does not end: {self.certificate()}")

    def export(self, kind=Format.LABELS):
        """The folder, each image's class, and the certificate's record."""
        folder = self.folder / f"export-{len(list(self.folder.iterdir()))}"
        folder.mkdir()
        self.project.refresh_from_db()
        build_export(self.project, ExportOptions(format=kind), folder, lambda *done: None, print)
        ids = {image.sha256: pk for pk, image in self.images.items()}
        rows = csv.DictReader((folder / "labels.csv").read_text("utf-8-sig").splitlines())
        record = folder / "certificate.json"
        labels = {ids[row["sha256"]]: row["class"] for row in rows}
        return folder, labels, json.loads(record.read_text()) if record.exists() else None

    def share_right(self):
        return np.mean([self.truth[pk] == name for pk, name in self.export()[1].items()])
