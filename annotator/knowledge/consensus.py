"""What people agreed of an image or a pair. Three rules stand side by side.

- `agreed_labels` and `agreed_pairs` weigh everybody's votes, for labels, exports and validation.
- `audit_winner` prefers senior voters, as accuracy must not rest on assumed error rates.
- `known_about` takes only ground truth and reviewers' words, as others are marked against it.

Only the first takes a model's opinion, to break a tie and as the confidence.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Cast

from annotator.core import sql
from annotator.images.bulk import in_parts
from annotator.images.models import Image, ImageRole
from annotator.knowledge.pairs import Floats, Ints, PairSet, pair_keys
from annotator.knowledge.statements import RULING, Votes, in_force, one_class, read_votes
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project, Role
from annotator.questions.models import (
    LEADING_REASONS,
    PAIR_CLAIMS,
    Claim,
    Reason,
    Statement,
    excluded_user_ids,
)
from training.constants import RULING_ERROR

# One image, or a pair in rising order.
Topic = tuple[int, ...]
REVIEWING_ROLES = (Role.REVIEWER, Role.OWNER)
# Statements that may measure a model or a person, as no model's guess led to them.
UNLED = ~Q(answer__reason__in=LEADING_REASONS)
# A ruling may also correct what is measured already.
UNLED_OR_RULED = UNLED | Q(answer__reason=Reason.RULING)
_SAID = """SELECT image_id, claim, class_ids, author_id FROM questions_statement
    JOIN questions_answer a ON a.id = answer_id WHERE image_id IN (%s) AND other_id IS NULL
    AND overruled_by_id IS NULL AND retracted_at IS NULL AND reason NOT IN (%s)"""
# From statement ids to a model's chance that each is wrong, or NaN.
Judge = Callable[[Ints], Floats]


@dataclass(frozen=True)
class Labels:
    of: Ints  # [images] each image's class by its full labels, or -1
    confidence: Floats  # [images]
    class_count: int


@dataclass(frozen=True)
class _Verdicts:
    """One entry for each matter voted on. The first two index the votes."""

    earliest: Ints
    winner: Ints  # the latest vote for the answer that won
    votes_for: Ints
    votes_against: Ints
    confidence: Floats


def agreed_pairs(said: Votes, judge: Judge | None = None) -> PairSet:
    """Each pair once, in the order and the way round that it was first answered."""
    votes = said.pairs
    matters = pair_keys(votes["image"], votes["other"])
    verdicts = _count(votes, matters, votes["same"].astype(np.int64), 2, judge)
    first, same = votes[verdicts.earliest], votes["same"][verdicts.winner]
    pairs = PairSet(
        first=first["image"],
        second=first["other"],
        same=same,
        confidence=verdicts.confidence,
        votes_same=np.where(same, verdicts.votes_for, verdicts.votes_against),
        votes_different=np.where(same, verdicts.votes_against, verdicts.votes_for),
        reason=first["reason"].astype(np.int64),
    )
    return pairs.take(np.argsort(verdicts.earliest))


def agreed_labels(said: Votes, judge: Judge | None = None) -> Labels:
    votes, count = said.labels, len(said.class_ids)
    verdicts = _count(votes, votes["image"], votes["other"], count, judge)
    won = votes[verdicts.winner]
    labels = Labels(np.full(len(said.image_ids), -1), np.zeros(len(said.image_ids)), count)
    labels.of[won["image"]] = won["other"]
    labels.confidence[won["image"]] = verdicts.confidence
    return labels


def unusable_rows(said: Votes) -> Ints:
    """Between a name and a mark as unusable, a ruling wins, and otherwise the later word."""
    votes = np.concatenate([said.labels, said.unusable])
    votes = votes[np.lexsort((votes["statement"], votes["reason"] == RULING))]
    last = votes[_last_of_each(votes["image"])]
    return last["image"][last["other"] < 0]


def given_labels(project: Project, role: str, only: Q | None = None) -> dict[int, int]:
    """Image id to the class id that people agreed, for images of one role."""
    images = project.images.filter(role=role, excluded=False).values("id")
    said = read_votes(project, Q(image__in=images, other=None) & (only or Q()))
    places = agreed_labels(said).of
    places[unusable_rows(said)] = -1
    found = zip(said.image_ids.tolist(), places.tolist(), strict=True)
    return {image_id: said.class_ids[place] for image_id, place in found if place >= 0}


def known_labels(project: Project, role: str) -> dict[int, int]:
    """To judge models by: the labels that no guess led to, and ground truth over them."""
    today = current_class_ids(project)
    images = project.images.filter(role=role, excluded=False, true_class__in=today)
    truth = {pk: today[class_id] for pk, class_id in images.values_list("id", "true_class")}
    asked = Statement.objects.filter(UNLED, image=OuterRef("image"), other=None)
    return given_labels(project, role, UNLED_OR_RULED & Q(Exists(asked))) | truth


def _count(
    votes: np.ndarray, matters: Ints, answers: Ints, choices: int, judge: Judge | None
) -> _Verdicts:
    """The latest ruling wins; then the weight of votes; then the model; then the latest vote.

    A vote weighs its log odds of being right, and only a person's latest on a matter counts.
    """
    _, earliest, matter = np.unique(matters, return_index=True, return_inverse=True)
    counted = np.sort(_last_of_each(matter << 32 | votes["voter"]))
    votes, matter, answers = votes[counted], matter[counted], answers[counted]
    rivals = max(choices - 1, 1)
    error = votes["error_rate"].astype(float).clip(RULING_ERROR, 0.999 * rivals / (rivals + 1))

    # A side is one answer on one matter.
    keys = matter << 32 | answers
    last, side = _last_of_each(keys), np.unique(keys, return_inverse=True)[1]
    weight = np.bincount(side, np.log((1 - error) * rivals / error)).round(6)
    ruled = np.full(len(last), -1)
    rulings = np.flatnonzero(votes["reason"] == RULING)
    np.maximum.at(ruled, side[rulings], counted[rulings])
    right = 1 - judge(votes["statement"][last]) if judge else np.full(len(last), np.nan)
    ranked = np.lexsort((counted[last], np.nan_to_num(right, nan=0.5), weight, ruled))
    won = ranked[_last_of_each(matter[last][ranked])]

    lead = weight[won]
    odds = np.bincount(matter[last], np.exp((weight - lead[matter[last]]).clip(max=50)))
    odds = odds + (rivals + 1 - np.bincount(matter[last])) * np.exp(-lead)
    confidence = np.where(np.isnan(right[won]), 1 / odds, right[won])
    votes_for = np.bincount(side)[won]
    return _Verdicts(
        earliest=earliest,
        winner=counted[last[won]],
        votes_for=votes_for,
        votes_against=np.bincount(matter) - votes_for,
        confidence=np.where(ruled[won] >= 0, 1 - RULING_ERROR, confidence),
    )


def _last_of_each(keys: Ints) -> Ints:
    """Where each key last appears, in the order of the keys."""
    return len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]


class Giver(NamedTuple):
    """Where a label came from: `kind` is "truth", "import" or "person"."""

    kind: str
    name: str


class AuditVote(NamedTuple):
    class_id: int
    standing: int
    giver: Giver


BY_ANYONE, BY_REVIEWER, BY_RULING = range(3)


def audit_votes(
    project: Project, today: dict[int, int]
) -> tuple[dict[int, list[AuditVote]], set[int], set[int]]:
    """Full labels on audit images, oldest first; the images sampled; those of removed classes.

    A ruling can correct an image in the sample but cannot add one: reviewers choose what to rule
    on with the model's guess in sight, which would let the model grade itself.
    """
    audit_images = project.images.filter(role=ImageRole.AUDIT).values("id")
    labels = Statement.objects.filter(UNLED_OR_RULED, image__in=audit_images, claim=Claim.ONE_OF)
    excluded = excluded_user_ids(project)
    named = labels.filter(answer__retracted_at=None).values_list(
        *("id", "image_id", "answer__author_id", Cast("class_ids", TextField()), "overruled_by"),
        *("answer__reason", "answer__author_role", "answer__author__username"),
        "answer__origin__name",
    )
    rows = sorted([*named, *_matches_as_labels(project)])
    votes, sampled, seen = defaultdict(list), set[int](), set[int]()

    # An import's thousands of labels say only a few different things, so each is read once.
    @cache
    def read(
        class_ids: str, overruled: int | None, reason: str, role: str, name: str, file: str
    ) -> tuple[bool, bool, AuditVote | None]:
        """Whether the label is a ruling, whether it closes its image, and its vote."""
        listed, vote = json.loads(class_ids), None
        if (class_id := one_class(listed, today)) and not overruled:
            giver = Giver("import", file) if file else Giver("person", name or "Unknown")
            vote = AuditVote(class_id, _standing(reason, role), giver)
        # An image whose class was removed is asked about again, unless it has been overruled.
        return reason == Reason.RULING, bool(today.keys() & listed or overruled), vote

    for _, image_id, author, *said in rows:
        if author in excluded:
            continue
        is_ruling, closes, vote = read(*said)
        if not is_ruling:
            (sampled if closes else seen).add(image_id)
        if vote:
            votes[image_id].append(vote)
    return votes, sampled, seen


def _matches_as_labels(project: Project) -> Iterator[tuple[Any, ...]]:
    """An audit image that was matched with a named image, in the shape of a label's row."""
    audit_images = project.images.filter(role=ImageRole.AUDIT).values("id")
    matches = Statement.objects.filter(
        other__in=audit_images, claim=Claim.SAME, answer__reason=Reason.AUDIT
    ).filter(answer__retracted_at=None)
    rows = list(
        matches.values_list(
            *("image", "id", "other", "answer__author_id", "overruled_by"),
            *("answer__reason", "answer__author_role", "answer__author__username"),
        )
    )
    if rows:
        said = read_votes(project, Q(image__in=matches.values("image"), other=None))
        places = dict(zip(said.image_ids.tolist(), agreed_labels(said).of.tolist(), strict=True))
    for reference, pk, image_id, author, *rest in rows:
        if (place := places.get(reference, -1)) >= 0:
            yield pk, image_id, author, f"[{said.class_ids[place]}]", *rest, None


def audited(project: Project, image_ids: list[int], classes: dict[int, int], user: int) -> set[int]:
    """Images that somebody has named, or about which this person has said all that they can."""
    excluded = excluded_user_ids(project)
    settled = set()
    for image_id, claim, named, author in sql.run(
        _SAID, image_ids, list(map(str, LEADING_REASONS))
    ):
        class_ids = json.loads(named)
        if class_ids and not any(class_id in classes for class_id in class_ids):
            continue  # Its class has been removed.
        final = claim == Claim.UNUSABLE or (claim == Claim.ONE_OF and one_class(class_ids, classes))
        if author == user or (final and author not in excluded):
            settled.add(image_id)
    return settled


def _standing(reason: str, role: str) -> int:
    if reason == Reason.RULING:
        return BY_RULING
    return BY_REVIEWER if role in REVIEWING_ROLES else BY_ANYONE


def audit_winner(votes: list[AuditVote]) -> AuditVote:
    """The newest ruling, else the majority of the most senior voters, else the newest of them."""
    if len(votes) == 1:
        return votes[0]
    top = max(vote.standing for vote in votes)
    senior = [vote for vote in reversed(votes) if vote.standing == top]
    if top == BY_RULING:
        return senior[0]
    support = Counter(class_id for class_id, _ in {(v.class_id, v.giver) for v in senior})
    return max(senior, key=lambda vote: support[vote.class_id])


def topic_of(image_id: int, other_id: int | None = None) -> Topic:
    return (image_id,) if other_id is None else (min(image_id, other_id), max(image_id, other_id))


class Vote(NamedTuple):
    """A person's definite word: whether a pair is the same (1 or 0), or an image's class id."""

    id: int
    topic: Topic
    value: int
    person: int
    role: str
    reason: str


def votes_in(statements: QuerySet[Statement], classes: dict[int, int]) -> Iterator[Vote]:
    """`classes` maps each class id to today's."""
    by_people = statements.filter(
        UNLED_OR_RULED, answer__retracted_at=None, answer__author__isnull=False
    )
    rows = by_people.values_list(
        *("id", "image_id", "other_id", "claim", "class_ids"),
        *("answer__author", "answer__author_role", "answer__reason"),
    )
    for pk, image_id, other_id, claim, class_ids, *who in rows:
        if claim in PAIR_CLAIMS:
            yield Vote(pk, topic_of(image_id, other_id), int(claim == Claim.SAME), *who)
        elif claim == Claim.ONE_OF and (class_id := one_class(class_ids, classes)):
            yield Vote(pk, topic_of(image_id), class_id, *who)


@dataclass(frozen=True)
class Known:
    """`firm` holds rulings and ground truth; `reviewed` adds what reviewers agree on."""

    firm: dict[Topic, int]
    reviewed: dict[Topic, int]

    def answer(self, topic: Topic, role: str) -> int | None:
        """The right answer for someone in this role. Reviewers do not mark each other."""
        for facts in (self.firm,) if role in REVIEWING_ROLES else (self.firm, self.reviewed):
            if topic in facts:
                return facts[topic]
            if len(topic) == 2 and topic[:1] in facts and topic[1:] in facts:
                return int(facts[topic[:1]] == facts[topic[1:]])
        return None


def known_about(project: Project, image_ids: Iterable[int]) -> Known:
    """What is known of these images, and of the pairs among them."""
    classes = current_class_ids(project)
    standing = in_force(project, Statement.objects.filter(answer__author_role__in=REVIEWING_ROLES))
    truth: dict[Topic, int] = {}
    votes: list[Vote] = []
    for batch in in_parts(set(image_ids)):
        rows = Image.objects.filter(pk__in=batch).values_list("id", "true_class")
        truth |= {(image_id,): classes[true] for image_id, true in rows if true in classes}
        votes += votes_in(standing.filter(image_id__in=batch), classes)

    rulings: dict[Topic, int] = {}
    opinions: defaultdict[Topic, set[int]] = defaultdict(set)
    for vote in sorted(votes):
        if vote.reason == Reason.CHECK:
            continue
        if vote.reason == Reason.RULING:
            rulings[vote.topic] = vote.value
        else:
            opinions[vote.topic].add(vote.value)
    agreed = {topic: values.pop() for topic, values in opinions.items() if len(values) == 1}
    return Known(firm=truth | rulings, reviewed=agreed | truth | rulings)


class CheckCounts(NamedTuple):
    """By the true answer: same, different, a class."""

    checked: tuple[int, int, int]
    failed: tuple[int, int, int]


def check_counts(project: Project) -> dict[int, CheckCounts]:
    """Each person's checks, marked against what is known today, for the learner's error rates."""
    checks = project.statements.filter(answer__reason=Reason.CHECK)
    votes = list(votes_in(checks, current_class_ids(project)))
    known = known_about(project, (image_id for vote in votes for image_id in vote.topic))
    counts: defaultdict[int, list[int]] = defaultdict(lambda: [0] * 6)
    for vote in votes:
        if (truth := known.answer(vote.topic, vote.role)) is not None:
            channel = 2 if len(vote.topic) == 1 else 1 - truth
            counts[vote.person][channel] += 1
            counts[vote.person][3 + channel] += vote.value != truth
    return {
        person: CheckCounts((n[0], n[1], n[2]), (n[3], n[4], n[5])) for person, n in counts.items()
    }
