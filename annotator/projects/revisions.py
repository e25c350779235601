"""The evidence revision: a counter that rises with every change a model could learn from."""

from django.db.models import F
from django.dispatch import Signal

from annotator.core import sql
from annotator.projects.models import Project, Tally

# Sent with `project` and `new_images`, inside the transaction that made the change.
evidence_changed = Signal()


def lock_tally(project: Project) -> Tally:
    """Serialise a project's writers. Call it first in a transaction, so none can deadlock."""
    for tally in sql.select(Tally, "project_id = %s", project.pk, lock=True):
        return tally
    raise Tally.DoesNotExist("The project has been erased.")


def raise_revision(
    project: Project,
    *,
    image_count: int = 0,
    answer_count: int = 0,
    seconds_spent: float = 0,
    money_spent: float = 0,
    classes_revision: int = 0,
    same_images: bool = False,
) -> None:
    """Note a change to images, answers, decisions or settings, and add to the tally's totals.

    `same_images` spares the next round from reading the images' rows again.
    """
    sql.run(
        """UPDATE projects_tally SET evidence_revision = evidence_revision + 1,
        image_count = image_count + %s, answer_count = answer_count + %s,
        seconds_spent = seconds_spent + %s, money_spent = money_spent + %s,
        classes_revision = classes_revision + %s, images_revision = images_revision + %s
        WHERE project_id = %s""",
        *(image_count, answer_count, seconds_spent, money_spent, classes_revision),
        *(int(not same_images), project.pk),
    )
    evidence_changed.send(Project, project=project, new_images=image_count > 0)


def raise_classes_revision(project: Project) -> None:
    """Tell annotation screens to fetch the class list again, without asking for a round."""
    Tally.objects.filter(project=project).update(classes_revision=F("classes_revision") + 1)
