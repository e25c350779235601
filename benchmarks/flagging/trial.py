"""Five simulated annotators, put through the product's own checks and marking."""

from collections import defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from random import Random

from annotator.accounts.users import create_user
from annotator.asking.answering import give_answer
from annotator.asking.checks import draw_check
from annotator.images.models import ID_LIMIT, Image, ImageRole
from annotator.projects.access import Access
from annotator.projects.classes import ensure_classes
from annotator.projects.creation import create_project
from annotator.projects.models import Project, QuestionKind, Role
from annotator.questions.models import Answer, Lane, Reason, Turn
from annotator.questions.queue import Draft
from annotator.questions.recording import label_statement, record_answers
from annotator.team.people.members import set_role
from annotator.team.quality.standings import standings

CAREFUL = 0.03
# None always says "same".
ERROR_RATES = {
    "good-1": CAREFUL,
    "good-2": CAREFUL,
    "good-3": CAREFUL,
    "careless": 0.3,
    "one-key": None,
}
CHECKED = 40
IMAGES = 2000
REVIEWER_LABELS = 200


class Yardstick(StrEnum):
    TRUTH = "ground truth"
    REVIEWER = "a reviewer who errs 3%"
    NOTHING = "second opinions alone"


@dataclass
class Trial:
    # How many checked answers each bad annotator had when first flagged, if within the limit.
    caught_at: dict[str, int] = field(default_factory=dict)
    # Good annotators who were flagged at any moment.
    wronged: set[str] = field(default_factory=set)

    @property
    def passed(self) -> bool:
        return len(self.caught_at) == 2 and not self.wronged


def run_trial(classes: list[str], yardstick: Yardstick, seed: int) -> Trial:
    """Between checks, each person answers one ordinary pair, for second opinions to draw on."""
    rng = Random(f"{seed} {yardstick} {len(classes)}")
    project = create_project("Flagging", seed=seed)
    truth = _add_images(project, rng.sample(classes, min(IMAGES, len(classes))), yardstick, rng)
    if yardstick == Yardstick.REVIEWER:
        _add_labels(_join(project, "reviewer", Role.REVIEWER), truth, rng)
    people = {name: _join(project, name, Role.ANNOTATOR) for name in ERROR_RATES}
    members = defaultdict(list)
    for image_id, class_id in truth.items():
        members[class_id].append(image_id)

    trial, checked = Trial(), dict.fromkeys(people, 0)
    while min(checked.values()) < CHECKED:
        for name, access in people.items():
            # The planner aims at pairs that are the same half the time.
            among = rng.choice([list(truth), members[rng.choice(list(truth.values()))]])
            drafts = [draw_check(access, [QuestionKind.PAIR], rng)]
            if len(among) > 1:
                drafts.append(Draft(QuestionKind.PAIR, rng.sample(among, 2), Reason.PLANNED))
            for draft in filter(None, drafts):
                same = truth[draft.image_ids[0]] == truth[draft.image_ids[1]]
                rate = ERROR_RATES[name]
                _answer(access, draft, rate is None or same != (rng.random() < rate))
        for standing in standings(project):
            if (name := standing.user.username) in people:
                checked[name] = standing.checked
            if standing.flag and ERROR_RATES.get(name, CAREFUL) == CAREFUL:
                trial.wronged.add(name)
            elif standing.flag and standing.checked <= CHECKED:
                trial.caught_at.setdefault(name, standing.checked)
    return trial


def _add_images(
    project: Project, classes: list[str], yardstick: Yardstick, rng: Random
) -> dict[int, int]:
    class_of = ensure_classes(project, classes)
    truth = {rng.randrange(ID_LIMIT): class_of[name].pk for name in classes}
    shared = {"project": project, "role": ImageRole.POOL, "width": 1, "height": 1}
    told = truth if yardstick == Yardstick.TRUTH else {}
    Image.objects.bulk_create(
        Image(id=pk, sha256=str(pk), true_class_id=told.get(pk), **shared) for pk in truth
    )
    return truth


def _join(project: Project, name: str, role: Role) -> Access:
    user = create_user(name)
    set_role(project, user, role)
    return Access(project, user, role)


def _add_labels(reviewer: Access, truth: dict[int, int], rng: Random) -> None:
    entries = []
    for image_id in list(truth)[:REVIEWER_LABELS]:
        others = sorted(set(truth.values()) - {truth[image_id]})
        given = rng.choice(others) if rng.random() < CAREFUL else truth[image_id]
        by = {"author": reviewer.user, "author_role": reviewer.role}
        answer = Answer(kind=QuestionKind.LABEL, reason=Reason.PLANNED, **by)
        entries.append((answer, [label_statement(image_id, [given])]))
    record_answers(reviewer.project, entries)


def _answer(access: Access, draft: Draft, same: bool) -> None:
    question = draft.question(access.project, Lane.PERSONAL)
    question.save()
    Turn.objects.create(question=question, user=access.user)
    give_answer(access, question, "same", same, seconds=2.7)
