"""What answers are checked against: ground truth and reviewers' words. Never the model."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from annotator.images.bulk import in_parts
from annotator.images.models import Image
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project, Role
from annotator.questions.models import (
    PAIR_CLAIMS,
    Claim,
    Reason,
    Statement,
    StatementQuerySet,
    excluded_user_ids,
)

# One image, or a pair in rising order.
Topic = tuple[int, ...]
REVIEWING_ROLES = (Role.REVIEWER, Role.OWNER)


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


def votes_in(statements: StatementQuerySet, classes: dict[int, int]) -> Iterator[Vote]:
    """`classes` maps each class id to today's."""
    by_people = statements.filter(answer__retracted_at=None, answer__author__isnull=False)
    rows = by_people.values_list(
        *("id", "image_id", "other_id", "claim", "class_ids"),
        *("answer__author", "answer__author_role", "answer__reason"),
    )
    for pk, image_id, other_id, claim, class_ids, *who in rows:
        if claim in PAIR_CLAIMS:
            yield Vote(pk, topic_of(image_id, other_id), int(claim == Claim.SAME), *who)
        elif claim == Claim.ONE_OF and len(class_ids) == 1 and class_ids[0] in classes:
            yield Vote(pk, topic_of(image_id), classes[class_ids[0]], *who)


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
    excluded = excluded_user_ids(project)
    truth: dict[Topic, int] = {}
    votes: list[Vote] = []
    for batch in in_parts(set(image_ids)):
        rows = Image.objects.filter(pk__in=batch).values_list("id", "true_class")
        truth |= {(image_id,): classes[true] for image_id, true in rows if true in classes}
        standing = Statement.objects.filter(image_id__in=batch, overruled_by=None)
        votes += votes_in(standing.filter(answer__author_role__in=REVIEWING_ROLES), classes)

    rulings: dict[Topic, int] = {}
    opinions: defaultdict[Topic, set[int]] = defaultdict(set)
    for vote in sorted(votes):
        if vote.person in excluded or vote.reason == Reason.CHECK:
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
