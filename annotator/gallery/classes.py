"""The list of classes with their counts, and the page that changes one."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_http_methods

from annotator.core.errors import Refusal
from annotator.images.models import thumbnail_url
from annotator.knowledge.labels import PREDICTED, load_labelling
from annotator.knowledge.statements import excluded_ids
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.classes import clean_name, current_names, describe_classes, ensure_classes
from annotator.projects.models import ImageClass, Project, Role
from annotator.questions.decisions import merge_classes, remove_class, rename_class


@dataclass(frozen=True)
class ClassRow:
    image_class: ImageClass
    predicted: int
    inferred: int
    answered: int

    @property
    def total(self) -> int:
        return self.predicted + self.inferred + self.answered

    @property
    def example_url(self) -> str:
        example = self.image_class.example_image_id
        return "" if example is None else thumbnail_url(example)


def class_rows(project: Project) -> list[ClassRow]:
    """Today's classes by name, with their images counted by how each got its label."""
    classes = list(project.classes.current())
    labelling = load_labelling(project)
    ids = np.array([each.pk for each in classes], np.int64)
    counted = np.isin(labelling.class_ids, ids)
    counted &= ~np.isin(labelling.image_ids, excluded_ids(project))
    counts = np.zeros((len(ids), 3), int)
    rows = np.searchsorted(ids, labelling.class_ids[counted])
    np.add.at(counts, (rows, labelling.source[counted] - PREDICTED), 1)
    found = [ClassRow(each, *row) for each, row in zip(classes, counts.tolist(), strict=True)]
    return sorted(found, key=lambda row: row.image_class.name.casefold())


def add_classes(project: Project, lines: str) -> int:
    """Add one class for each line, and return how many were new."""
    names = [line for line in lines.splitlines() if line.strip()]
    if not names:
        raise Refusal("Type the name of at least one class.")
    before = set(project.classes.current().values_list("id", flat=True))
    return len({each.pk for each in ensure_classes(project, names).values()} - before)


def _case_twins(project: Project, lines: str) -> str:
    """Allowed, as a project of letters needs both "a" and "A", but more often a slip."""
    spellings = defaultdict(list)
    for name in current_names(project).values():
        spellings[name.casefold()].append(f"“{name}”")
    typed = (clean_name(line).casefold() for line in lines.splitlines() if line.strip())
    return next((" and ".join(spellings[each]) for each in typed if len(spellings[each]) > 1), "")


@project_page(Role.REVIEWER)
@require_http_methods(["GET", "HEAD", "POST"])
def classes_page(request: HttpRequest, access: Access) -> HttpResponse:
    project, error = access.project, ""
    if request.method == "POST":
        try:
            added = add_classes(project, request.POST.get("names", ""))
        except Refusal as refusal:
            error = str(refusal)
        else:
            done = f"Added {added} class{pluralize(added, 'es')}."
            messages.success(request, done if added else "The project has those classes already.")
            if added and (twins := _case_twins(project, request.POST["names"])):
                merge = "differ only in letter case. If they are one class, merge them."
                messages.warning(request, f"{twins} {merge}")
            return redirect(request.path)
    retired = project.classes.filter(retired=True).select_related("merged_into").order_by("name")
    context = {"rows": class_rows(project), "retired": retired, "error": error}
    return render_page(request, access, "gallery/classes.html", 400 if error else 200, **context)


@project_page(Role.REVIEWER)
@require_http_methods(["GET", "HEAD", "POST"])
def class_page(request: HttpRequest, access: Access, class_id: int) -> HttpResponse:
    classes, error = access.project.classes.current(), ""
    image_class = get_object_or_404(classes, pk=class_id)
    if request.method == "POST":
        try:
            messages.success(request, _change(access, image_class, request.POST))
        except Refusal as refusal:
            error = str(refusal)
        else:
            return redirect("gallery:classes", access.project.slug)
    others = sorted(classes.exclude(pk=class_id), key=lambda each: each.name.casefold())
    context = {"image_class": image_class, "others": others, "error": error}
    return render_page(request, access, "gallery/class.html", 400 if error else 200, **context)


def _change(access: Access, image_class: ImageClass, posted: QueryDict) -> str:
    action, name = posted.get("action"), image_class.name
    # The class may have changed since the page was drawn, and an untouched box must not undo that.
    typed = posted.get("name" if action == "rename" else "description")
    if "was" in posted and typed == posted["was"]:
        return "Nothing was edited, so nothing changed."
    if action == "rename":
        rename_class(access, image_class, posted.get("name", ""))
        image_class.refresh_from_db()
        return f"Renamed “{name}” to “{image_class.name}”."
    if action == "describe":
        description = posted.get("description", "")
        describe_classes(access.project, {name: description})
        return f"{'Saved' if description.strip() else 'Removed'} the description of “{name}”."
    if action == "merge":
        classes = {str(each.pk): each for each in access.project.classes.current()}
        if not (kept := classes.get(posted.get("into", ""))):
            raise Refusal("Choose the class to merge into.")
        merge_classes(access, image_class, kept)
        return f"Merged “{name}” into “{kept.name}”, with all its answers."
    if action == "remove":
        remove_class(access, image_class)
        return f"Removed “{name}”. Its answers are kept."
    raise Refusal("That request was not understood, and nothing was changed.")
