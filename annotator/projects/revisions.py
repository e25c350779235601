"""The evidence revision: a counter that rises with every change a model could learn from."""

from django.db.models import F, QuerySet
from django.dispatch import Signal

from annotator.core.prepared import Change, prepared, prepared_update
from annotator.projects.models import Project, Tally

# Sent with `project` and `new_images`, inside the transaction that made the change.
evidence_changed = Signal()


def lock_tally(project: Project) -> Tally:
    """Serialise a project's writers. Call it first in a transaction, so none can deadlock."""
    for tally in _locked_tallies(project.pk):
        return tally
    raise Tally.DoesNotExist("The project has been erased.")


@prepared
def _locked_tallies(project: int) -> QuerySet[Tally]:
    return Tally.objects.select_for_update().filter(project=project)


def raise_revision(
    project: Project,
    *,
    image_count: int = 0,
    answer_count: int = 0,
    seconds_spent: float = 0,
    money_spent: float = 0,
    classes_revision: int = 0,
) -> None:
    """Note a change to images, answers, decisions or settings, and add to the tally's totals."""
    _add(project.pk, image_count, answer_count, seconds_spent, money_spent, classes_revision)
    evidence_changed.send(Project, project=project, new_images=image_count > 0)


@prepared_update
def _add(
    project: int, images: int, answers: int, seconds: float, money: float, classes: int
) -> Change:
    return Tally.objects.filter(project=project), {
        "evidence_revision": F("evidence_revision") + 1,
        "image_count": F("image_count") + images,
        "answer_count": F("answer_count") + answers,
        "seconds_spent": F("seconds_spent") + seconds,
        "money_spent": F("money_spent") + money,
        "classes_revision": F("classes_revision") + classes,
    }


def raise_classes_revision(project: Project) -> None:
    """Tell annotation screens to fetch the class list again, without asking for a round."""
    Tally.objects.filter(project=project).update(classes_revision=F("classes_revision") + 1)
