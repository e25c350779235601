"""Names that reviewers have done away with, which an answer on its way may still use."""

from annotator.core.errors import Refusal
from annotator.projects.classes import clean_name, current_class_ids
from annotator.projects.models import ImageClass, Project
from annotator.questions.models import DecisionKind

CLASS_DECISIONS = (DecisionKind.RENAME_CLASS, DecisionKind.MERGE_CLASSES, DecisionKind.REMOVE_CLASS)


def class_once_called(project: Project, name: str) -> ImageClass | None:
    """Today's class for a name that was changed or merged away. Refuses a removed one."""
    name = clean_name(name)
    retired = set(project.classes.filter(name=name, retired=True).values_list("id", flat=True))
    decisions = project.decisions.filter(kind__in=CLASS_DECISIONS).order_by("-id")
    for details in decisions.values_list("details", flat=True):
        class_id = details.get("absorbed") or details["id"]
        lost_this_name = details["old"] == name if "old" in details else class_id in retired
        if lost_this_name:
            if today := current_class_ids(project).get(class_id):
                return project.classes.get(pk=today)
            raise Refusal(f"The class '{name}' was removed. A reviewer can add it again.")
    return None
