import random
from collections import Counter

import pytest

from annotator.core.errors import Refusal
from annotator.image_imports import job
from annotator.image_imports.roles import imbalance, make_references
from annotator.image_imports.tables import import_subjects
from annotator.images.models import FileNote, ImageRole
from annotator.images.roles import drawn_role
from annotator.questions.models import Lane, QuestionState, Reason
from annotator.questions.queue import Draft, add_questions
from tests.factories import give_label, give_pair, make_images


def subject_drawn(role, seed=1):
    return next(f"p{n}" for n in range(1000) if drawn_role(seed, f"p{n}") == role)


def set_subjects(project, subjects):
    rows = [f"{image.path},{subject}" for image, subject in subjects.items()]
    import_subjects(project, "\n".join(["path,subject", *rows]).encode())


def roles(project, **filters):
    return set(project.images.filter(**filters).values_list("role", flat=True))


def test_roles_are_drawn_at_fixed_rates_and_differ_between_projects():
    drawn = [drawn_role(1, str(number)) for number in range(10_000)]
    counts = Counter(drawn)
    assert counts["audit"] == pytest.approx(1000, abs=90)
    assert counts["validation"] == pytest.approx(500, abs=70)
    assert drawn != [drawn_role(2, str(number)) for number in range(10_000)]


def test_a_tiny_project_has_pairs_to_ask(project, folder, run_import, monkeypatch):
    monkeypatch.setattr("annotator.images.roles.AUDIT_SHARE", 1)
    run_import(folder({f"{n}.png": n for n in range(6)}))
    assert Counter(project.images.values_list("role", flat=True)) == {"pool": 4, "audit": 2}


def test_a_subjects_images_share_a_role_across_imports(project, folder, run_import):
    make_images(project, 1)
    for visit in (0, 1):
        files = {f"p{n}/visit{visit}/scan.png": 2 * n + visit for n in range(40)}
        run_import(folder(files, f"visit{visit}"), subject_level=1)

    pairs = set(project.images.exclude(subject="").values_list("subject", "role"))
    assert pairs == {(f"p{n}", drawn_role(1, f"p{n}")) for n in range(40)}
    assert len(roles(project)) > 1


def test_classes_and_subjects_can_come_from_one_path(project, folder, run_import):
    run_import(folder({"ann/apple/1.png": 1, "bob/lime/1.png": 2}), "truth", subject_level=1)
    found = set(project.images.values_list("subject", "true_class__name"))
    assert found == {("ann", "apple"), ("bob", "lime")}


def test_a_table_gives_subjects_before_folder_labels_fix_the_roles(project, folder, run_import):
    files = {f"apple/{n}.png": n for n in range(30)}
    table = "path,patient\n" + "".join(f"{n}.png,ann\n" for n in range(30))
    run_import(folder(files), "folders", subject_table=table.encode())
    assert project.images.filter(subject="ann", role="pool").count() == 30
    assert "none is left" in imbalance(project)


def test_a_late_subject_moves_unanswered_images_and_withdraws_their_questions(project):
    images = make_images(project, 2)
    add_questions(project, Lane.PLANNED, [Draft("pair", [i.pk for i in images], Reason.PLANNED)])
    set_subjects(project, dict.fromkeys(images, subject_drawn("audit")))
    assert roles(project) == {"audit"}
    assert project.questions.get().state == QuestionState.CLOSED


def test_an_answered_image_holds_its_subject_now_and_later(project, owner, folder, run_import):
    subject = subject_drawn("audit")
    first, second = make_images(project, 2)
    run_import(folder({f"{subject}/1.png": 1}), subject_level=1)
    assert roles(project, subject=subject) == {"audit"}
    give_pair(owner, first, second, True)

    set_subjects(project, {second: subject})
    run_import(folder({f"{subject}/2.png": 2}), subject_level=1)

    assert project.images.filter(subject=subject, role="pool").count() == 3


def test_a_subject_that_would_straddle_roles_is_refused_whole(project, owner):
    free, learnt = make_images(project, 2)
    [measuring] = make_images(project, 1, ImageRole.AUDIT)
    give_label(owner, learnt, "apple")
    give_label(owner, measuring, "apple")

    with pytest.raises(Refusal, match=r"Row \d: “ann” would have"):
        set_subjects(project, {free: "bob", learnt: "ann", measuring: "ann"})
    assert not project.images.exclude(subject="").exists()


def test_importing_again_with_subjects_warns_where_answers_forbid_it(project, folder, run_import):
    source = folder({f"apple/{n}.png": n for n in range(30)})
    run_import(source, "folders")
    before = dict(project.images.values_list("id", "role"))

    run_import(source, subject_level=1)

    assert dict(project.images.values_list("id", "role")) == before
    assert len(roles(project, subject="apple")) == 1
    warned = FileNote.objects.filter(text__startswith="It gets no subject").count()
    assert warned == project.images.filter(subject="").count() > 0


def test_a_reference_takes_its_subject_to_the_pool_unless_answers_hold_it(project, owner):
    free = make_images(project, 2, ImageRole.AUDIT, subject="ann")
    held = make_images(project, 2, ImageRole.AUDIT, subject="bob")
    give_label(owner, held[1], "apple")

    assert make_references(project, [free[0].pk, held[0].pk]) == [held[0].pk]

    assert (roles(project, subject="ann"), roles(project, subject="bob")) == ({"pool"}, {"audit"})
    assert project.images.get(is_reference=True) == free[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_rules_hold_in_any_order_of_events(
    project, owner, folder, run_import, monkeypatch, seed
):
    monkeypatch.setattr(job, "FIRST_BATCH", 2)
    rng = random.Random(seed)
    drawn = [role for role in ImageRole if role != ImageRole.TEST]
    subjects = [subject_drawn(role) for role in drawn] + ["ann", "bob", "cy"]
    make_images(project, 4, ImageRole.AUDIT)
    make_images(project, 4, ImageRole.VALIDATION)
    fixed = {}
    for step in range(25):
        some = rng.sample(list(project.images.order_by("sha256")), 3)
        event = rng.choice(["answer", "subjects", "references", "import"])
        if event == "answer":
            give_label(owner, some[0], "apple")
        elif event == "references":
            make_references(project, [some[0].pk])
        elif event == "import":
            files = {f"{rng.choice(subjects)}/{step}-{n}.png": rng.randrange(25) for n in range(3)}
            labels = rng.choice(["none", "references"])
            level = rng.choice([None, 1])
            assert run_import(folder(files, str(step)), labels, subject_level=level).state == "done"
        else:
            try:
                set_subjects(project, {image: rng.choice(subjects) for image in some})
            except Refusal as refusal:
                assert "already depend" in str(refusal)

        for pk, role in project.images.exclude(statements=None).values_list("id", "role"):
            assert fixed.setdefault(pk, role) == role
        assert roles(project, is_reference=True) <= {"pool"}
        pairs = set(project.images.exclude(subject="").values_list("subject", "role"))
        assert len(pairs) == len(dict(pairs))
