from typing import Any, cast

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import generics, mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects.access import ProjectAPIView, require, visible_projects
from annotator.projects.changes import BODY_SETTINGS, change_settings, check_body, set_class_list
from annotator.projects.classes import describe_classes
from annotator.projects.creation import create_project
from annotator.projects.models import PRICE_FIELDS, Project, QuestionKind, Role
from training.bodies.names import usual_size

# All that an annotator is told. Prices and the share of checks are the owner's business.
OPEN_FIELDS = [
    *("name", "slug", "instructions", "classes", "question_kinds", "allow_new_classes"),
    *("image_size", "private", "image_count", "answer_count", "purpose"),
]


@extend_schema_field({"type": "array", "items": {"type": "string"}})
class ClassNamesField(serializers.ListField):
    child = serializers.CharField()

    def get_attribute(self, project: Project) -> list[str]:
        return list(project.classes.current().values_list("name", flat=True))


class ProjectSerializer(serializers.ModelSerializer):
    classes = ClassNamesField(required=False, max_length=100_000)
    class_descriptions = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        write_only=True,
        help_text="By class name, what it looks like, for a model that reads text. "
        "An empty text removes one, and classes that are left out keep theirs.",
    )
    question_kinds = serializers.ListField(
        child=serializers.ChoiceField(QuestionKind.values), required=False, allow_empty=False
    )
    image_count = serializers.IntegerField(source="tally.image_count", read_only=True)
    answer_count = serializers.IntegerField(source="tally.answer_count", read_only=True)

    class Meta:
        model = Project
        fields = [
            *OPEN_FIELDS,
            "class_descriptions",
            *("label_share", "random_pair_share", "check_share", "audit_size", "labellers"),
            *("body", "automatic_body", "head", "flips", "deep_minutes"),
            *("currency", "hourly_rate", "reviewer_hourly_rate"),
            *PRICE_FIELDS.values(),
            *("budget", "label_goal", "target_accuracy", "lead_measure"),
        ]
        extra_kwargs = {
            "slug": {"required": False},
            "label_goal": {
                "help_text": "The share of the labels that must be shown to be right, "
                "such as 0.98. Null asks for no proof."
            },
            "automatic_body": {
                "help_text": "Whether a stronger body may take over. "
                "Setting `body` or `image_size` turns it off."
            },
        }

    @property
    def user(self) -> User:
        return self.context["request"].user

    def to_representation(self, project: Project) -> dict[str, Any]:
        access = require(self.user, project, Role.ANNOTATOR)
        shown = super().to_representation(project)
        if not access.sees_classes:
            shown["classes"] = []
        return shown if access.can_review else {name: shown[name] for name in OPEN_FIELDS}

    def validate_question_kinds(self, kinds: list[str]) -> list[str]:
        return list(dict.fromkeys(kinds))

    def validate_body(self, body: str) -> str:
        check_body(body, self.user, getattr(self.instance, "body", None))
        return body

    @transaction.atomic
    def create(self, data: dict[str, Any]) -> Project:
        descriptions = data.pop("class_descriptions", None)
        project = create_project(owner=self.user, **data)
        if descriptions:
            describe_classes(project, descriptions)
        return project

    @transaction.atomic
    def update(self, project: Project, data: dict[str, Any]) -> Project:
        if "classes" in data:
            set_class_list(project, data.pop("classes"))
        if descriptions := data.pop("class_descriptions", None):
            describe_classes(project, descriptions)
        if BODY_SETTINGS.intersection(data):
            data.setdefault("automatic_body", False)
        if project.automatic_body and data.get("body", project.body) != project.body:
            data.setdefault("image_size", usual_size(data["body"]))
        change_settings(project, {k: v for k, v in data.items() if getattr(project, k) != v})
        return project


class ProjectsView(generics.ListCreateAPIView):
    """Your projects. Whoever makes one owns it."""

    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return visible_projects(cast(User, self.request.user))


class ProjectView(mixins.RetrieveModelMixin, mixins.UpdateModelMixin, ProjectAPIView):
    read_role = Role.ANNOTATOR
    serializer_class = ProjectSerializer

    def get_object(self) -> Project:
        return self.access.project

    def get(self, request: Request, slug: str) -> Response:
        """A project. Annotators get no prices or training settings."""
        return self.retrieve(request)

    def patch(self, request: Request, slug: str) -> Response:
        """Change settings. `classes` is the whole list; once there are answers it can only grow."""
        return self.partial_update(request)
