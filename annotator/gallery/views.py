"""The gallery, the page of one image, and the unnamed groups."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST, require_safe

from annotator.core.errors import Refusal
from annotator.gallery.actions import ACTIONS, act_on_images, everything_matching
from annotator.gallery.filters import GalleryFilter, hidden_id
from annotator.gallery.groups import unnamed_groups
from annotator.gallery.history import chain_to_name, history_of, statements_about
from annotator.gallery.labelling import excluded_ids, load_labelling, readable_version
from annotator.gallery.maps import current_map
from annotator.gallery.search import NO_WORKER, earlier_ranking, search, worker_is_online
from annotator.gallery.selection import Selection
from annotator.gallery.tiles import tiles_at, tiles_for
from annotator.images.models import screen_url
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.classes import class_names
from annotator.projects.models import Project, Role

GROUPS_SHOWN = 20
# Enough for a worker that has its text tower loaded, so that most searches show no spinner.
SEARCH_SECONDS = 1


@project_page(Role.REVIEWER)
@require_safe
def gallery_page(request: HttpRequest, access: Access) -> HttpResponse:
    project, version = access.project, readable_version(access.project)
    chosen = GalleryFilter(project, request.GET)
    context: dict[str, Any] = {"filter": chosen, "version": version, "names": chosen.names}
    searching = chosen.is_valid() and chosen.cleaned_data["text"]
    if searching:
        context |= _search_context(project, chosen.cleaned_data)
    ranking = context.get("ranking")
    if chosen.is_valid() and (ranking or not searching):
        labelling = load_labelling(project, version)
        page = Selection(project, labelling, chosen.cleaned_data, ranking).page()
        context["ranking_id"] = ranking.job_id if ranking else None
        context |= {"page": page, "tiles": tiles_for(page.images, labelling, chosen.names)}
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
    project, version = access.project, readable_version(access.project)
    image = get_object_or_404(project.images.select_related("origin"), pk=image_id)
    labelling, names = load_labelling(project, version), class_names(project)
    (tile,) = tiles_for([image], labelling, names)
    drawn, map_job = current_map(project)
    neighbours = tiles_at(project, drawn.neighbours_of(image.pk) if drawn else [], labelling, names)
    chain = chain_to_name(image, labelling, version) if tile.label.state == "inferred" else []
    context = {
        "tile": tile,
        "url": screen_url(image.pk),
        "names": dict(project.classes.current().values_list("id", "name")),
        "true_class": names.get(image.true_class_id or 0),
        "history": history_of(image, version),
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
    labelling = load_labelling(project, readable_version(project))
    groups, total = unnamed_groups(labelling, excluded_ids(project), GROUPS_SHOWN)
    shown = [(group.size, tiles_at(project, group.image_ids, labelling, {})) for group in groups]
    names = dict(project.classes.current().values_list("id", "name"))
    return render_page(
        request, access, "gallery/groups.html", groups=shown, total=total, names=names
    )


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
    try:
        if not form.is_valid():
            raise Refusal("That request was not understood, and nothing was changed.")
        asked = form.cleaned_data
        ids = asked["images"]
        if asked["everything"]:
            ids = everything_matching(access.project, asked["query"], asked["version"])
        messages.success(request, act_on_images(access, asked["action"], ids, asked["name"]))
    except Refusal as refusal:
        messages.error(request, str(refusal))
    back = request.POST.get("next", "")
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, allowed_hosts=None):
        return redirect(back)
    return redirect("gallery:images", access.project.slug)
