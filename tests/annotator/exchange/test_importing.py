import itertools

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotator.exchange.importing import importer, staging
from annotator.exchange.importing.undoing import undo_import
from annotator.exchange.job_kinds import IMPORT_ANSWERS
from annotator.image_imports.tables import import_references
from annotator.images.models import ImageRole
from annotator.jobs.models import Job
from annotator.knowledge.statements import in_force
from annotator.projects.access import require
from annotator.projects.classes import class_names
from annotator.projects.models import Role, Tally
from annotator.questions.decisions import merge_classes, remove_class, rename_class
from tests.annotator.exchange.conftest import run
from tests.factories import give_label, give_pair, make_images, run_jobs

PAIRS = "image1,image2,same\nphoto-0.png,photo-1.png,yes\nphoto-0.png,photo-2.png,no\n"
LABELS = "image,class\nphoto-0.png,APPLE\nphoto-1.png,lime\n"


@pytest.fixture(autouse=True)
def rows(project):
    return make_images(project, 4)


@pytest.fixture
def bring(project, tmp_path):
    def import_text(text, *options):
        (tmp_path / "answers.csv").write_text(text)
        return run("import_answers", project.slug, tmp_path / "answers.csv", *options)[0]

    return import_text


def answer_count(project):
    assert Tally.objects.get(project=project).answer_count == project.answers.live().count()
    return project.answers.live().count()


def test_the_same_answers_twice_add_nothing(project, bring):
    assert "New: 2 (1 same; 1 different)" in bring(PAIRS)
    assert "Nothing is new" in bring(PAIRS)
    assert "New: 1 " in bring(
        "Left;Right;Same\nphoto-1.png;photo-0.png;1\nphoto-2.png;photo-3.png;0"
    )
    assert answer_count(project) == 3


def test_a_second_persons_answer_is_new_but_an_unnamed_repeat_is_not(project, owner, rows, bring):
    give_pair(owner, rows[0], rows[1], True)
    votes = "".join(f"photo-0.png,photo-1.png,1,{name}\n" for name in ("olive", "", "bob"))
    bring(f"image1,image2,same,annotator\n{votes}")
    assert list(project.answers.filter(author=None).values_list("imported_author")) == [("bob",)]


def test_a_preview_or_a_bad_row_changes_nothing(project, bring):
    project.allow_new_classes = True
    project.save()
    assert "New classes: fig." in bring(LABELS + "photo-2.png,fig", "--dry-run")
    with pytest.raises(
        CommandError, match=r"Nothing was imported.\nRow 5: the project has no image"
    ):
        bring(LABELS + "photo-2.png,fig\nlost.png,lime")
    assert (answer_count(project), project.classes.count()) == (0, 3)


def test_a_failure_while_saving_leaves_nothing(project, bring, monkeypatch):
    def fail_after_the_answers(template, *rest, insert=staging.insert_selected):
        if project.answers.exists():
            raise OSError("disk full")
        insert(template, *rest)

    monkeypatch.setattr(staging, "insert_selected", fail_after_the_answers)
    with pytest.raises(OSError):
        bring(PAIRS)
    assert (answer_count(project), project.answer_imports.count()) == (0, 0)


def test_a_file_sent_twice_at_once_counts_once(project, bring, monkeypatch):
    def let_a_rival_in(locked, lock=importer.lock_tally):
        monkeypatch.setattr(importer, "lock_tally", lock)
        assert "New: 2" in bring(PAIRS)
        lock(locked)

    monkeypatch.setattr(importer, "lock_tally", let_a_rival_in)
    assert "Nothing is new" in bring(PAIRS)
    assert answer_count(project) == 2


def test_each_row_keeps_its_own_words_author_and_time(project, rows, bring):
    bring(
        "image,class,annotator,seconds,noise rate\n"
        "photo-0.png,lime,ann,1,0.1\nphoto-1.png,plum,bob,2,0.2\nphoto-2.png,lime,cy,4,0.1\n"
    )
    lime, plum = (project.classes.get(name=name) for name in ("lime", "plum"))
    about = ("imported_author", "seconds", "origin__noise_rate")
    said = project.answers.values_list(*about, "statements__image", "statements__class_ids")
    assert sorted(said) == [
        ("ann", 1, 0.1, rows[0].pk, [lime.pk]),
        ("bob", 2, 0.2, rows[1].pk, [plum.pk]),
        ("cy", 4, 0.1, rows[2].pk, [lime.pk]),
    ]
    assert (lime.example_image_id, plum.example_image_id) == (rows[0].pk, rows[1].pk)
    assert Tally.objects.get().seconds_spent == 7


def test_noise_rate_and_times_are_kept(project, bring):
    project.hourly_rate = 36
    project.save()
    text = (
        "image,classes,seconds\nphoto-0.png,apple;lime,\nphoto-1.png,lime,5\nphoto-2.png,lime,9999"
    )
    bring(text, "--noise-rate", 0.2)
    saved = project.answers.order_by("id").values_list("origin__noise_rate", "seconds", "cost")
    assert list(saved) == [(0.2, None, None), (0.2, 5, 0.05), (0.2, 120, 1.2)]
    assert len(project.statements.earliest("id").class_ids) == 2
    for rate in ("1", "-0.1", "nan"):
        with pytest.raises(CommandError, match="noise rate"):
            bring(LABELS, f"--noise-rate={rate}")


def test_a_report_counts_contradictions_and_spots_an_inverted_file(project, bring):
    assert "knows: 0." in bring(LABELS + "photo-2.png,apple\nphoto-3.png,lime")
    inverted = "photo-0.png,photo-2.png,0\nphoto-1.png,photo-3.png,0\nphoto-0.png,photo-1.png,1"
    report = bring(inverted)
    assert "knows: 3. The first is row 1." in report and "with --same-word 0." in report
    assert "--same-word" not in bring(inverted, "--same-word", "0")
    claims = in_force(project).exclude(other=None).order_by("id").values_list("claim", flat=True)
    assert list(claims) == ["same", "same", "different"]
    for rows, count in (("class\nphoto-0.png,lime", 1), ("not\nphoto-0.png,lime", 0)):
        assert f"knows: {count}." in bring(
            f"annotator,image,{rows}".replace("\n", "\nal,"), "--dry-run"
        )


def test_ground_truth_is_kept_aside(project, bring):
    bring(LABELS, "--use", "truth")
    truth = project.images.exclude(true_class=None).values_list("path", "true_class__name")
    assert dict(truth) == {"photo-0.png": "apple", "photo-1.png": "lime"}
    assert answer_count(project) == 0
    assert "Nothing is new" in bring(LABELS, "--use", "truth")


def test_listed_pairs_are_asked_once(project, owner, rows, as_user, bring):
    give_pair(owner, rows[0], rows[2], False)
    wanted = (
        "image1,image2\nphoto-0.png,photo-2.png\nphoto-1.png,photo-3.png\nphoto-3.png,photo-1.png"
    )
    assert "New: 1 " in bring(wanted, "--use", "questions")
    assert "Nothing is new" in bring(wanted, "--use", "questions")
    lease = as_user(owner).post(f"/api/v1/projects/{project.slug}/questions/lease/", {"count": 8})
    shown = [{image["id"] for image in each["images"]} for each in lease.json()["questions"]]
    assert shown.count({rows[1].pk, rows[3].pk}) == 1


def test_the_command_says_which_option_settles_a_doubt(project, bring):
    text = PAIRS.replace("yes", "twins").replace("no", "not twins")
    with pytest.raises(CommandError, match="Give --same-word, from “twins”, “not twins”"):
        bring(text)
    assert "1 same; 1 different" in bring(text, "--same-word", "twins")


def test_an_import_can_be_undone_and_made_again(project, owner, as_user, bring):
    bring(LABELS)
    page = f"/projects/{project.slug}/import/answers/"
    assert "answers.csv" in as_user(owner).get(page).text
    as_user(owner).post(f"{page}undo/{project.answer_imports.get().pk}/")
    assert (answer_count(project), in_force(project).count()) == (0, 0)
    assert not project.classes.exclude(example_image_id=None).exists()
    assert "New: 2 " in bring(LABELS, "--noise-rate", 0.3)


def imported(project):
    """What stands of the imports: each class, or each pair's claim."""
    names, said = class_names(project), project.statements.filter(answer__retracted_at=None)
    said = said.filter(answer__author=None).order_by("image__path", "id")
    assert answer_count(project) >= len(said)
    return [names[each.class_ids[0]] if each.class_ids else each.claim for each in said]


def test_a_correction_replaces_the_earlier_label_until_it_is_undone(project, owner, rows, bring):
    bring(LABELS)
    give_label(owner, rows[0], "plum")
    corrected = LABELS.replace("APPLE", "plum")
    preview, report = bring(corrected, "--dry-run"), bring(corrected)
    assert "an earlier import said: 1. The first is in row 2." in report and preview == report
    assert imported(project) == ["plum", "lime"]
    assert "Nothing is new" in bring(corrected)

    later = project.answer_imports.latest("id")
    assert (undo_import(later), undo_import(later)) == (1, 0)
    assert imported(project) == ["apple", "lime"]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
def test_the_latest_import_that_is_not_undone_stands(project, bring, order):
    left = dict(enumerate(["apple", "lime", "plum"]))
    for name in left.values():
        bring(f"image,class\nphoto-0.png,{name}")
    imports = list(project.answer_imports.order_by("id"))
    for number in order:
        undo_import(imports[number])
        del left[number]
        assert imported(project) == list(left.values())[-1:]


@pytest.mark.parametrize(
    ("first", "second", "standing"),
    [
        (PAIRS, "image1,image2,same\nphoto-1.png,photo-0.png,no", ["different", "different"]),
        (LABELS, "image,not_classes\nphoto-1.png,lime", ["apple", "lime"]),
        (LABELS, "image,not_classes\nphoto-1.png,plum", ["apple", "lime", "plum"]),
        (LABELS, "image,class,annotator\nphoto-1.png,plum,bob", ["apple", "lime", "plum"]),
        (LABELS, LABELS + "photo-1.png,plum", ["apple", "lime", "plum"]),
    ],
    ids=["a pair", "a denial", "no contradiction", "another person", "both in one file"],
)
def test_only_a_contradiction_by_the_same_person_corrects(project, bring, first, second, standing):
    bring(first)
    assert ("Corrections" in bring(second)) == (len(standing) == 2)
    assert imported(project) == standing


@pytest.mark.parametrize("use", ["answers", "truth"])
def test_a_table_does_not_bring_back_former_classes(project, owner, bring, use):
    project.allow_new_classes = True
    project.save()
    table = LABELS + "photo-2.png,plum"
    bring(table, "--use", use)
    access, (apple, lime, plum) = (
        require(owner, project, Role.OWNER),
        project.classes.order_by("name"),
    )
    rename_class(access, apple, "pome")
    merge_classes(access, lime, apple)
    remove_class(access, plum)

    report = bring(table, "--use", use)

    assert "Nothing is new" in report and "its class was removed: 1" in report
    assert [each.name for each in project.classes.current()] == ["pome"]


def test_references_follow_renames_and_are_corrected_only_by_references(project, owner, bring):
    table = b"path,class\nphoto-0.png,apple"
    import_references(project, table, "first.csv", owner)
    rename_class(require(owner, project, Role.OWNER), project.classes.get(name="apple"), "pome")
    assert "0 newly" in import_references(project, table, "again.csv", owner)
    assert "1 in place of" in import_references(project, table[:-5] + b"lime", "new.csv", owner)
    bring("image,class\nphoto-0.png,plum")
    assert imported(project) == ["lime", "plum"]


def test_the_api_previews_imports_and_reports_faults(project, owner, reviewer, as_user):
    def send(text, user=owner, **fields):
        body = {"file": SimpleUploadedFile("a.csv", text.encode()), **fields}
        address = f"/api/v1/projects/{project.slug}/answer-imports/"
        reply = as_user(user).post(address, body, format="multipart")
        run_jobs(IMPORT_ANSWERS)
        return Job.objects.get(pk=reply.json()["id"]) if reply.status_code == 202 else reply

    assert (send(PAIRS, dry_run=True).result["added"], answer_count(project)) == (2, 0)
    assert "Row 4" in send(PAIRS + "x.png,y.png,1", dry_run=True).result["errors"][0]
    assert "Row 4" in send(PAIRS + "x.png,y.png,1").error
    assert send(PAIRS, noise_rate=2).status_code == 400
    assert send(PAIRS, user=reviewer).status_code == 403
    assert (send(PAIRS).result["added"], answer_count(project)) == (2, 2)


def test_a_class_whose_labels_all_fall_aside_gets_one_example(project, owner, rows, bring):
    project.classes.create(name="fig")
    aside = make_images(project, 6, ImageRole.AUDIT)
    give_label(owner, rows[0], "plum")
    give_pair(owner, aside[4], rows[0], False)
    names = ["apple", "apple", "lime", "plum", "fig"]
    lines = [f"{image.path},{name}" for image, name in zip(aside, names, strict=False)]
    text = "\n".join(["image,class", *lines, f"{rows[1].path},lime"])

    preview, report = bring(text, "--dry-run"), bring(text)

    assert list(project.images.filter(is_reference=True, role=ImageRole.POOL)) == aside[:1]
    assert project.images.filter(role=ImageRole.AUDIT).count() == 5
    assert "not learnt from: 4." in report and "no example of “fig”:" in report
    assert preview == report


def test_imported_pairs_do_not_keep_a_classs_only_label_aside(project, bring):
    make_images(project, 2, ImageRole.AUDIT)
    make_images(project, 1, ImageRole.AUDIT, subject="ann")
    make_images(project, 1, ImageRole.AUDIT)
    bring("image1,image2,same\nphoto-4.png,photo-5.png,0\nphoto-6.png,photo-7.png,0")
    bring("image,not classes\nphoto-7.png,lime")

    report = bring(
        "image,class\nphoto-4.png,apple\nphoto-5.png,lime\nphoto-6.png,plum\nphoto-7.png,plum"
    )

    moved = project.images.filter(is_reference=True, role=ImageRole.POOL)
    assert {image.path for image in moved} == {"photo-4.png", "photo-5.png"}
    assert "no example of “plum”:" in report
