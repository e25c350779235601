"""Imports a file of answers, ground truth or pairs to ask: all of it, or none."""

import hashlib
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from annotator.exchange.importing import novelty, saving
from annotator.exchange.importing.reports import contradictions, report_on
from annotator.exchange.parsing.answers import Catalogue, parse_answers
from annotator.exchange.parsing.options import Options, Use
from annotator.images.bulk import all_paths
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.questions.former_names import class_spellings
from annotator.questions.models import AnswerImport, Lane
from annotator.tables import PathMatcher, TableError

STEPS = {
    Use.ANSWERS: (novelty.new_answers, saving.answers),
    Use.TRUTH: (novelty.new_truths, saving.truths),
    Use.QUESTIONS: (novelty.new_questions, saving.questions),
}


def import_answers(
    project: Project,
    file_name: str,
    content: bytes,
    options: Options,
    *,
    preview: bool = False,
    user: User | None = None,
) -> dict[str, Any]:
    """Returns the report. Raises `TableError`, having changed nothing, if any row is wrong."""
    parsed = parse_answers(content, _catalogue(project), options)
    find_new, prepare = STEPS[options.use]
    sha256 = hashlib.sha256(content).hexdigest()
    file = AnswerImport(project=project, name=file_name[:500], sha256=sha256, created_by=user)
    while True:
        # Before the lock, which every answer waits for. Those given meanwhile count as later ones.
        earlier_imports, fresh = _imports_so_far(project), find_new(project, parsed.entries)
        clashes = contradictions(project, fresh)
        if preview or not fresh:
            break
        with prepare(project, fresh) as save, transaction.atomic():
            lock_tally(project)
            if _imports_so_far(project) == earlier_imports:  # Or it may have been the same file.
                save(file)
                break
    return report_on(project, parsed, fresh, clashes, options, saved=not preview)


def _imports_so_far(project: Project) -> tuple[int, int]:
    return project.answer_imports.count(), project.questions.filter(lane=Lane.REQUESTED).count()


def _catalogue(project: Project) -> Catalogue:
    hashes = dict(project.images.values_list("sha256", "id").iterator())
    if not hashes:
        raise TableError("The project has no images yet. Import them first.")
    classes = list(project.classes.current().values_list("name", flat=True))
    open_list = project.allow_new_classes or not classes
    former = {old: new for old, new in class_spellings(project).items() if old != new}
    return Catalogue(PathMatcher(all_paths(project)), hashes, classes, open_list, former)
