"""The tabs across the top of a project's pages."""

from dataclasses import dataclass

from django import template
from django.urls import reverse

from annotator.projects.access import Access
from annotator.projects.models import Role

register = template.Library()

TABS = [
    ("Dashboard", "reports:dashboard", Role.REVIEWER),
    ("Annotate", "questions:annotate", Role.ANNOTATOR),
    ("Gallery", "gallery:images", Role.REVIEWER),
    ("Groups", "gallery:all-groups", Role.REVIEWER),
    ("Classes", "gallery:classes", Role.REVIEWER),
    ("Models", "reports:models", Role.REVIEWER),
    ("Review", "review:review", Role.REVIEWER),
    ("Team", "team:members", Role.OWNER),
    ("Import", "image_imports:import", Role.OWNER),
    ("Export", "exchange:export", Role.OWNER),
    ("Predict", "predictions:predict", Role.REVIEWER),
    ("Settings", "projects:settings", Role.OWNER),
]
ANNOTATOR_TABS = [("My progress", "team:progress", Role.ANNOTATOR)]


@dataclass(frozen=True)
class Tab:
    label: str
    url: str
    current: bool


@register.simple_tag(takes_context=True)
def project_tabs(context: template.RequestContext) -> list[Tab]:
    """The current tab is the one whose address is the longest prefix of the page's."""
    access: Access = context["access"]
    hidden = "Classes" if access.project.of_individuals else "Groups"
    urls = {
        label: reverse(route, args=[access.project.slug])
        for label, route, needed in (TABS if access.can_review else TABS + ANNOTATOR_TABS)
        if access.has(needed) and label != hidden
    }
    above = [url for url in urls.values() if context.request.path.startswith(url)]
    return [Tab(label, url, url == max(above, key=len, default="")) for label, url in urls.items()]
