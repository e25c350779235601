"""Fills the demo with answers, through the same leases and rounds as a person's."""

import time
from random import Random
from typing import Any

from annotator.accounts.simulated import simulated_user
from annotator.asking.answering import give_answer
from annotator.asking.kinds import KINDS
from annotator.asking.leases import lease
from annotator.jobs.models import UNFINISHED
from annotator.jobs.running import Run
from annotator.projects.access import Access
from annotator.projects.classes import class_names
from annotator.projects.models import Membership, Role
from annotator.questions.models import Question
from annotator.rounds.job_kinds import EMBEDDING, QUICK_ROUND

BATCHES = [10] * 6 + [20] * 7 + [40] * 5
ERROR_RATE = 0.02
LONGEST_WAIT_SECONDS = 60


def run(job: Run) -> None:
    project, user, rng = job.project, simulated_user(), Random()
    Membership.objects.get_or_create(project=project, user=user, defaults={"role": Role.ANNOTATOR})
    access = Access(project, user, Role.ANNOTATOR)
    answered = 0
    for size in BATCHES:
        _wait_for_the_model(job, answered)
        questions = lease(access, size, rng).questions
        for question in questions:
            seconds = KINDS[question.kind].usual_seconds * rng.lognormvariate(0, 0.3)
            give_answer(access, question, *_reply(question, rng), seconds=seconds)
        answered += len(questions)
        if not questions:
            break


def _wait_for_the_model(job: Run, answered: int) -> None:
    learning = job.project.jobs.filter(
        kind__in=[EMBEDDING.name, QUICK_ROUND.name], state__in=UNFINISHED
    )
    deadline = time.monotonic() + LONGEST_WAIT_SECONDS
    job.progress(answered, sum(BATCHES))
    while learning.exists() and time.monotonic() < deadline:
        time.sleep(0.2)
        job.progress(answered)


def _reply(question: Question, rng: Random) -> tuple[str, Any]:
    names = class_names(question.project)
    images = question.project.images.filter(pk__in=question.image_ids)
    truth = {
        pk: names.get(class_id or 0) for pk, class_id in images.values_list("id", "true_class")
    }
    first, *others = question.image_ids
    if None in truth.values():
        return "unsure", True
    name = rng.choice(list(names.values())) if rng.random() < ERROR_RATE else truth[first]
    matches = [pk for pk in others if (truth[pk] == truth[first]) != (rng.random() < ERROR_RATE)]
    return KINDS[question.kind].reply(str(name), matches)
