"""Names that reviewers have done away with, which a file or an answer on its way may still use."""

from annotator.core.errors import Refusal
from annotator.projects.classes import class_names, clean_name
from annotator.projects.models import ImageClass, Project
from annotator.questions.models import DecisionKind

CLASS_DECISIONS = (DecisionKind.RENAME_CLASS, DecisionKind.MERGE_CLASSES, DecisionKind.REMOVE_CLASS)


def class_spellings(project: Project) -> dict[str, str | None]:
    """Today's name for each name that a class has or had, or None if its class was removed."""
    today, last = class_names(project), dict(project.classes.values_list("id", "name"))
    decisions = project.decisions.filter(kind__in=CLASS_DECISIONS).order_by("id")
    former = {}
    for details in decisions.values_list("details", flat=True):
        class_id = details.get("absorbed") or details["id"]
        former[details.get("old") or last[class_id]] = today.get(class_id)
    return former | {name: name for name in today.values()}


def class_once_called(project: Project, name: str) -> ImageClass | None:
    """Today's class for a name that was changed or merged away. Refuses a removed one."""
    name = clean_name(name)
    if today := class_spellings(project).get(name, name):
        return project.classes.current().filter(name=today).first()
    raise Refusal(f"The class '{name}' was removed. A reviewer can add it again.")
