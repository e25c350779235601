"""Class names as the first answers."""

from dataclasses import replace

import numpy as np

from annotator.gallery.classes import class_rows
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import Run, claim
from annotator.knowledge.predictions import load_predictions
from annotator.projects.access import Access
from annotator.projects.classes import class_names
from annotator.projects.models import Role
from annotator.questions.decisions import rename_class
from annotator.rounds.backbones import open_backbone
from annotator.rounds.deep.job import new_body
from annotator.rounds.features import active_body, load_features
from annotator.rounds.job_kinds import DEEP_ROUND
from annotator.rounds.names import name_hints
from annotator.rounds.takeover import take_over
from annotator.rounds.versions import latest_version
from tests.annotator.rounds.new_body.scenes import API, DASHBOARD, MODELS, command, true_name
from tests.factories import give_label, run_jobs, write_photos


def guesses(project):
    """The classes that the newest version gives to the images of each folder."""
    predictions, names = load_predictions(latest_version(project)), class_names(project)
    pairs = zip(project.images.order_by("id"), predictions.class_ids, strict=True)
    return {(true_name(image), names.get(class_id)) for image, class_id in pairs}


def rename(project, owner, old, new):
    rename_class(Access(project, owner, Role.OWNER), project.classes.get(name=old), new)


def test_a_class_list_gives_a_model_before_any_answer_and_follows_renaming(
    imported, owner, as_user
):
    client = as_user(owner)
    run_jobs()
    assert latest_version(imported).answer_count == 0
    assert guesses(imported) == {("apple", "apple"), ("lime", "lime"), ("plum", "plum")}
    assert [(row.predicted, row.answered) for row in class_rows(imported)] == [(12, 0)] * 3
    page = client.get(DASHBOARD).text
    assert "labelled 36 images from the class names alone" in page and "See its guesses" in page
    assert "It also reads text" in client.get(MODELS).text

    rename(imported, owner, "apple", "green")
    rename(imported, owner, "lime", "red")
    run_jobs()
    assert guesses(imported) == {("apple", "red"), ("lime", "green"), ("plum", "plum")}
    assert active_body(imported).phrases.count() == 3


def test_the_dashboard_credits_the_names_and_draws_them_at_no_cost(
    project, owner, as_user, some_photos
):
    client = as_user(owner)
    command("import_images", project.slug, some_photos, "--labels", "truth")
    run_jobs()
    page = client.get(DASHBOARD).text
    assert "Accuracy on these images is 100%" in page and "from the class names alone." in page

    give_label(owner, project.images.filter(role="pool", path__startswith="lime")[0], "lime")
    run_jobs()
    points = client.get(f"{API}curve/").json()["points"]
    assert [(each["seconds"], each["accuracy"]) for each in points[-2:]] == [(0, 1), (2, 1)]
    assert "knows “apple”, “plum” only by name" in client.get(DASHBOARD).text


def test_names_still_work_after_a_deep_round(taught, owner, tmp_path):
    run_jobs()
    reader = active_body(taught)
    # Its features have nothing to do with the text tower's, as after much training.
    turned = replace(features := load_features(reader), matrix=-features.matrix)
    trained = new_body(reader, open_backbone(reader), turned.image_ids.tolist(), turned.matrix)
    run = Run(claim(enqueue(DEEP_ROUND, taught).pk))
    take_over(trained, reader, run)
    run.finish("done")
    rename(taught, owner, "apple", "red")
    command("import_images", "fruit", write_photos(tmp_path, per_class=1, seed=1))
    run_jobs()

    assert active_body(taught) == trained
    images, names = list(taught.images.all()), class_names(taught)
    hints = name_hints(trained, list(names), np.array([image.pk for image in images]))
    read = [list(names.values())[column] for column in hints.argmax(axis=1)]
    assert len(read) == 39 and np.isfinite(hints).all()
    assert read == [true_name(image).replace("apple", "red") for image in images]
