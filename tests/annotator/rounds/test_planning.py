"""What the planner is told about the project, and what becomes of its questions."""

from datetime import timedelta
from random import Random

import pytest
from django.utils import timezone

from annotator.asking.answering import give_answer
from annotator.asking.leases import lease
from annotator.image_imports.starting import start_import
from annotator.projects.access import Access
from annotator.projects.changes import change_settings
from annotator.projects.models import Role
from annotator.questions import decisions
from annotator.questions.models import Answer, Lane, Reason
from annotator.questions.queue import Draft, rota_of
from annotator.rounds import planning
from annotator.rounds.candidates import train_candidate
from annotator.rounds.features import active_body
from annotator.rounds.planning import measured_seconds, replan
from tests.factories import CLASSES, give_label, run_jobs, write_photos


@pytest.fixture
def access(project, owner, tmp_path):
    start_import(project, write_photos(tmp_path, per_class=10), wake_worker=False)
    change_settings(project, {"audit_size": 0, "check_share": 0})
    run_jobs()
    for name in CLASSES:
        give_label(owner, project.images.filter(path__startswith=name, role="pool").first(), name)
    return Access(project, owner, Role.OWNER)


def answer_truly(access, count):
    """Returns the questions."""
    names = {image.pk: image.path.split("/")[0] for image in access.project.images.all()}
    questions = lease(access, count, Random(0)).questions
    for question in questions:
        shown = [names[each] for each in question.image_ids]
        reply = ("same", len(set(shown)) == 1) if question.kind == "pair" else ("classes", shown)
        give_answer(access, question, *reply, seconds=1)
    return questions


def planned_images(project):
    waiting = project.questions.filter(lane=Lane.PLANNED, state="waiting")
    return {image_id for question in waiting for image_id in question.image_ids}


def test_a_project_settles_though_its_annotator_always_holds_questions(access, project):
    for _ in range(12):
        run_jobs()
        answer_truly(access, 8)
        lease(access, 8, Random(0))
        if rota_of(project).settled:
            break
    answer_truly(access, 8)
    run_jobs()
    assert lease(access, 8, Random(0)).state == "finished"


def test_images_answered_while_a_round_runs_are_not_asked_about_again(access, project):
    change_settings(project, {"question_kinds": ["pair"]})
    examples = set(project.statements.values_list("image", flat=True))
    run_jobs()
    candidate = train_candidate(project, active_body(project))
    answered = {each for question in answer_truly(access, 5) for each in question.image_ids}
    replan(candidate, 0, all_embedded=True)
    candidates = planned_images(project) - examples
    assert candidates and not candidates & answered


def test_a_plan_that_is_queued_in_parts_is_the_same_plan(access, project, monkeypatch):
    run_jobs()
    candidate = train_candidate(project, active_body(project))
    waiting = project.questions.filter(lane=Lane.PLANNED, state="waiting").order_by("id")
    replan(candidate, 0, all_embedded=True)
    whole = list(waiting.values_list("kind", "image_ids"))
    monkeypatch.setattr(planning, "QUEUED_AT_ONCE", 3)
    replan(candidate, 0, all_embedded=True)
    assert len(whole) > 6
    assert list(waiting.values_list("kind", "image_ids")) == whole


@pytest.mark.parametrize(
    ("count", "asked", "minutes_ago", "size"),
    [
        (10, True, 0, 150),
        (100, True, 0, 300),
        (1500, True, 0, 4000),
        (100, False, 0, 150),
        (100, True, 60, 150),
    ],
)
def test_the_plan_grows_with_the_pace_of_answering(project, count, asked, minutes_ago, size):
    question = Draft("pair", [1, 2], Reason.PLANNED).question(project, Lane.PLANNED)
    question.save()
    shared = {"project": project, "kind": "pair", "question": question if asked else None}
    answers = Answer.objects.bulk_create(Answer(**shared) for _ in range(count + 1))
    project.answers.update(created_at=timezone.now() - timedelta(minutes=minutes_ago))
    assert planning.plan_size(project, answers[0].pk, answers[-1].pk) == size


def test_an_excluded_persons_questions_are_asked_again(access, project, annotator):
    change_settings(project, {"question_kinds": ["label"]})
    run_jobs()
    questions = answer_truly(Access(project, annotator, Role.ANNOTATOR), 5)
    decisions.set_person_excluded(access, annotator.pk, True)
    run_jobs()
    assert planned_images(project) >= {question.image_ids[0] for question in questions}


def test_an_image_that_only_got_a_denial_is_not_asked_for_a_name_again(access, project):
    change_settings(project, {"question_kinds": ["label"]})
    run_jobs()
    [question] = lease(access, 1, Random(0)).questions
    give_answer(access, question, "not_classes", CLASSES, seconds=1)
    run_jobs()
    assert question.image_ids[0] not in planned_images(project) != set()


def test_a_project_of_grids_gets_validation_questions(project, photos):
    change_settings(project, {"question_kinds": ["grid"]})
    start_import(project, photos, wake_worker=False)
    run_jobs()
    assert {each.kind for each in project.questions.filter(lane=Lane.VALIDATION)} == {"grid"}


def test_times_are_for_a_full_grid_and_leave_out_excluded_people(project, owner, annotator):
    change_settings(project, {"question_kinds": ["grid"]})
    small = Draft("grid", [1, 2], Reason.PLANNED).question(project, Lane.PLANNED)
    small.save()
    shared = {"project": project, "kind": "grid", "reason": Reason.PLANNED}
    Answer.objects.bulk_create(Answer(question=small, seconds=2.7, **shared) for _ in range(10))
    Answer.objects.bulk_create(Answer(author=annotator, seconds=0.3, **shared) for _ in range(30))
    decisions.set_person_excluded(Access(project, owner, Role.OWNER), annotator.pk, True)
    assert measured_seconds(project) == {"grid": pytest.approx(10.7)}
