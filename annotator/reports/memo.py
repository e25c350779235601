"""Remembering what was read from a project for as long as its answers stay the same."""

from collections.abc import Callable
from threading import Lock
from typing import TypeVar

from annotator.projects.models import Project, Tally

PROJECTS_KEPT = 8

Loaded = TypeVar("Loaded")


def until_evidence_changes(
    load: Callable[[Project, Loaded | None], Loaded],
) -> Callable[[Project], Loaded]:
    """Keep what `load(project, last)` gives until the project's evidence revision rises.

    `last` is what it gave before, for it to build on. Each process keeps its own.
    """
    kept: dict[object, tuple[int, Loaded]] = {}
    lock = Lock()

    def remembered(project: Project) -> Loaded:
        # A restored backup can reuse an id for another project, but not its time of creation.
        key = (project.pk, project.created_at)
        revision = Tally.objects.values_list("evidence_revision", flat=True).get(project=project)
        with lock:
            entry = kept.get(key)
        if entry is None or entry[0] != revision:
            entry = (revision, load(project, entry[1] if entry else None))
        with lock:
            kept.pop(key, None)
            kept[key] = entry
            if len(kept) > PROJECTS_KEPT:
                del kept[next(iter(kept))]
        return entry[1]

    return remembered
