"""What the dashboard and the API say of a project's groups."""

from typing import Any

from annotator.knowledge.grouping import KnownGroups, load_groups
from annotator.projects.models import Project
from training.grouping.sample import LEAST_ANSWERS


def group_figures(known: KnownGroups | None) -> dict[str, Any]:
    measures = known.stored.measures if known else {}
    return {
        "groups": len(known.numbers) if known else 0,
        "images": int(known.sizes.sum()) if known else 0,
        "answered": int(known.answered[known.numbers].sum()) if known else 0,
        "alone": int((known.sizes == 1).sum()) if known else 0,
        "sample_size": measures.get("sample_size", 0),
        "least_sample": LEAST_ANSWERS,
        "disputed": measures.get("disputed", 0),
        "weak_features": measures.get("weak"),
        **(measures.get("estimates") or dict.fromkeys(("individuals", "precision", "recall"))),
    }


def groups_context(project: Project) -> dict[str, Any]:
    """For the dashboard. Among classes, the groups matter only while they are being measured."""
    figures = group_figures(load_groups(project))
    shown = project.of_individuals or figures["sample_size"]
    return {"groups": figures} if shown else {}
