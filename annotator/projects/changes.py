"""Changing a project's settings and class list."""

import os
import re
from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from annotator.core.errors import Refusal
from annotator.projects.classes import ensure_classes
from annotator.projects.models import Project, Purpose, QuestionKind
from annotator.projects.revisions import lock_tally, raise_revision

BODY_SETTINGS = {"body", "image_size"}
# A change to any of these calls for a new model or a new plan.
LEARNING_SETTINGS = {
    *("question_kinds", "label_share", "random_pair_share", "allow_new_classes"),
    *(*BODY_SETTINGS, "automatic_body", "head", "purpose", "label_goal"),
}
HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?")


def check_body(body: str, user: User, current: str | None) -> None:
    """A folder is a path on the server, which only an administrator may name."""
    if user.is_superuser or body in (
        current,
        settings.SAMEKIND_BODY,
        settings.SAMEKIND_STRONG_BODY,
    ):
        return
    # Unlike `Path.exists`, this does not raise for a name that is too long.
    if not HUB_NAME.fullmatch(body) or os.path.exists(body):  # noqa: PTH110
        raise ValidationError("Give a model's name. Only an administrator may give a folder.")


def check_goal(purpose: str | None, label_goal: float | None) -> None:
    if purpose == Purpose.INDIVIDUALS and label_goal is not None:
        raise Refusal(
            "A project of individuals has groups instead of labels, so it takes no goal for the "
            "labels. Leave the goal empty: its dashboard estimates how right the groups are."
        )


@transaction.atomic
def change_settings(project: Project, changes: dict[str, Any]) -> None:
    """Writes only the given fields, so that two owners do not undo each other's changes."""
    lock_tally(project)
    check_goal(changes.get("purpose", project.purpose), changes.get("label_goal"))
    if BODY_SETTINGS.intersection(changes):
        changes = {"automatic_body": False} | changes
    if "purpose" in changes and "question_kinds" not in changes:
        changes = changes | {"question_kinds": _kinds_to_suit(changes["purpose"], project)}
    Project.objects.filter(pk=project.pk).update(**changes)
    project.refresh_from_db()
    # With a goal, it is the round that drafts the audit's questions.
    if LEARNING_SETTINGS.intersection(changes) or (project.has_goal and "audit_size" in changes):
        raise_revision(project)


def _kinds_to_suit(purpose: str, project: Project) -> list[str]:
    """Individuals need no names, and classes do."""
    comparisons = [kind for kind in project.question_kinds if kind != QuestionKind.LABEL]
    naming = [] if purpose == Purpose.INDIVIDUALS else [QuestionKind.LABEL.value]
    return (comparisons or [QuestionKind.PAIR.value]) + naming


@transaction.atomic
def set_class_list(project: Project, names: Sequence[str]) -> None:
    """Add the new names. Others are dropped only while nothing can refer to them."""
    listed = [each.pk for each in ensure_classes(project, names).values()]
    omitted = project.classes.current().exclude(pk__in=listed)
    if not (first := omitted.first()):
        return
    if lock_tally(project).answer_count or project.images.exclude(true_class=None).exists():
        raise Refusal(
            f"The list leaves out '{first.name}', which answers may refer to. "
            "Rename, merge or remove classes on the project's Classes page."
        )
    omitted.update(retired=True)
    raise_revision(project, classes_revision=1)
