"""The certificate's page and route, and the owner's two choices: keep going, or check now."""

from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.core.api import validated
from annotator.core.errors import Refusal
from annotator.jobs.queueing import enqueue
from annotator.knowledge.models import GoalProgress
from annotator.projects.access import Access, ProjectAPIView, project_page, render_page
from annotator.projects.models import Project, Role
from annotator.projects.revisions import lock_tally
from annotator.questions.models import Stage
from annotator.reports.goal import Goal
from annotator.rounds.job_kinds import QUICK_ROUND

KEEP_GOING, CHECK = "keep_going", "check"


def _figure(kind: type[serializers.Field], text: str) -> Any:
    return kind(allow_null=True, help_text=text)


class CertificateSerializer(serializers.Serializer):
    state = serializers.ChoiceField(
        [Stage.LABELLING.value, Stage.CHECKING.value, Stage.CERTIFIED.value]
    )
    goal = _figure(serializers.FloatField, "The project's `label_goal`.")
    accuracy_low = _figure(
        serializers.FloatField,
        "At least this share of the certified labels is right. Null before the first certificate "
        "and during a check.",
    )
    confidence = serializers.FloatField(help_text="That `accuracy_low` holds.")
    label_count = _figure(serializers.IntegerField, "The labels that it covers.")
    sample = _figure(serializers.IntegerField, "The labels that were drawn and checked.")
    errors = _figure(serializers.IntegerField, "Those of them that were wrong or unconfirmed.")
    corrected = _figure(serializers.IntegerField, "The errors that have been put right.")
    decoys = _figure(serializers.IntegerField, "Known different pairs that were mixed in.")
    decoys_missed = _figure(serializers.IntegerField, "Those of them that were called the same.")
    checker_count = _figure(serializers.IntegerField, "The people who checked.")
    attempt = _figure(serializers.IntegerField, "From 1. A top-up keeps its number.")
    certified_at = serializers.DateTimeField(allow_null=True)
    out_of_date = serializers.BooleanField(help_text="The last certificate no longer holds.")
    out_of_date_reason = serializers.CharField(allow_null=True)
    keep_going = serializers.BooleanField()
    stalled = serializers.BooleanField(help_text="A check failed, and nothing is left to ask.")
    estimated_accuracy = _figure(serializers.FloatField, "The model's estimate. It is no proof.")
    answers_left = _figure(serializers.IntegerField, "Until the certificate, its check included.")
    seconds_left = serializers.FloatField(allow_null=True)
    cost_left = serializers.FloatField(allow_null=True)
    sentence = serializers.CharField(allow_null=True)


class CertificateActionSerializer(serializers.Serializer):
    action = serializers.ChoiceField([KEEP_GOING, CHECK])


class CertificateView(ProjectAPIView):
    read_role = Role.REVIEWER
    serializer_class = CertificateSerializer

    def get(self, request: Request, slug: str) -> Response:
        """How near the labels are to the project's goal, and the proof once there is one."""
        return Response(CertificateSerializer(Goal(self.access.project).row()).data)

    @extend_schema(request=CertificateActionSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """`keep_going` asks on past a certificate. `check` starts a check or a top-up now."""
        act(self.access.project, validated(CertificateActionSerializer, request.data)["action"])
        return self.get(request, slug)


@transaction.atomic
def act(project: Project, action: str) -> None:
    lock_tally(project)
    goal = Goal(project)
    if not project.has_goal:
        raise Refusal("This project has no goal for its labels. Set one in the settings first.")
    if goal.check:
        raise Refusal("The labels are being checked already.")
    if action == KEEP_GOING and not goal.certificate:
        raise Refusal("There is no certificate yet, so the questions go on anyway.")
    # With a certificate that still holds, a wish for a check only ends the keeping going.
    wishes = {"keep_going": action == KEEP_GOING, "check_wanted": action == CHECK}
    GoalProgress.objects.update_or_create(project=project, defaults=wishes)
    enqueue(QUICK_ROUND, project)


@project_page(Role.REVIEWER)
@require_safe
def page(request: HttpRequest, access: Access) -> HttpResponse:
    return render_page(request, access, "reports/certificate.html", goal=Goal(access.project))


@project_page(Role.OWNER)
@require_POST
def choose(request: HttpRequest, access: Access, action: str) -> HttpResponse:
    try:
        act(access.project, action)
    except Refusal as refusal:
        messages.error(request, str(refusal))
    return redirect("reports:dashboard", access.project.slug)
