"""Each person's standing in a project: their work, their accuracy, and any flag."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.db.models import Count

from annotator.images.bulk import in_parts
from annotator.knowledge.consensus import Topic, Vote, known_about, votes_in
from annotator.knowledge.labels import ModelView
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import PAIR_CLAIMS, Claim, Reason, Statement, excluded_user_ids
from annotator.team.quality.work import Work, work_by_person
from training.evaluation.intervals import Estimate
from training.quality import UNKNOWN, Flag, Votes, estimate, flag

FLAG_WORDS = {
    Flag.GUESSING: "Guessing or careless",
    Flag.ALWAYS_SAME: "Always says same",
    Flag.ALWAYS_DIFFERENT: "Always says different",
    Flag.ALWAYS_UNSURE: "Always says can't tell",
}


@dataclass(frozen=True)
class Sample:
    """Everyone's last word on each question that was asked as a check or a second opinion.

    Other answers are left out even where the truth is known: the planner gives people questions of
    unequal difficulty, and only these are drawn alike for all.
    """

    by_topic: dict[Topic, list[Vote]]
    project: Project

    @classmethod
    def of(cls, project: Project) -> "Sample":
        classes = current_class_ids(project)
        asked = project.statements.filter(answer__reason__in=[Reason.CHECK, Reason.SECOND_OPINION])
        topics = {vote.topic for vote in votes_in(asked, classes)}
        votes: list[Vote] = []
        for batch in in_parts({image_id for topic in topics for image_id in topic}):
            votes += votes_in(Statement.objects.filter(image_id__in=batch), classes)
        last_words: defaultdict[Topic, dict[int, Vote]] = defaultdict(dict)
        for vote in sorted(votes):
            if vote.topic in topics and vote.reason != Reason.RULING:
                last_words[vote.topic][vote.person] = vote
        return cls({topic: list(each.values()) for topic, each in last_words.items()}, project)

    def agreement(self) -> dict[int, float]:
        """How often a person's answer matches another person's to the same question."""
        matches: Counter[int] = Counter()
        chances: Counter[int] = Counter()
        for votes in self.by_topic.values():
            values = Counter(vote.value for vote in votes)
            for vote in votes:
                matches[vote.person] += values[vote.value] - 1
                chances[vote.person] += len(votes) - 1
        return {person: matches[person] / count for person, count in chances.items() if count}

    def votes(self, people: list[int]) -> Votes:
        """The sample as arrays, with people numbered in the order given."""
        number = {person: index for index, person in enumerate(people)}
        known = known_about(self.project, (image for topic in self.by_topic for image in topic))
        pairs: list[tuple[int, int, int]] = []
        truths: list[int] = []
        marked, wrong = np.zeros((2, len(people)), int)
        for topic, votes in self.by_topic.items():
            by_truth = defaultdict(list)
            for vote in votes:
                if vote.person in number:
                    by_truth[known.answer(topic, vote.role)].append(vote)
            for truth, group in by_truth.items():
                if len(topic) == 1 and truth is not None:
                    for vote in group:
                        marked[number[vote.person]] += 1
                        wrong[number[vote.person]] += vote.value != truth
                elif len(topic) == 2 and (truth is not None or len(group) > 1):
                    pairs += [(len(truths), number[vote.person], vote.value) for vote in group]
                    truths.append(UNKNOWN if truth is None else truth)
        question, person, same = np.array(pairs, int).reshape(-1, 3).T
        return Votes(question, person, same.astype(bool), np.array(truths, int), marked, wrong)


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
    if (predictions := ModelView.of(project).judge) is None:
        return {}
    rows = zip(predictions.person_ids.tolist(), predictions.person_rates.tolist(), strict=True)
    return {person: Rates(*rates) for person, rates in rows}
