"""The gallery, the page of one image, the unnamed groups, and acting on chosen images."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from annotator.core.errors import Refusal
from annotator.gallery.maps import current_map
from annotator.gallery.search import NO_WORKER, earlier_ranking, search, worker_is_online
from annotator.gallery.selection import GalleryFilter, Selection, hidden_id
from annotator.gallery.tiles import (
    history_of,
    statements_about,
    tiles_at,
    tiles_for,
    unnamed_groups,
    with_groups,
)
from annotator.images.models import screen_url
from annotator.knowledge.grouping import stored_groups
from annotator.knowledge.labels import ModelView, chain_to_name, load_labelling
from annotator.knowledge.statements import excluded_ids
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.classes import class_names, current_names, ensure_classes, find_class
from annotator.projects.models import ImageClass, Project, Role
from annotator.questions.decisions import label_images, set_images_excluded

GROUPS_SHOWN = 20
# Enough for a worker that has its text tower loaded, so that most searches show no spinner.
SEARCH_SECONDS = 1
ACTIONS = ("label", "name", "exclude", "restore")
# One transaction writes them all, and annotators' answers wait for it.
MOST_AT_ONCE = 5000


@project_page(Role.REVIEWER)
@require_safe
def gallery_page(request: HttpRequest, access: Access) -> HttpResponse:
    project, model = access.project, ModelView.of(access.project)
    chosen = GalleryFilter(project, request.GET)
    context: dict[str, Any] = {"filter": chosen, "model": model, "names": chosen.names}
    searching = chosen.is_valid() and chosen.cleaned_data["text"]
    if searching:
        context |= _search_context(project, chosen.cleaned_data)
    ranking = context.get("ranking")
    if chosen.is_valid() and (ranking or not searching):
        selection = Selection(project, model, chosen.cleaned_data, ranking)
        page = selection.page()
        labelling = selection.labels_of(page.images)
        context["ranking_id"] = ranking.job_id if ranking else None
        tiles = with_groups(project, tiles_for(page.images, labelling, chosen.names))
        context |= {"page": page, "tiles": tiles}
    status = 200 if chosen.is_valid() else 400
    return render_page(request, access, "gallery/images.html", status, **context)


def _search_context(project: Project, chosen: dict[str, Any]) -> dict[str, Any]:
    """A `ranking`, or else what `gallery/searching.html` needs to say why there is none."""
    if ranking := earlier_ranking(project, chosen["text"], chosen["ranking"]):
        return {"ranking": ranking}
    try:
        found = search(project, chosen["text"], retry_up_to=chosen["retry"] or 0)
    except Refusal as refusal:
        return {"cannot_search": str(refusal)}
    if not found.ranking:
        found = found.after_waiting(SEARCH_SECONDS)
    stalled = not found.ranking and not worker_is_online()
    return {"ranking": found.ranking, "search": found, "stalled": NO_WORKER if stalled else ""}


@project_page(Role.REVIEWER)
@require_safe
def image_page(request: HttpRequest, access: Access, image_id: int) -> HttpResponse:
    project, model = access.project, ModelView.of(access.project)
    image = get_object_or_404(project.images.select_related("origin"), pk=image_id)
    labelling, names = load_labelling(project, model), class_names(project)
    drawn, map_job = current_map(project)
    neighbours = tiles_at(project, drawn.neighbours_of(image.pk) if drawn else [], labelling, names)
    tile, *neighbours = with_groups(project, tiles_for([image], labelling, names) + neighbours)
    chain = chain_to_name(project, image.pk, labelling, model)
    context = {
        "tile": tile,
        "url": screen_url(image.pk),
        "other_paths": sorted(image.paths.exclude(path=image.path).values_list("path", flat=True)),
        "names": current_names(project),
        "true_class": names.get(image.true_class_id or 0),
        "history": history_of(image, model),
        "model": model,
        "guess": names.get(model.guess(image.pk) or 0),
        "said_count": statements_about(image).count(),
        "chain": tiles_at(project, chain, labelling, names),
        "neighbours": neighbours,
        "agreeing": sum(each.label.class_id == tile.label.class_id for each in neighbours),
        "map_job": map_job,
    }
    return render_page(request, access, "gallery/image.html", 200, image=image, **context)


@project_page(Role.REVIEWER)
@require_safe
def groups_page(request: HttpRequest, access: Access) -> HttpResponse:
    project = access.project
    if stored_groups(project):
        return redirect("gallery:all-groups", project.slug)
    labelling = load_labelling(project)
    groups, total = unnamed_groups(labelling, excluded_ids(project), GROUPS_SHOWN)
    shown = [(group.size, tiles_at(project, group.image_ids, labelling, {})) for group in groups]
    names = current_names(project)
    return render_page(
        request, access, "gallery/groups.html", groups=shown, total=total, names=names
    )


class UnconfirmedClass(Exception):
    """A label names no class, and may be a slip."""


class ActionForm(forms.Form):
    action = forms.ChoiceField(choices=[(each, each) for each in ACTIONS])
    name = forms.CharField(required=False)
    # Either the images ticked, or everything that a gallery page's filter matched.
    images = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    everything = forms.BooleanField(required=False)
    query = forms.CharField(required=False)
    version = hidden_id()

    def clean_images(self) -> list[int]:
        return [hidden_id().clean(each) or 0 for each in self.cleaned_data["images"] or []]


@project_page(Role.REVIEWER)
@require_POST
def act(request: HttpRequest, access: Access) -> HttpResponse:
    form = ActionForm(request.POST)
    back = request.POST.get("next", "")
    if not (back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None)):
        back = reverse("gallery:images", args=[access.project.slug])
    try:
        if not form.is_valid():
            raise Refusal("That request was not understood, and nothing was changed.")
        asked = form.cleaned_data
        ids = asked["images"]
        if asked["everything"]:
            ids = everything_matching(access.project, asked["query"], asked["version"])
        messages.success(request, act_on_images(access, asked["action"], ids, asked["name"]))
    except UnconfirmedClass:
        names = {name.casefold(): name for name in current_names(access.project).values()}
        alike = [names[each] for each in get_close_matches(asked["name"].casefold(), names)]
        return render_page(
            request, access, "gallery/new_class.html", asked=asked, alike=alike, back=back
        )
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect(back)


def everything_matching(project: Project, query: str, version_id: int | None) -> list[int]:
    """Judged by the version that drew the page, so that a newer one adds no unseen images."""
    kept = project.versions.exclude(folder="")
    version = None if version_id is None else kept.filter(pk=version_id).first()
    chosen = GalleryFilter(project, QueryDict(query))
    if (version_id is not None and version is None) or not chosen.is_valid():
        raise Refusal("The labels changed while that page was open. Select the images again.")
    if chosen.cleaned_data["text"]:
        raise Refusal("A search ranks images that do not match too. Tick the ones that you mean.")
    model = replace(ModelView.of(project), serving=version)
    return Selection(project, model, chosen.cleaned_data).image_ids()


@transaction.atomic
def act_on_images(access: Access, action: str, image_ids: Sequence[int], name: str = "") -> str:
    """Do `label`, `name` (a label that may make a class), `exclude` or `restore`, and say so."""
    if len(image_ids) > MOST_AT_ONCE:
        raise Refusal(f"At most {MOST_AT_ONCE:,} images can change at once. Narrow the filter.")
    ours = list(access.project.images.filter(pk__in=image_ids).values_list("id", flat=True))
    if not ours:
        raise Refusal("Select at least one image.")
    images = f"{len(ours):,} image{pluralize(len(ours))}"
    if action in ("label", "name"):
        image_class, is_new = _class_called(access.project, name, may_add=action == "name")
        label_images(access, ours, image_class)
        return f"Labelled {images} as “{image_class.name}”{', a new class' if is_new else ''}."
    set_images_excluded(access, ours, excluded=action == "exclude")
    if action == "exclude":
        return f"Excluded {images} from questions and training. No answer was deleted."
    return f"Brought back {images}."


def _class_called(project: Project, name: str, may_add: bool) -> tuple[ImageClass, bool]:
    if known := find_class(project, name):
        return known, False
    if not may_add and project.allow_new_classes:
        raise UnconfirmedClass
    if not may_add:
        raise Refusal(f"There is no class called “{name}”. Add it on the Classes page first.")
    return ensure_classes(project, [name])[name], True
