"""The gallery, the API and the exports give an image one label. `labels()` asserts that they do."""

import random
from io import StringIO

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import transaction

from annotator.exchange.importing.undoing import undo_import
from annotator.knowledge import labels as labels_module
from annotator.knowledge.labels import SETTLED_FILE, ModelView, stored_settled
from annotator.questions import decisions
from annotator.questions.models import Answer, Outcome, Reason, Statement
from annotator.questions.recording import pair_statement, record_answers, retract
from annotator.review.queue import find_items
from annotator.rounds.triggers import catch_up
from annotator.rounds.versions import latest_version, pin_version
from tests.annotator.knowledge.conftest import GALLERY, exported
from tests.factories import CLASSES, give_label, give_pair, make_images, run_jobs, write_photos


def run(*arguments):
    call_command(*map(str, arguments), stdout=StringIO(), stderr=StringIO())


def mark_unusable(author, image):
    answer = Answer(kind="label", reason=Reason.PLANNED, outcome=Outcome.UNUSABLE, author=author)
    record_answers(image.project, [(answer, [Statement(claim="unusable", image=image)])])
    return answer


def matching(client, **query):
    return {tile.image for tile in client.get(GALLERY, query).context["tiles"]}


@pytest.fixture
def import_labels(project, tmp_path):
    def write(rows):
        (tmp_path / "t.csv").write_text("\n".join(["path,class", *map(",".join, rows)]))
        run("import_answers", project.slug, tmp_path / "t.csv")

    return write


@pytest.fixture
def pool(project, tmp_path, monkeypatch):
    """Embedded photos by their true class."""
    monkeypatch.setattr("annotator.core.commands.prepare_data_folder", lambda: None)
    run("import_images", project.slug, write_photos(tmp_path / "photos", per_class=12))
    images = project.images.filter(role="pool").order_by("path")
    return {name: list(images.filter(path__startswith=name)) for name in CLASSES}


def test_a_label_that_the_model_doubts_stands_and_is_asked_about_again(
    project, owner, pool, import_labels, labels, client
):
    odd = pool["apple"][-1]
    true = [(image.path, name) for name in CLASSES for image in pool[name][:-1]]
    import_labels([*true, (odd.path, "lime")])
    run_jobs()
    assert labels(["labels", "folders"])[odd.path] == ("lime", "answered", True)
    assert matching(client, state="disputed") == {odd}
    assert "the model takes the image for “apple”" in client.get(f"{GALLERY}{odd.pk}/").text
    (item,) = find_items(project, ModelView.of(project))
    assert (item["trouble"], item["images"]) == ("doubt", [odd.pk])
    asked = project.questions.filter(state="waiting", kind="label", reason=Reason.RECHECK)
    again = asked.get(key=str(odd.pk))

    give_label(owner, odd, "lime", question=again, reason=Reason.RECHECK)
    asked.update(state="closed")
    run_jobs()
    assert not asked.filter(key=str(odd.pk)).exists()


def test_a_true_label_outlasts_wrong_rulings_on_other_images(
    project, access, pool, import_labels, labels, client
):
    lime, apples = pool["lime"][0], pool["apple"][:4]
    import_labels([(lime.path, "lime")])
    decisions.label_images(access, [each.pk for each in apples], project.classes.get(name="lime"))
    run_jobs()
    assert latest_version(project).answer_count == 5
    assert labels()[lime.path][:2] == ("lime", "answered")
    assert "An answer names it as “lime”" in client.get(f"{GALLERY}{lime.pk}/").text


def test_between_a_name_and_unusable_the_later_word_or_a_ruling_wins(
    project, access, annotator, labels
):
    (image,) = make_images(project, 1)
    give_label(annotator, image, "lime")
    mark = mark_unusable(annotator, image)
    assert labels() == {image.path: ("", "unusable", False)}
    retract(mark)
    assert labels() == {image.path: ("lime", "answered", False)}
    decisions.label_images(access, [image.pk], project.classes.get(name="plum"))
    mark_unusable(annotator, image)
    assert labels() == {image.path: ("plum", "answered", False)}


def test_a_pinned_version_predicts_everywhere_and_the_pages_say_so(
    project, publish, labels, client
):
    (image,) = make_images(project, 1)
    old = publish({image: ("apple", 0.8)})
    publish({image: ("plum", 0.9)})
    assert labels()[image.path] == ("plum", "predicted", False)
    pin_version(project, old)
    assert labels()[image.path] == ("apple", "predicted", False)
    for page in (GALLERY, f"{GALLERY}{image.pk}/", "/projects/fruit/export/"):
        assert "which is pinned" in client.get(page).text


def test_uncontradicted_answers_hold_whatever_the_model_thinks(project, owner, publish, labels):
    named, near, far, denied, torn, other = images = make_images(project, 6)
    said = [give_label(owner, named, "apple"), give_label(owner, other, "plum")]
    for one, another in [(named, near), (near, far), (named, denied), (named, torn), (other, torn)]:
        said.append(give_pair(owner, one, another, True))
    give_pair(owner, denied, other, True)
    publish(dict.fromkeys(images, ("lime", 0.997)), doubted=said[:1] + said[2:])
    found = labels()
    assert [found[image.path] for image in images[:5]] == [
        ("apple", "answered", True),
        ("apple", "inferred", True),
        ("apple", "inferred", True),
        ("plum", "inferred", False),  # Where two answers clash, the model may choose.
        ("lime", "predicted", False),
    ]


def test_an_excluded_persons_answers_are_not_counted_as_trained_on(
    project, access, owner, annotator, pool, client
):
    for name, images in pool.items():
        give_label(owner, images[0], name)
    for image in pool["lime"][1:3]:
        give_label(annotator, image, "lime")
    decisions.set_person_excluded(access, annotator.pk, True)
    run_jobs()
    text = " ".join(client.get("/projects/fruit/").text.split())
    assert "on 3 answers" in text
    assert f"Answers by {annotator.username} are excluded" in text


def test_before_any_model_every_image_lacks_a_class_and_is_least_sure(project, owner, client):
    named, *rest = make_images(project, 3)
    assert matching(client, label="none") == matching(client, order="doubt") == {named, *rest}
    give_label(owner, named, "lime")
    assert matching(client, label="none") == set(rest)
    assert client.get(GALLERY, {"order": "doubt"}).context["tiles"][-1].image == named


def test_a_large_project_shows_new_names_and_merges_before_its_next_round(
    project, access, owner, publish, labels, client, monkeypatch
):
    monkeypatch.setattr(labels_module, "FEW_ANSWERS", 0)
    named, joined, fresh, spoilt = images = make_images(project, 4)
    give_label(owner, named, "apple")
    assert labels()[named.path] == ("apple", "answered", False)
    give_pair(owner, named, joined, True)
    publish(dict.fromkeys(images, ("lime", 0.9)))
    give_label(owner, fresh, "plum")
    mark_unusable(owner, spoilt)
    assert [labels()[each.path][0] for each in images] == ["apple", "apple", "plum", ""]
    apple, _, plum = project.classes.current()
    decisions.merge_classes(access, apple, plum)
    assert matching(client, label=plum.pk) == {named, joined, fresh}


def test_a_version_with_no_settled_labels_is_followed_by_one_that_has(project, owner, pool, labels):
    give_label(owner, pool["lime"][0], "lime")
    run_jobs()
    before = labels()
    default_storage.delete(f"{latest_version(project).folder}/{SETTLED_FILE}")
    labels_module._read_settled.cache_clear()
    assert labels() == before
    catch_up()
    run_jobs()
    assert stored_settled(latest_version(project)).of(pool["lime"][0].pk).source == "answered"


def test_gallery_api_and_exports_agree_after_any_history(
    project, access, owner, annotator, pool, import_labels, labels, monkeypatch
):
    images = [image for each in pool.values() for image in each[:4]]
    images += project.images.exclude(role="pool")[:2]
    run_jobs()
    seen = set()

    def step(rng):
        person, (one, other) = rng.choice([owner, annotator]), rng.sample(images, 2)
        current, coin = list(project.classes.current()), rng.random() < 0.6
        true = [each for each in current if one.path.startswith(each.name)]
        chosen = rng.choice(true if true and rng.random() < 0.7 else current)
        answers, imports = project.answers.filter(origin=None), project.answer_imports.all()
        acts = {
            lambda: give_label(person, one, chosen.name): 6,
            lambda: give_pair(person, one, other, coin): 8,
            lambda: mark_unusable(person, one): 1,
            lambda: answers and retract(rng.choice(answers)): 2,
            lambda: import_labels([(one.path, chosen.name), (other.path, chosen.name)]): 2,
            lambda: imports and undo_import(rng.choice(imports)): 1,
            lambda: decisions.label_images(access, [one.pk], chosen): 1,
            lambda: decisions.rule(access, [pair_statement(one.pk, other.pk, coin)]): 1,
            lambda: len(current) > 2 and decisions.merge_classes(access, *current[:2]): 1,
            lambda: decisions.set_images_excluded(access, [one.pk], coin): 1,
            lambda: decisions.set_person_excluded(access, annotator.pk, coin): 1,
            lambda: pin_version(project, rng.choice([None, *project.versions.all()])): 2,
        }
        rng.choices(list(acts), list(acts.values()))[0]()

    for rng in map(random.Random, range(3)):
        with transaction.atomic():
            for _ in range(3):
                for _ in range(12):
                    step(rng)
                seen.update(label[1:] for label in labels().values())
                run_jobs()
                with monkeypatch.context() as patch:  # As in a large project: from the stored file.
                    patch.setattr(labels_module, "FEW_ANSWERS", 0)
                    found = labels()
            assert labels(["folders"]) == found
            for row in exported(project, "csv", inferred=True):
                (a, *of_a), (b, *of_b) = found[row["image1"]], found[row["image2"]]
                settled = all(how in ("answered", "inferred") for how, _ in (of_a, of_b))
                if row["source"] == "inferred" and settled and not (of_a[1] or of_b[1]):
                    assert (a == b) == (row["same"] == "1")
            transaction.set_rollback(True)
    assert {source for source, _ in seen} == set(labels_module.SOURCES)
    assert ("answered", True) in seen
