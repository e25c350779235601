"""Who may use each route. A new route fails test_routes.py until it has a line here."""

from enum import IntEnum
from typing import NamedTuple


class Who(IntEnum):
    """In rising order. The outsider is signed in, and owns another project."""

    STRANGER = 0
    OUTSIDER = 1
    ANNOTATOR = 2
    REVIEWER = 3
    OWNER = 4


STRANGER, OUTSIDER, ANNOTATOR, REVIEWER, OWNER = Who
# For a route that takes a token of its own, and no person's.
NOBODY = OWNER + 1


class Rule(NamedTuple):
    """The least standing that may read, and may write. `parts` names what fills the URL."""

    read: Who
    write: Who
    parts: dict[str, str]


def rule(read, write=None, **parts):
    return Rule(read, read if write is None else write, parts)


RULES = {
    "schema": rule(STRANGER),
    "api-docs": rule(STRANGER),
    "server:health": rule(STRANGER),
    "demo:simulate-answers": rule(OWNER),
    "accounts:sign-in": rule(STRANGER),
    "accounts:company": rule(STRANGER),
    "accounts:company-return": rule(STRANGER),
    "accounts:sign-out": rule(STRANGER),
    "accounts:sign-in-link": rule(STRANGER, secret="wrong secret"),
    "accounts:password-link": rule(STRANGER, secret="wrong secret"),
    "accounts:account": rule(OUTSIDER),
    "accounts:make-token": rule(OUTSIDER),
    "accounts:revoke-token": rule(OUTSIDER, id="own token"),
    "projects:list": rule(OUTSIDER),
    "guide:new": rule(OUTSIDER),
    "guide:set-up": rule(OWNER),
    "projects:projects": rule(OUTSIDER),
    "projects:project": rule(ANNOTATOR, OWNER),
    "projects:settings": rule(OWNER),
    "integrations:metrics": rule(NOBODY, STRANGER),
    "integrations:webhooks": rule(OWNER),
    "integrations:act": rule(OWNER, id="webhook"),
    "integrations:api-webhooks": rule(OWNER),
    "integrations:api-webhook": rule(OWNER, id="webhook"),
    "integrations:api-test": rule(OWNER, id="webhook"),
    "integrations:api-retry": rule(OWNER, id="webhook"),
    "integrations:api-deliveries": rule(OWNER, id="webhook"),
    "team:pay": rule(OWNER),
    "jobs:job": rule(REVIEWER, OWNER, id="round job"),
    "jobs:workers": rule(REVIEWER),
    "images:thumbnail": rule(ANNOTATOR, id="image"),
    "images:screen": rule(ANNOTATOR, id="image"),
    "images:full": rule(ANNOTATOR, id="image"),
    "images:context": rule(ANNOTATOR, id="image"),
    "images:model": rule(ANNOTATOR, id="image"),
    "gallery:list": rule(REVIEWER),
    "gallery:all-groups": rule(REVIEWER),
    "gallery:group": rule(REVIEWER, number="group number"),
    "gallery:change-groups": rule(REVIEWER),
    "gallery:group-list": rule(REVIEWER),
    "gallery:image-groups": rule(REVIEWER),
    "gallery:group-estimates": rule(REVIEWER),
    "gallery:group-edits": rule(REVIEWER),
    "image_imports:import": rule(OWNER),
    "image_imports:notes": rule(OWNER, id="import"),
    "image_imports:sources": rule(OWNER),
    # With anything to change, it needs an administrator.
    "image_imports:source": rule(OWNER, id="source"),
    "image_imports:check-source": rule(OWNER, id="source"),
    "image_imports:faults": rule(OWNER, id="source"),
    "image_imports:tables": rule(OWNER),
    "image_imports:captures": rule(OWNER),
    "image_imports:imports": rule(OWNER),
    "image_imports:one-import": rule(OWNER, id="upload"),
    "image_imports:files": rule(OWNER, id="upload"),
    "image_imports:estimate": rule(OWNER, id="upload"),
    "image_imports:start": rule(OWNER, id="upload"),
    "image_imports:preview": rule(OWNER, id="upload", number="preview"),
    "questions:annotate": rule(ANNOTATOR),
    "questions:lease": rule(ANNOTATOR),
    # The project here is private. In any other, annotators get the class list too.
    "questions:classes": rule(REVIEWER),
    "questions:answer": rule(ANNOTATOR, id="question"),
    "rounds:deep-round": rule(REVIEWER, OWNER),
    "rounds:api-body": rule(REVIEWER, OWNER),
    "rounds:api-strong-body": rule(OWNER),
    "rounds:api-comparison": rule(REVIEWER, OWNER),
    "rounds:accept-body": rule(OWNER),
    "rounds:keep-body": rule(OWNER),
    "rounds:switch-body": rule(OWNER),
    "rounds:compare-bodies": rule(OWNER),
    "rounds:cancel-comparison": rule(OWNER),
    "predictions:predict": rule(REVIEWER),
    "predictions:match": rule(REVIEWER),
    "predictions:api": rule(REVIEWER),
    # It sends an annotator on to the annotation screen.
    "reports:dashboard": rule(ANNOTATOR),
    "reports:order-audit": rule(OWNER),
    "reports:lead-measure": rule(OWNER),
    "reports:models": rule(REVIEWER),
    "reports:version": rule(REVIEWER, number="version number"),
    "reports:pin": rule(OWNER, number="version number"),
    "reports:unpin": rule(OWNER),
    "reports:test-images": rule(REVIEWER),
    "reports:certificate": rule(REVIEWER),
    "reports:keep-going": rule(OWNER),
    "reports:check": rule(OWNER),
    "reports:api-certificate": rule(REVIEWER, OWNER),
    "reports:api-curve": rule(REVIEWER),
    "reports:api-report": rule(REVIEWER),
    "reports:api-models": rule(REVIEWER),
    "reports:api-model": rule(REVIEWER, id="version"),
    "reports:api-pin": rule(OWNER, id="version"),
    "reports:table": rule(REVIEWER, table="project table"),
    "reports:version-table": rule(REVIEWER, id="version", table="version table"),
    "gallery:images": rule(REVIEWER),
    "gallery:image": rule(REVIEWER, image_id="image"),
    "gallery:act": rule(REVIEWER),
    "gallery:groups": rule(REVIEWER),
    "gallery:map": rule(REVIEWER),
    "gallery:map-csv": rule(REVIEWER),
    "gallery:map-data": rule(REVIEWER),
    "gallery:classes": rule(REVIEWER),
    "gallery:class": rule(REVIEWER, class_id="class"),
    "exchange:export": rule(OWNER),
    "exchange:confirm-export": rule(OWNER, id="unconfirmed export"),
    "exchange:import-answers": rule(OWNER),
    "exchange:import-report": rule(OWNER, id="answers job"),
    "exchange:undo-import": rule(OWNER, id="answer import"),
    "exchange:api-answer-imports": rule(OWNER),
    "exchange:api-exports": rule(OWNER),
    "exchange:api-export": rule(OWNER, id="export"),
    "exchange:download": rule(OWNER, id="export"),
    "exchange:download-table": rule(OWNER, id="export"),
    "team:invitation": rule(STRANGER, secret="wrong secret"),
    "team:members": rule(OWNER),
    "team:invite": rule(OWNER),
    "team:withdraw": rule(OWNER, id="invitation"),
    "team:give-role": rule(OWNER),
    "team:remove": rule(OWNER, user_id="member"),
    "team:reset": rule(OWNER, user_id="member"),
    "team:exclude": rule(OWNER, user_id="member"),
    "team:api-members": rule(OWNER),
    "team:api-member": rule(OWNER, username="member name"),
    "team:api-quality": rule(OWNER),
    "team:api-exclusion": rule(OWNER, username="member name"),
    "team:progress": rule(ANNOTATOR),
    "review:review": rule(REVIEWER),
    "review:undo-ruling": rule(REVIEWER, id="ruling"),
    "review:walls": rule(REVIEWER),
    "review:wall": rule(REVIEWER, class_id="class"),
    "review:undo-wall": rule(REVIEWER, id="wall answer"),
    "review:changes": rule(REVIEWER),
    "review:api-changes": rule(REVIEWER),
    "review:changes-table": rule(REVIEWER),
    "erasing:subject": rule(OWNER),
    "erasing:image": rule(OWNER, image_id="image"),
    "erasing:test-images": rule(OWNER),
    "erasing:project": rule(OWNER),
}
