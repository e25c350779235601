"""The evidence revision: a counter that rises with every change a model could learn from."""

from django.db.models import F
from django.dispatch import Signal

from annotator.projects.models import Project, Tally

# Sent with `project` and `new_images`, inside the transaction that made the change.
evidence_changed = Signal()


def lock_tally(project: Project) -> Tally:
    """Serialise a project's writers. Call it first in a transaction, so none can deadlock."""
    return Tally.objects.select_for_update().get(project=project)


def raise_revision(project: Project, **increments: float) -> None:
    """Note a change to images, answers, decisions or settings, and add to the tally's totals."""
    totals = {name: F(name) + amount for name, amount in increments.items() if amount}
    Tally.objects.filter(project=project).update(
        evidence_revision=F("evidence_revision") + 1, **totals
    )
    evidence_changed.send(Project, project=project, new_images=increments.get("image_count", 0) > 0)


def raise_classes_revision(project: Project) -> None:
    """Tell annotation screens to fetch the class list again, without asking for a round."""
    Tally.objects.filter(project=project).update(classes_revision=F("classes_revision") + 1)
