"""Each person's standing in a project: their work, their accuracy, and any flag."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Count

from annotator.gallery.labelling import readable_version
from annotator.knowledge.predictions import load_predictions
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, Reason, excluded_user_ids
from annotator.team.quality.marking import Sample
from annotator.team.quality.work import Work, work_by_person
from training.evaluation.intervals import Estimate
from training.quality import Flag, estimate, flag

FLAG_WORDS = {
    Flag.GUESSING: "Guessing or careless",
    Flag.ALWAYS_SAME: "Always says same",
    Flag.ALWAYS_DIFFERENT: "Always says different",
    Flag.ALWAYS_UNSURE: "Always says can't tell",
}


class Rates(NamedTuple):
    """The error rates that the latest model weighs a person's answers by."""

    same: float
    different: float
    label: float


@dataclass(frozen=True)
class Standing:
    user: User
    # Empty for someone who has answered but is not a member.
    role: str
    excluded: bool
    work: Work
    pair_count: int
    checked: int
    accuracy: Estimate | None
    agreement: float | None
    error_rates: Rates | None
    flag: Flag | None

    @property
    def flag_words(self) -> str:
        return FLAG_WORDS[self.flag] if self.flag else ""


def standings(project: Project) -> list[Standing]:
    """Members, and everyone else who has answered, by name."""
    roles = dict(project.memberships.values_list("user_id", "role"))
    work = work_by_person(project)
    users = User.objects.filter(pk__in={*roles, *work})
    people = sorted(users, key=lambda user: user.username.casefold())
    ids = [user.pk for user in people]
    if not people:
        return []

    sample = Sample.of(project)
    # Seeded, so that the page shows the same figures until the answers change.
    record = estimate(sample.votes(ids), np.random.default_rng(project.seed))
    keys = _keys_pressed(project, ids, work)
    flags = flag(record, keys)
    accuracies = record.accuracy().T.tolist()
    agreement, rates = sample.agreement(), _model_rates(project)
    excluded = excluded_user_ids(project)
    return [
        Standing(
            user=user,
            role=roles.get(user.pk, ""),
            excluded=user.pk in excluded,
            work=work.get(user.pk, Work()),
            pair_count=int(keys[row, :2].sum()),
            checked=int(record.count[row]),
            accuracy=Estimate(*accuracies[row]) if record.count[row] else None,
            agreement=agreement.get(user.pk),
            error_rates=rates.get(user.pk),
            flag=flags[row],
        )
        for row, user in enumerate(people)
    ]


def _keys_pressed(project: Project, people: list[int], work: dict[int, Work]) -> np.ndarray:
    """[P, 3] how often each said different, same and can't tell."""
    said = project.statements.filter(claim__in=PAIR_CLAIMS, answer__retracted_at=None)
    said = said.exclude(answer__reason=Reason.RULING)
    rows = said.values_list("answer__author", "claim").annotate(count=Count("id"))
    counts = {(person, claim): count for person, claim, count in rows}
    keys = []
    for person in people:
        pairs = [counts.get((person, claim), 0) for claim in (Claim.DIFFERENT, Claim.SAME)]
        done = work.get(person, Work())
        # Someone who mostly names images has few pairs to set against their "can't tell".
        mostly_unsure = done.unsure_count > done.answer_count / 2
        keys.append([*pairs, done.unsure_count * mostly_unsure])
    return np.array(keys)


def _model_rates(project: Project) -> dict[int, Rates]:
    if (version := readable_version(project)) is None:
        return {}
    predictions = load_predictions(version)
    rows = zip(predictions.person_ids.tolist(), predictions.person_rates.tolist(), strict=True)
    return {person: Rates(*rates) for person, rates in rows}
