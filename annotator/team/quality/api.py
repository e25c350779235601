"""People's standings over HTTP, and leaving out a person's answers."""

from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.users import find_user
from annotator.asking.leases import release_all
from annotator.projects.access import Access, ProjectAPIView
from annotator.questions.decisions import set_person_excluded
from annotator.team.quality.standings import standings
from training.quality import Flag


@transaction.atomic
def set_answers_excluded(access: Access, user: User | None, excluded: bool) -> User:
    """Leave out, or bring back, the answers of a member or of someone who once answered."""
    project = access.project
    if user is None or not (
        project.memberships.filter(user=user).exists()
        or project.answers.filter(author=user).exists()
    ):
        raise Http404("Nobody of that name has a part in this project.")
    set_person_excluded(access, user.pk, excluded)
    if excluded:
        release_all(project, user)
    return user


def _number(source: str) -> serializers.FloatField:
    return serializers.FloatField(source=source, allow_null=True)


class StandingSerializer(serializers.Serializer):
    username = serializers.CharField(source="user.username")
    role = serializers.CharField(help_text="Empty for someone who is no longer a member.")
    excluded = serializers.BooleanField()
    answer_count = serializers.IntegerField(source="work.answer_count")
    seconds = _number("work.seconds_spent")
    cost = _number("work.money_spent")
    checked_count = serializers.IntegerField(source="checked")
    accuracy = _number("accuracy.value")
    accuracy_low = _number("accuracy.low")
    accuracy_high = _number("accuracy.high")
    agreement = serializers.FloatField(allow_null=True)
    same_error_rate = _number("error_rates.same")
    different_error_rate = _number("error_rates.different")
    label_error_rate = _number("error_rates.label")
    flag = serializers.ChoiceField([each.value for each in Flag], allow_null=True)


class StandingsSerializer(serializers.Serializer):
    next = serializers.URLField(allow_null=True)
    results = StandingSerializer(many=True)


class QualityView(ProjectAPIView):
    serializer_class = StandingsSerializer

    def get(self, request: Request, slug: str) -> Response:
        """Each person's work, accuracy and flag."""
        everyone = {"next": None, "results": standings(self.access.project)}
        return Response(StandingsSerializer(everyone).data)


@extend_schema(request=None, responses={204: None})
class ExclusionView(ProjectAPIView):
    def put(self, request: Request, slug: str, username: str) -> Response:
        """Leave a person's answers out of training and exports, and stop their questions."""
        set_answers_excluded(self.access, find_user(username), True)
        return Response(status=status.HTTP_204_NO_CONTENT)

    def delete(self, request: Request, slug: str, username: str) -> Response:
        """Bring a person's answers back."""
        set_answers_excluded(self.access, find_user(username), False)
        return Response(status=status.HTTP_204_NO_CONTENT)
