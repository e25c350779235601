"""Freezing the labels, following their check, and comparing a certificate with the project."""

from dataclasses import replace

import numpy as np
from django.db import transaction
from django.utils import timezone

from annotator.core.ids import id_array, rows_in
from annotator.knowledge.certified import (
    CONFIRMED,
    IN_ERROR,
    NOBODY,
    Sealed,
    sealed_in,
    store_sealed,
    unseal,
)
from annotator.knowledge.labels import ANSWERED, INFERRED
from annotator.knowledge.models import Attempt, Certificate, GoalProgress, Outdated
from annotator.knowledge.statements import follow_merges, one_class
from annotator.projects.models import Tally, new_seed
from annotator.projects.revisions import lock_tally
from annotator.questions.models import PAIR_CLAIMS, Claim, Outcome, Reason, excluded_user_ids
from annotator.questions.queue import Draft
from annotator.rounds.goal.reading import WholeSet
from training.goal import checking
from training.goal.check_questions import CheckDrafter
from training.goal.checking import NO_CLASS, Check, Frozen, Opinion
from training.goal.vouching import vouched

ENDINGS = {
    checking.Outcome.OPEN: Attempt.CHECKING,
    checking.Outcome.PASSED: Attempt.PASSED,
    checking.Outcome.TOO_MANY_ERRORS: Attempt.TOO_MANY_ERRORS,
    checking.Outcome.CARELESS: Attempt.CARELESS,
}


@transaction.atomic
def freeze(whole: WholeSet, parent: Certificate | None, last: bool) -> Certificate:
    """Begin a check. With a parent whose labels are still in force, it is a top-up."""
    project, labels = whole.project, whole.to_label
    lock_tally(project)
    sealed, earlier = _unchecked(labels.image_ids, labels.class_ids), parent and sealed_in(parent)
    certificate = Certificate(
        project=project,
        goal=project.label_goal or 0,
        attempt=whole.attempt,
        seed=new_seed(),
        after_answer_id=project.answers.order_by("id").values_list("id", flat=True).last() or 0,
        last=last,
        foretold=float(whole.survey.raw_doubt.mean()),
        label_count=len(labels.image_ids),
    )
    if parent and earlier:
        sealed = _for_top_up(sealed, earlier, parent.errors, whole.today)
        for name in ("goal", "attempt", "seed", "after_answer_id"):
            setattr(certificate, name, getattr(parent, name))
        certificate.is_top_up = True
    certificate.save()
    store_sealed(certificate, sealed)
    GoalProgress.objects.filter(project=project).update(check_wanted=False, keep_going=False)
    return certificate


def _unchecked(image_ids: np.ndarray, class_ids: np.ndarray) -> Sealed:
    nobody, unsampled = np.full(len(image_ids), NOBODY), np.zeros(len(image_ids), np.int8)
    return Sealed(image_ids, class_ids, class_ids, nobody, unsampled)


def _for_top_up(now: Sealed, earlier: Sealed, errors: int, today: dict[int, int]) -> Sealed:
    """Every error of the earlier sample stays in it, or it would vouch for itself.

    Corrections are taken back, and an error that was erased, excluded or relabelled has a stand-in.
    """
    rows = rows_in(earlier.image_ids, now.image_ids)
    kept = rows >= 0
    kept[kept] = follow_merges(earlier.certified[rows[kept]], today) == now.certified[kept]
    frozen = now.frozen.copy()
    frozen[kept] = earlier.frozen[rows[kept]]
    lost = errors - int(np.sum(earlier.verdict[rows[kept]] == IN_ERROR))
    image_ids, none = np.append(np.arange(-lost, 0), now.image_ids), np.full(lost, NO_CLASS)
    whole = _unchecked(image_ids, np.append(none, now.certified))
    return replace(whole, frozen=np.append(none, frozen))


def advance(
    whole: WholeSet, certificate: Certificate, count: int, rng: np.random.Generator
) -> tuple[list[Draft], Check]:
    """Take in the answers so far, end the attempt if they decide it, and else draft questions."""
    sealed = sealed_in(certificate)
    assert sealed, "A check under way keeps its labels."
    check, survey = _check(whole, certificate, sealed), whole.survey
    placed = np.flatnonzero(survey.fit.group >= 0)
    lookalikes = {
        int(whole.image_ids[row]): int(whole.class_ids[index])
        for row, index in survey.lookalikes(rng.permutation(placed)[: 10 * count]).items()
        if index >= 0
    }
    shown = set(map(frozenset, whole.image_ids[whole.shown.pairs].tolist()))
    drafter = CheckDrafter(check, lookalikes, shown, rng)
    _record(whole, certificate, sealed, check, ENDINGS[check.outcome(drafter.has_decoys)])
    if certificate.state != Attempt.CHECKING:
        return [], check
    drafts = []
    for question in drafter.questions(certificate.foretold, whole.busy, 10 * count)[:count]:
        opinions = check.opinions_on(question.images[-1])
        first_person = opinions[0].person if question.reason == "second opinion" else None
        draft = Draft(question.kind, question.images, Reason.CERTIFICATE)
        drafts.append(draft._replace(first_opinion_by=first_person))
    return drafts, check


def _check(whole: WholeSet, certificate: Certificate, sealed: Sealed) -> Check:
    survey = whole.survey
    classes = follow_merges(sealed.frozen, whole.today)
    frozen = Frozen(sealed.image_ids, classes, certificate.seed, drawn_as=sealed.frozen)
    columns = rows_in(whole.class_ids, frozen.classes)
    labels = np.append(columns, -1)[rows_in(frozen.images, whole.image_ids)]
    references = vouched(whole.names, labels, survey.doubt, whole.rules.allows("label"))
    gone = np.setdiff1d(frozen.images, whole.to_label.image_ids, assume_unique=True)
    return Check(
        frozen,
        certificate.goal,
        certificate.attempt,
        whole.rules,
        _opinions(whole, certificate),
        whole.image_ids[references].tolist(),
        frozenset(gone.tolist()),
        certificate.last,
    )


def _opinions(whole: WholeSet, certificate: Certificate, until: int | None = None) -> list[Opinion]:
    """A ruling may overrule an opinion as evidence, but what the sample showed stands."""
    project, until = whole.project, until or whole.candidate.totals["last_answer_id"]
    answers = project.answers.filter(
        id__gt=certificate.after_answer_id,
        id__lte=until,
        reason=Reason.CERTIFICATE,
        retracted_at=None,
        question__isnull=False,
    ).exclude(author__in=excluded_user_ids(project))
    opinions = []
    for outcome, person, shown, claim, image, other, named in answers.order_by(
        "id", "statements__id"
    ).values_list(
        *("outcome", "author", "question__image_ids"),
        *("statements__claim", "statements__image", "statements__other", "statements__class_ids"),
    ):
        first, *others = shown
        # A mark that a ruling outweighs is no word, or the same question would come for ever.
        if outcome == Outcome.UNUSABLE and whole.to_label.of(image).source != "answered":
            continue
        if claim in PAIR_CLAIMS:
            opinions.append(Opinion(other, first, int(claim == Claim.SAME), person))
        elif others:
            opinions += [Opinion(each, first, None, person) for each in others]
        else:
            said = one_class(named, whole.today) if claim == Claim.ONE_OF else None
            opinions.append(Opinion(first, None, said, person))
    return opinions


@transaction.atomic
def _record(
    whole: WholeSet, certificate: Certificate, sealed: Sealed, check: Check, state: Attempt
) -> None:
    lock_tally(whole.project)
    certificate.state, certificate.sample = state, check.sample
    certificate.errors, certificate.corrected = len(check.errors), check.corrected
    certificate.decoys, certificate.decoys_missed = check.decoy_count, check.decoys_missed
    certificate.look_count = len(check.opinions)
    certificate.checker_count = len({opinion.person for opinion in check.opinions})
    certificate.last_answer_id = whole.candidate.totals["last_answer_id"]
    if state != Attempt.CHECKING:
        certificate.ended_at = timezone.now()
    if state == Attempt.PASSED:
        sealed = _with_corrections(whole, sealed, check)
        certificate.label_count = len(sealed.image_ids)
        certificate.accuracy_low = check.accuracy_low
        store_sealed(certificate, sealed)
        _note_review(whole, certificate)
    certificate.save()
    if state != Attempt.CHECKING:
        unseal(whole.project, keep=certificate if state == Attempt.PASSED else None)


def _with_corrections(whole: WholeSet, sealed: Sealed, check: Check) -> Sealed:
    """Less the images taken out meanwhile.

    Any other name given since the freeze has not been checked, so it shows as a later change.
    """
    now = whole.labelling.at(sealed.image_ids)
    certified = follow_merges(sealed.certified, whole.today)
    by_people = np.where(np.isin(now.source, [INFERRED, ANSWERED]), now.class_ids, NOBODY)
    renamed = (now.source == ANSWERED) & (now.class_ids != certified)
    corrected = rows_in(sealed.image_ids, check.corrections)
    wrong = np.isin(sealed.image_ids, [*check.errors, *check.corrections])
    certified[renamed & wrong] = now.class_ids[renamed & wrong]
    by_people[renamed & ~wrong] = NOBODY
    unchanged = certified[corrected] == check.frozen.classes[corrected]
    certified[corrected[unchanged]] = id_array(check.corrections.values())[unchanged]
    verdict = np.zeros(len(certified), np.int8)
    verdict[check.frozen.order[: check.sample]] = CONFIRMED
    verdict[rows_in(sealed.image_ids, check.errors)] = IN_ERROR
    checked = replace(sealed, certified=certified, by_people=by_people, verdict=verdict)
    return checked.take(~np.isin(sealed.image_ids, list(check.gone)))


def review(whole: WholeSet, certificate: Certificate) -> None:
    """Note whether a certificate that has passed is out of date, and why."""
    sealed, now = sealed_in(certificate), whole.to_label
    if sealed is None:
        certificate.outdated = certificate.outdated or Outdated.LABELS
    elif not certificate.proves(whole.project.label_goal):
        certificate.outdated = Outdated.GOAL
    elif len(now.image_ids) != certificate.label_count or not np.array_equal(
        now.image_ids, sealed.image_ids
    ):
        certificate.outdated = Outdated.IMAGES
    elif not np.array_equal(now.class_ids, sealed.certified):
        certificate.outdated = Outdated.LABELS
    elif len(_opinions(whole, certificate, certificate.last_answer_id)) < certificate.look_count:
        certificate.outdated = Outdated.ANSWERS
    else:
        certificate.outdated = ""
    _note_review(whole, certificate)
    certificate.save()


def _note_review(whole: WholeSet, certificate: Certificate) -> None:
    certificate.reviewed_revision = whole.candidate.totals["evidence_revision"]
    certificate.reviewed_at = timezone.now()
    certificate.reviewed_image_count = Tally.objects.get(project=whole.project).image_count
