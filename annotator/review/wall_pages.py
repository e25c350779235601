"""The pages for confirming in bulk: the list of classes, and one class's wall."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.http import urlencode
from django.views.decorators.http import require_POST, require_safe

from annotator.core.errors import Refusal
from annotator.images.models import ID_LIMIT
from annotator.projects.access import Access, project_page, render_page
from annotator.projects.classes import current_class_ids
from annotator.projects.models import Role, Tally
from annotator.questions.budget import is_spent
from annotator.questions.models import Claim, Reason
from annotator.review.walls import WALL_SIZE, Walls, answer_wall, own_walls, undo_wall

ODD_ONES_SHOWN = 24


class IdsField(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: list[str] | None) -> list[int]:
        if len(value or []) > WALL_SIZE:
            raise forms.ValidationError("Too many images.")
        one = forms.IntegerField(min_value=0, max_value=ID_LIMIT)
        return [one.clean(each) for each in value or []]


class WallForm(forms.Form):
    shown = IdsField()
    odd = IdsField(required=False)
    seconds = forms.FloatField(min_value=0)


@project_page(Role.REVIEWER)
@require_safe
def classes(request: HttpRequest, access: Access) -> HttpResponse:
    walls = Walls(access.project)
    odd_ones = walls.unnamed_odd_ones()
    return render_page(
        request,
        access,
        "review/walls.html",
        progress=walls.progress,
        left=sum(each.left for each in walls.progress),
        first=walls.next_after(None),
        odd_count=len(odd_ones),
        odd_ones=access.project.images.filter(pk__in=odd_ones[:ODD_ONES_SHOWN]),
        undoable=own_walls(access).filter(retracted_at=None).first(),
    )


@project_page(Role.REVIEWER)
def wall(request: HttpRequest, access: Access, class_id: int) -> HttpResponse:
    project = access.project
    get_object_or_404(project.classes, pk=class_id)
    if request.method == "POST":
        return _answer(request, access, class_id)
    if (today := current_class_ids(project).get(class_id)) is None:
        return redirect("review:walls", project.slug)
    image_class, walls = project.classes.get(pk=today), Walls(project)
    spent = Tally.objects.get(project=project).money_spent
    tapped = request.GET.getlist("odd")
    return render_page(
        request,
        access,
        "review/wall.html",
        image_class=image_class,
        paused=is_spent(project, spent),
        tiles=[(image, str(image.pk) in tapped) for image in walls.least_sure(image_class)],
        examples=walls.examples(image_class),
        progress=next((each for each in walls.progress if each.image_class == image_class), None),
        following=walls.next_after(today),
        undoable=own_walls(access).filter(retracted_at=None).first(),
    )


def _answer(request: HttpRequest, access: Access, class_id: int) -> HttpResponse:
    form, slug = WallForm(request.POST), access.project.slug
    try:
        if not form.is_valid():
            raise Refusal("That request was not understood, and nothing was saved.")
        answer_wall(access, class_id, **form.cleaned_data)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("review:walls", slug)
    walls = Walls(access.project)
    if any(each.left and each.image_class.pk == class_id for each in walls.progress):
        return redirect("review:wall", slug, class_id)
    following = walls.next_after(class_id)
    return (
        redirect("review:wall", slug, following.pk) if following else redirect("review:walls", slug)
    )


@project_page(Role.REVIEWER)
@require_POST
def undo(request: HttpRequest, access: Access, id: int) -> HttpResponse:
    """Back to that class's wall, with the same images tapped."""
    answer = get_object_or_404(access.project.answers, pk=id, reason=Reason.BULK)
    undo_wall(answer)
    if not (said := list(answer.statements.all())):
        return redirect("review:walls", access.project.slug)
    url = reverse("review:wall", args=[access.project.slug, said[0].class_ids[0]])
    odd = [each.image_id for each in said if each.claim == Claim.NONE_OF]
    return redirect(f"{url}?{urlencode({'odd': odd}, doseq=True)}" if odd else url)
