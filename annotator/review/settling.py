"""A reviewer's verdict, and taking it back. Both are logged, and neither deletes an answer."""

import re

from django.db import transaction
from django.db.models import Q, QuerySet

from annotator.core.errors import Refusal
from annotator.knowledge.statements import one_class
from annotator.projects.access import Access
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally, raise_revision
from annotator.questions.decisions import rule
from annotator.questions.models import PAIR_CLAIMS, Claim, Decision, DecisionKind, Reason, Statement
from annotator.questions.queue import withdraw_questions_about
from annotator.questions.recording import retract


def verdict(claim: Claim, *ids: int) -> str:
    """As a form sends it: a claim, an image, and then the other image or a class."""
    return ":".join(map(str, [claim.value, *ids]))


def _read_verdict(project: Project, text: str) -> Statement:
    parts = re.fullmatch(
        r"(same|different|one_of|none_of)(:[0-9]{1,15}){2}|unusable:[0-9]{1,15}", text
    )
    if parts is None:
        raise Refusal("Choose one of the answers offered.")
    claim, *numbers = text.split(":")
    image_id, *rest = map(int, numbers)
    images = [image_id, *rest] if claim in PAIR_CLAIMS else [image_id]
    if project.images.filter(pk__in=images).count() != len(images):
        raise Refusal("That image is no longer in the project.")
    if claim in PAIR_CLAIMS:
        return Statement(claim=claim, image_id=image_id, other_id=rest[0])
    classes = current_class_ids(project)
    if not all(each in classes for each in rest):
        raise Refusal("That class is no longer in the project.")
    return Statement(claim=claim, image_id=image_id, class_ids=[classes[each] for each in rest])


def _clash(earlier: Statement, ruling: Statement, classes: dict[int, int]) -> bool:
    if ruling.claim in PAIR_CLAIMS:
        return earlier.claim != ruling.claim
    if ruling.claim == Claim.ONE_OF:
        return not earlier.allows(ruling.class_ids[0], classes)
    named = one_class(earlier.class_ids, classes) if earlier.claim == Claim.ONE_OF else None
    return ruling.claim == Claim.NONE_OF and (
        earlier.claim == Claim.UNUSABLE or named in ruling.class_ids
    )


@transaction.atomic
def settle(access: Access, text: str, seconds: float | None = None) -> None:
    """Rule, and overrule whatever was said against it. Sending the same twice rules once."""
    project = access.project
    lock_tally(project)
    ruling = _read_verdict(project, text)
    same_images = Q(image=ruling.image_id, other=ruling.other_id)
    if ruling.other_id is not None:
        same_images |= Q(image=ruling.other_id, other=ruling.image_id)
    # Excluded people's too, so that bringing them back does not reopen the matter.
    standing = Statement.objects.filter(same_images, overruled_by=None, answer__retracted_at=None)
    classes = current_class_ids(project)
    overruled = [each for each in standing if _clash(each, ruling, classes)]
    mine = standing.filter(answer__reason=Reason.RULING, answer__author=access.user)
    repeated = (ruling.claim, ruling.class_ids) in list(mine.values_list("claim", "class_ids"))
    if repeated and not overruled:
        return
    decision = rule(access, [ruling], overruled, seconds)
    decision.details["verdict"] = ruling.pk
    decision.save(update_fields=["details"])
    if ruling.claim == Claim.UNUSABLE:
        withdraw_questions_about(project, [ruling.image_id])


def settlements(project: Project) -> QuerySet[Decision]:
    """Verdicts given on the Review page, newest first."""
    rulings = project.decisions.filter(kind=DecisionKind.RULING, details__has_key="verdict")
    return rulings.select_related("author").order_by("-id")


@transaction.atomic
def unsettle(access: Access, decision: Decision) -> None:
    """Retract a verdict, and let the answers that it overruled count again."""
    project = access.project
    lock_tally(project)
    ruling = project.statements.filter(pk=decision.details["verdict"]).first()
    if ruling is None or ruling.answer.retracted_at:
        return
    if ruling.overruled_by_id:
        raise Refusal("A later ruling has replaced this one. Undo that one first.")
    retract(ruling.answer)
    decision.overruled.update(overruled_by=None)
    raise_revision(project)
    Decision.objects.create(
        project=project,
        author=access.user,
        kind=DecisionKind.RULING,
        details={"undoes": decision.pk},
    )
