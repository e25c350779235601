from datetime import datetime
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.timesince import timesince

from annotator.projects.models import Project
from annotator.reports import wording
from annotator.reports.breakdown import Cell
from annotator.rounds.models import ModelVersion
from training.evaluation.intervals import Estimate
from training.imaging.limits import describe_bytes

register = template.Library()

register.filter(describe_bytes)
register.filter(wording.at_least)
register.filter(wording.counted)
register.filter(wording.duration)
register.filter(wording.money)
register.filter(wording.price)
register.filter(wording.span)
register.filter(wording.with_range)


@register.filter
def percent(share: float | str | None) -> str:
    """A template reads a missing figure as the empty string."""
    return wording.percent(None if isinstance(share, str) else share)


@register.filter
def roughly(seconds: float) -> str:
    """For an estimate, which should not change on every fetch of a live page."""
    if seconds < 90:
        return "under a minute" if seconds < 60 else "about a minute"
    return f"about {wording.duration(seconds)}"


@register.filter
def ago(moment: datetime) -> str:
    """No finer than minutes, so that a live page does not change on every fetch."""
    recent = (timezone.now() - moment).total_seconds() < 60
    return "just now" if recent else f"{timesince(moment, depth=1)} ago"


@register.simple_tag
def cell_url(project: Project, version: ModelVersion, cell: Cell) -> str:
    """The gallery, showing the audit images in one cell of a version's confusion matrix."""
    query = {
        "truth": cell.actual.id,
        "predicted": cell.predicted.id or "none",
        "version": version.pk,
    }
    return f"{reverse('gallery:images', args=[project.slug])}?{urlencode(query)}"


@register.simple_tag
def interval_bar(estimate: Estimate | str | None) -> str:
    """A share in figures, and as a dot on a bar that spans its 95% interval."""
    if not isinstance(estimate, Estimate):
        return "–"
    low, value, high = (f"{share:.1%}" for share in (estimate.low, estimate.value, estimate.high))
    return format_html(
        '<span class="interval"><b>{}</b><svg aria-hidden="true"><line x2="100%"/>'
        '<line x1="{}" x2="{}"/><circle cx="{}" r="4"/></svg><small>{}</small></span>',
        *(wording.percent(estimate.value), low, high, value, wording.span(estimate)),
    )
