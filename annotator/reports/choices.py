"""What an owner can change from the dashboard."""

from django import forms
from django.db import transaction

from annotator.core.errors import Refusal
from annotator.projects.models import Measure, Project, QuestionKind
from annotator.projects.revisions import lock_tally
from annotator.reports.audit import Audit

MAX_AUDIT_SIZE = 100_000


class OrderForm(forms.Form):
    count = forms.IntegerField(min_value=1, max_value=MAX_AUDIT_SIZE)


class MeasureForm(forms.Form):
    measure = forms.ChoiceField(choices=Measure.choices)


@transaction.atomic
def order_audit_labels(project: Project, audit: Audit, count: int) -> int:
    """Lengthen the audit by `count` images that have no label yet. Returns how many there were."""
    if QuestionKind.LABEL not in project.question_kinds:
        raise Refusal("Audit labels are label questions. Switch those on in the settings first.")
    lock_tally(project)
    project.refresh_from_db(fields=["audit_size"])
    places = audit.open_places
    added = places[(places >= project.audit_size) & (places < MAX_AUDIT_SIZE)][:count]
    if not len(added):
        raise Refusal("Every audit image is labelled or on order. Import more images to get more.")
    project.audit_size = int(added[-1]) + 1
    project.save(update_fields=["audit_size"])
    return len(added)


def choose_lead_measure(project: Project, measure: str) -> None:
    project.lead_measure = measure
    project.save(update_fields=["lead_measure"])
