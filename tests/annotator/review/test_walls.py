import csv
import io
from random import Random

import pytest
from django.core.management import call_command

from annotator.asking.answering import give_answer
from annotator.asking.leases import lease
from annotator.image_imports.starting import start_import
from annotator.images.models import ImageRole
from annotator.knowledge.labels import load_labelling
from annotator.projects.access import Access
from annotator.projects.classes import class_names
from annotator.questions.decisions import label_images, merge_classes, rename_class
from annotator.questions.models import Reason
from annotator.questions.recording import retract
from annotator.reports.audit import load_audit
from annotator.reports.spending import Ledger
from annotator.review.walls import Walls
from annotator.rounds.evidence import load_evidence
from annotator.rounds.features import active_body, load_features
from tests.annotator.reports.scenes import change
from tests.factories import give_label, give_pair, make_images, run_jobs

BULK = "/projects/fruit/review/bulk"
CHANGES = "/api/v1/projects/fruit/label-changes"


@pytest.fixture
def apple(project):
    return project.classes.get(name="apple")


@pytest.fixture
def send(browse, reviewer, apple):
    def post(shown, odd=(), seconds=12):
        ids = {"shown": [each.pk for each in shown], "odd": [each.pk for each in odd]}
        return browse(reviewer).post(f"{BULK}/{apple.pk}/", ids | {"seconds": seconds}, follow=True)

    return post


def label_of(image):
    label = load_labelling(image.project).of(image.pk)
    return class_names(image.project).get(label.class_id), label.source


def asked_again(project, user):
    questions = lease(Access(project, user, "annotator"), 5, Random(0)).questions
    return [each for each in questions if each.reason == Reason.CLEANING]


def test_a_wall_is_one_timed_answer_that_can_be_undone(
    project, reviewer, annotator, send, browse, apple
):
    change(project, hourly_rate=36)
    good, named, chained = images = make_images(project, 3)
    give_label(annotator, good, "apple")
    give_label(annotator, named, "apple")
    give_pair(annotator, good, chained, True)
    send(images, [named, chained])
    send(images, [named, chained])
    answer = project.answers.get(reason=Reason.BULK)
    assert (answer.seconds, answer.cost) == (12, pytest.approx(0.12))
    ledger = Ledger(project)
    assert {each.purpose: each.seconds for each in ledger.by_purpose()}["wall"] == 12
    assert "grid" not in ledger.by_kind
    assert [label_of(each) for each in images] == [("apple", "answered"), (None, ""), (None, "")]
    assert not Walls(project).least_sure(apple)

    browse(reviewer).post(f"{BULK}/answers/{answer.pk}/undo/")
    assert [label_of(each)[0] for each in images] == ["apple"] * 3
    assert len(Walls(project).least_sure(apple)) == 3
    assert not asked_again(project, annotator)


@pytest.mark.parametrize("name", ["lime", "apple"])
def test_an_odd_one_is_asked_about_again_and_takes_the_new_name(
    project, annotator, owner, send, name
):
    (image,) = make_images(project, 1, ImageRole.AUDIT)
    for person in (annotator, owner):
        give_label(person, image, "apple", reason=Reason.AUDIT)
    send([image], [image])
    change(project, private=True)
    assert not asked_again(project, annotator)
    change(project, private=False)
    (question,) = asked_again(project, annotator)
    give_answer(Access(project, annotator, "annotator"), question, "classes", [name], 3)
    assert label_of(image) == (name, "answered")
    assert class_names(project)[load_audit(project).class_of(image.pk)] == "apple"


def test_guesses_come_least_sure_first_and_held_out_ones_measure_and_teach_nothing(
    project, photos, owner, send, apple, tmp_path
):
    start_import(project, photos)
    run_jobs()
    for name in ("apple", "lime", "plum"):
        give_label(owner, project.images.filter(role="pool", path__startswith=name)[0], name)
    run_jobs()
    walls = Walls(project)
    confidence = [walls.labelling.of(each.pk).confidence for each in walls.least_sure(apple)]
    assert len(confidence) == 24 and confidence == sorted(confidence)

    odd, *held_out = project.images.filter(path__startswith="apple").exclude(role="pool")
    assert held_out and label_of(odd) == ("apple", "predicted")
    misfiled = project.images.filter(path__startswith="lime").exclude(role="pool").first()
    slip = give_label(owner, misfiled, "apple", reason=Reason.CLEANING)
    assert Walls(project).least_sure(apple)[0] == misfiled
    retract(slip)
    send([odd, *held_out], [odd])
    run_jobs()
    assert not len(load_audit(project))
    taught = load_evidence(project, load_features(active_body(project))).statement_ids
    assert sum(map(len, taught)) == 3
    call_command("export", "fruit", tmp_path / "out", "--format", "labels", stdout=io.StringIO())
    rows = csv.DictReader((tmp_path / "out/labels.csv").read_text().splitlines())
    exported = {row["path"]: (row["class"], row["source"]) for row in rows}
    assert exported[odd.path][0] == ""
    assert {exported[each.path] for each in held_out} == {("apple", "answered")}


def test_a_bad_or_stale_wall_saves_nothing(project, reviewer, send, apple):
    one, other = make_images(project, 2)
    assert "must be on the wall" in send([one], [other]).text
    for seconds in ("nan", -1):
        assert "not understood" in send([one], seconds=seconds).text
    merge_classes(Access(project, reviewer, "reviewer"), apple, project.classes.get(name="lime"))
    assert "merged or removed" in send([one]).text
    assert not project.answers.exists()


def test_the_changes_list_what_differs_from_the_folders(
    project, reviewer, annotator, as_user, send, apple
):
    access, client = Access(project, reviewer, "reviewer"), as_user(reviewer)
    images = make_images(project, 4, named_class=apple)
    for image in images:
        give_label(None, image, "apple", reason=Reason.IMPORTED)
    _, ruled, tapped, split = images
    project.images.filter(pk=ruled.pk).update(path="=ruled.png")
    label_images(access, [ruled.pk], project.classes.get(name="lime"))
    send([tapped], [tapped])
    give_label(annotator, split, "plum")
    rename_class(access, apple, "russet")

    found = client.get(f"{CHANGES}/").data
    fields = ("id", "imported_class", "class", "source", "disputed")
    assert [tuple(row[name] for name in fields) for row in found["results"]] == [
        (ruled.pk, "russet", "lime", "answered", False),
        (tapped.pk, "russet", None, "", False),
        (split.pk, "russet", "plum", "answered", True),
    ]
    table = list(csv.reader(client.get(f"{CHANGES}.csv").text.splitlines()))
    assert table[1][:4] == ["./=ruled.png", "russet", "lime", "answered"] and len(table) == 4
    page = client.get("/projects/fruit/review/changes/").text
    assert "3 of 4 imported labels changed, 1 still in dispute" in page
