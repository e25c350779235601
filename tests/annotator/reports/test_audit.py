import pytest

from annotator.images.models import ImageRole
from annotator.projects.access import Access
from annotator.projects.revisions import raise_revision
from annotator.questions.decisions import (
    label_images,
    remove_class,
    set_images_excluded,
    set_person_excluded,
)
from annotator.questions.models import Answer, Reason
from annotator.questions.recording import label_statement, record_answers, retract
from annotator.reports.audit import load_audit
from annotator.reports.scoring import score_version
from tests.annotator.reports.scenes import add_version, class_ids, spend, with_truth
from tests.factories import give_label, make_images


@pytest.fixture
def image(project):
    return make_images(project, 1, ImageRole.AUDIT)[0]


@pytest.fixture
def access(project, owner):
    return Access(project, owner, "owner")


def label_of(image):
    names = {pk: name for name, pk in class_ids(image.project).items()}
    return names.get(load_audit(image.project).class_of(image.pk))


def test_only_audit_images_count(project, owner):
    for role in (ImageRole.POOL, ImageRole.VALIDATION):
        give_label(owner, *with_truth(project, role, apple=1), "apple")
    assert len(load_audit(project)) == 0


def test_ground_truth_outranks_people(project, owner):
    (image,) = with_truth(project, lime=1)
    give_label(owner, image, "apple", author_role="owner")
    assert label_of(image) == "lime"


def test_the_majority_wins_then_the_newest_and_reviewers_beat_both(
    image, annotator, outsider, admin, reviewer
):
    give_label(annotator, image, "apple")
    give_label(outsider, image, "lime")
    assert label_of(image) == "lime"
    give_label(admin, image, "apple")
    give_label(outsider, image, "lime")
    assert label_of(image) == "apple"
    give_label(reviewer, image, "plum", author_role="reviewer")
    assert label_of(image) == "plum"
    assert [giver.name for giver in load_audit(image.project).givers] == ["rita"]


def test_a_ruling_corrects_the_sample_but_cannot_add_to_it(project, access, annotator):
    asked, picked = make_images(project, 2, ImageRole.AUDIT)
    give_label(annotator, asked, "apple", reason=Reason.AUDIT)
    label_images(access, [asked.pk, picked.pk], project.classes.get(name="lime"))
    assert (label_of(asked), label_of(picked)) == ("lime", None)


def test_undone_and_excluded_labels_drop_out(project, access, annotator, reviewer):
    undone, by_excluded, excluded = make_images(project, 3, ImageRole.AUDIT)
    answer = give_label(reviewer, undone, "apple")
    give_label(annotator, by_excluded, "apple")
    give_label(reviewer, excluded, "apple")
    assert len(load_audit(project)) == 3
    retract(answer)
    set_person_excluded(access, annotator.pk, True)
    set_images_excluded(access, [excluded.pk], True)
    audit = load_audit(project)
    assert (len(audit), audit.on_order(100), audit.excluded_count) == (0, 2, 1)


def test_images_without_a_single_class_are_counted_as_left_out(project, owner):
    vague, unsure = make_images(project, 2, ImageRole.AUDIT)
    answer = Answer(kind="label", author=owner, reason=Reason.AUDIT)
    record_answers(project, [(answer, [label_statement(vague.pk, class_ids(project).values())])])
    question = project.questions.create(kind="label", image_ids=[unsure.pk], reason=Reason.AUDIT)
    spend(owner, project, 1, "label", reason=Reason.AUDIT, outcome="unsure", question=question)
    audit = load_audit(project)
    assert (len(audit), audit.unclear_count) == (0, 2)


def test_not_these_leaves_an_audit_image_out_and_no_longer_on_order(project, owner):
    (image,) = make_images(project, 1, ImageRole.AUDIT)
    question = project.questions.create(kind="label", image_ids=[image.pk], reason=Reason.AUDIT)
    answer = Answer(kind="label", reason=Reason.AUDIT, author=owner, question=question)
    denial = label_statement(image.pk, [project.classes.first().pk], negated=True)
    record_answers(project, [(answer, [denial])])
    audit = load_audit(project)
    assert (audit.unclear_count, audit.on_order(100)) == (1, 0)


def test_subjects_widen_the_interval(project):
    guesses = {}
    for patient in range(8):
        images = with_truth(project, fields={"subject": f"patient {patient}"}, apple=5)
        guesses |= dict.fromkeys(images, "apple" if patient < 6 else "lime")
    audit = load_audit(project)
    accuracy = score_version(add_version(project, guesses), audit).accuracy
    assert audit.subject_count == 8
    assert accuracy.value == pytest.approx(0.75)
    assert accuracy.low < 0.4  # 30 of 40 independent images would give 0.59


def test_a_labelled_import_cannot_outvote_an_unlabelled_one(project, owner, as_user):
    easy, hard = with_truth(project, apple=500), make_images(project, 500, ImageRole.AUDIT)
    add_version(project, dict.fromkeys(easy + hard, "apple"))
    client = as_user(owner)
    report = client.get("/api/v1/projects/fruit/report/").json()
    assert "uneven" in [each["topic"] for each in report["advice"]]
    assert "target is met" not in report["sentence"]
    assert "400 labels that would tilt" in client.get("/projects/fruit/").text

    ordered = sorted(image.pk for image in easy + hard)[: project.audit_size]
    lime = class_ids(project)["lime"]
    project.images.filter(pk__in=ordered, true_class=None).update(true_class=lime)
    raise_revision(project)
    (model,) = client.get("/api/v1/projects/fruit/models/").json()["results"]
    assert model["accuracy_low"] < 0.5 < model["accuracy_high"]  # All 550 labels would say 0.9.
    assert not load_audit(project).uneven


def test_skips_and_removed_classes_do_not_shrink_the_sample(project, owner, access):
    with_truth(project, apple=150, plum=30)
    for image in make_images(project, 20, ImageRole.AUDIT):
        give_label(owner, image, "plum")
    for image in make_images(project, 20, ImageRole.AUDIT):
        question = project.questions.create(kind="label", image_ids=[image.pk], reason=Reason.AUDIT)
        spend(owner, project, 1, "label", reason=Reason.AUDIT, outcome="skipped", question=question)
    remove_class(access, project.classes.get(name="plum"))
    audit = load_audit(project)
    assert (len(audit), len(audit.open_places), audit.uneven) == (150, 70, False)
