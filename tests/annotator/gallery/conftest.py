import numpy as np
import pytest

from annotator.core.arrays import new_name
from annotator.images.models import Image, ImageRole
from annotator.knowledge.labels import store_settled
from annotator.knowledge.predictions import Predictions, write_predictions
from annotator.projects.models import Tally
from annotator.rounds.features import active_body
from annotator.rounds.models import AuditRoster, ModelVersion
from annotator.rounds.versions import pack_outputs


@pytest.fixture
def classes(project):
    return dict(project.classes.values_list("name", "id"))


@pytest.fixture
def publish(project, classes):
    """`publish({image: (class name, confidence)})` stores a version that predicts so."""

    def make(verdicts: dict[Image, tuple], doubted=()):
        images = sorted(verdicts, key=lambda image: image.pk)
        names, confidence = zip(*(verdicts[each] for each in images), strict=True)
        class_ids = np.array([classes.get(name, -1) for name in names])
        predictions = Predictions(
            image_ids=np.array([image.pk for image in images]),
            class_ids=class_ids,
            confidence=np.array(confidence, np.float32),
            unusable=np.zeros(len(images), np.float32),
            statement_ids=np.array([answer.statements.get().pk for answer in doubted], np.int64),
            wrong=np.ones(len(doubted), np.float32),
            person_ids=np.zeros(0, np.int64),
            person_rates=np.zeros((0, 3), np.float32),
        )
        folder = new_name(project.pk, "versions")
        write_predictions(folder, predictions)
        store_settled(project, folder, predictions)
        audit = [image for image in images if image.role == ImageRole.AUDIT]
        roster = np.array([image.pk for image in audit], "<i8").tobytes()
        outputs = np.array([list(classes).index(verdicts[image][0]) for image in audit])
        unused = ["answer_count", "image_count", "training_seconds"]
        return ModelVersion.objects.create(
            project=project,
            number=project.versions.count() + 1,
            body=active_body(project),
            class_ids=list(classes.values()),
            folder=folder,
            evidence_revision=Tally.objects.get(project=project).evidence_revision,
            last_answer_id=max(project.answers.values_list("id", flat=True), default=0),
            audit_roster=AuditRoster.objects.create(project=project, image_ids=roster),
            audit_outputs=pack_outputs(outputs),
            **dict.fromkeys([*unused, "seconds_spent", "money_spent"], 0),
        )

    return make


@pytest.fixture
def client(as_user, reviewer):
    return as_user(reviewer)


@pytest.fixture
def shown(client):
    """The images on the gallery page with that query."""

    def get(**query):
        response = client.get("/projects/fruit/gallery/", query)
        assert response.status_code == 200
        return [tile.image for tile in response.context["tiles"]]

    return get
