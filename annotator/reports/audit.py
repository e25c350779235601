"""Today's audit labels: the classes that every model version is scored against."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
from django.db.models import Q

from annotator.images.models import ImageRole
from annotator.knowledge.consensus import Giver, audit_votes, audit_winner
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.questions.models import Claim, Outcome, Reason
from annotator.reports.memo import until_evidence_changes
from training.evaluation.sampling import fair_reach, is_uneven
from training.evaluation.scores import NO_SUBJECT, AuditSample, Score

NO_CLASS = NO_IMPORT = -1
GROUND_TRUTH = Giver("truth", "Ground truth")


@dataclass(frozen=True, eq=False)
class Audit:
    """The labelled audit images that count, sorted by id."""

    image_ids: np.ndarray
    sample: AuditSample
    import_ids: np.ndarray
    givers: Counter[Giver]
    # Audit images that were shown but got no single class. They are in no figure.
    unclear_count: int
    # Labels left out because they lie beyond the uniform sample.
    surplus_count: int
    # Audit images that a reviewer excluded, perhaps with the model's mistakes in sight.
    excluded_count: int
    # Whether the sample lacks so many labels that it may favour some of the images.
    uneven: bool
    # Where the images still to be shown stand among all audit images. Those before the
    # project's `audit_size` are on order.
    open_places: np.ndarray
    # Each class id ever used, to today's.
    today: dict[int, int]
    # What `scoring` has worked out: each version's score, and where each roster has these images.
    scores: dict[object, Score | None] = field(default_factory=dict)
    roster_rows: dict[int, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.image_ids)

    @property
    def class_ids(self) -> np.ndarray:
        return self.sample.actual

    @property
    def subject_count(self) -> int:
        return len(np.setdiff1d(self.sample.subjects, [NO_SUBJECT]))

    @property
    def class_count(self) -> int:
        return len(set(self.today.values()))

    @property
    def seen_class_count(self) -> int:
        return len(np.unique(self.class_ids))

    def on_order(self, audit_size: int) -> int:
        return int(np.searchsorted(self.open_places, audit_size))

    def class_of(self, image_id: int) -> int | None:
        found = self.class_ids[self.image_ids == image_id]
        return int(found[0]) if len(found) else None


@until_evidence_changes
def load_audit(project: Project, last: Audit | None) -> Audit:
    audit = _read_audit(project)
    # Most answers leave the audit as it was, and then every score still holds.
    if last and _scores_alike(audit, last):
        return replace(audit, scores=last.scores, roster_rows=last.roster_rows)
    return audit


def _scores_alike(one: Audit, other: Audit) -> bool:
    ours, theirs = ([a.image_ids, a.class_ids, a.sample.subjects] for a in (one, other))
    return one.today == other.today and all(map(np.array_equal, ours, theirs))


def _read_audit(project: Project) -> Audit:
    today = current_class_ids(project)
    images = project.images.filter(role=ImageRole.AUDIT).order_by("id")
    every = list(images.values_list("id", "true_class_id", "subject", "origin_id", "excluded"))
    rows = [row for row in every if not row[-1]]
    votes, sampled, seen = audit_votes(project, today)
    passed, skipped = _passed_images(project)
    sampled |= passed | {row[0] for row in rows if row[1] in today}
    closed = np.array([row[0] in sampled for row in rows], bool)
    # A skip or a removed class leaves an image open, but is no sign of uneven labelling.
    seen |= skipped | {row[0] for row in rows if row[1]}
    shown = closed | np.array([row[0] in seen for row in rows], bool)
    reach = fair_reach(shown)

    subjects = {"": NO_SUBJECT}
    labelled, givers = [], []
    for image_id, true_class_id, subject, import_id, _ in rows[:reach]:
        if true_class_id in today:
            class_id, giver = today[true_class_id], GROUND_TRUTH
        elif image_id in sampled and image_id in votes:
            class_id, _, giver = audit_winner(votes[image_id])
        else:
            continue
        subject_number = subjects.setdefault(subject, len(subjects))
        labelled.append((image_id, class_id, subject_number, import_id or NO_IMPORT))
        givers.append(giver)
    ids, actual, numbers, import_ids = np.array(labelled, np.int64).reshape(-1, 4).T.copy()
    return Audit(
        image_ids=ids,
        sample=AuditSample(actual, numbers),
        import_ids=import_ids,
        givers=Counter(givers),
        unclear_count=int(closed[:reach].sum()) - len(ids),
        surplus_count=int(closed[reach:].sum()),
        excluded_count=len(every) - len(rows),
        uneven=is_uneven(shown[:reach]),
        open_places=np.flatnonzero(~closed),
        today=today,
    )


def _passed_images(project: Project) -> tuple[set[int], set[int]]:
    """Images whose audit question was answered without naming a class, and those only skipped."""
    # Asking for an author lets an index pass over the imported answers.
    asked = project.answers.filter(author__isnull=False, question__isnull=False)
    answers = asked.filter(reason=Reason.AUDIT, retracted_at=None)
    nameless = answers.filter(~Q(outcome=Outcome.ANSWERED) | Q(statements__claim=Claim.NONE_OF))
    rows = nameless.values_list("outcome", "question__image_ids")
    passed, skipped = set[int](), set[int]()
    for outcome, image_ids in rows:
        (skipped if outcome == Outcome.SKIPPED else passed).update(image_ids)
    return passed, skipped
