"""Label Studio's exports. JSON_MIN and CSV are tables already; full JSON is flattened to one."""

import json
from typing import Any

from annotator.tables.table import TableError

# Marks the columns that came in with a task. They are never a person's answer.
TASK_DATA = "data."
PAIRWISE = (
    "this comes from Label Studio's Pairwise tag, which records a preference for left or right, "
    "not whether two images are of the same class. Ask with a Choices tag instead."
)


def is_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict)


def flatten(tasks: list[tuple[str, dict[str, Any]]]) -> list[tuple[str, dict[str, Any]]]:
    """One record for each annotation, and one with no answer for a task that has none.

    Skips, drafts and predictions are not people's answers, so they are left out.
    """
    records = []
    for place, task in tasks:
        place = f"Task {task['id']}" if "id" in task else place
        try:
            data = {TASK_DATA + key: value for key, value in task["data"].items()}
            annotations = task.get("annotations") or task.get("completions") or []
            answers = [_answer(place, one) for one in annotations if not one.get("was_cancelled")]
        except (AttributeError, KeyError, TypeError) as error:
            raise TableError(f"{place}: this is not laid out as a Label Studio task.") from error
        records += [(place, data | answer) for answer in answers or [{}]]
    return records


def _answer(place: str, annotation: dict[str, Any]) -> dict[str, Any]:
    person = annotation.get("completed_by")
    answer = {
        "annotator": person.get("id", person.get("email")) if isinstance(person, dict) else person,
        "lead_time": annotation.get("lead_time"),
    }
    for result in annotation.get("result") or []:
        if result.get("type") == "pairwise":
            raise TableError(f"{place}: {PAIRWISE}")
        if result.get("type") in ("choices", "taxonomy"):
            answer[str(result["from_name"])] = result["value"]
    return answer


def choices_in(cell: str) -> list[str] | None:
    """The choices in a cell that holds a JSON list or a Label Studio value, else None."""
    if not cell.startswith(("[", "{")):
        return None
    try:
        return _choices(json.loads(cell))
    except TableError:
        raise
    except (ValueError, RecursionError, LookupError, TypeError):
        return None


def _choices(value: Any) -> list[str]:
    if isinstance(value, list):
        return [choice for item in value for choice in _choices(item)]
    if not isinstance(value, dict):
        return [str(value)]
    if "selected" in value:
        raise TableError(PAIRWISE)
    if "taxonomy" in value:
        return [str(branch[-1]) for branch in value["taxonomy"]]
    return _choices(value["choices"])
