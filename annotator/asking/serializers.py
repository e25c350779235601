from copy import deepcopy
from typing import Any

from rest_framework import serializers

from annotator.asking.kinds import FIELDS
from annotator.asking.leases import QueueState
from annotator.images.models import thumbnail_url
from annotator.projects.models import ImageClass, QuestionKind

MAX_LEASE = 200
KIND_NAMES = QuestionKind.values
STATES = [state.value for state in QueueState]
GIVES_LABELS = "Whether you may name images now."


class LeaseRequestSerializer(serializers.Serializer):
    count = serializers.IntegerField(
        min_value=0,
        default=1,
        help_text=f"The total to hold, unanswered ones included. At most {MAX_LEASE} are given.",
    )
    with_answered = serializers.BooleanField(default=False, help_text="Count your answers too.")


class ShownImageSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    url = serializers.CharField()


class QuestionSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    kind = serializers.ChoiceField(KIND_NAMES)
    images = ShownImageSerializer(many=True, help_text="In a grid, the first is the reference.")
    companions = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Empty, or for each image the thumbnails of a few others of its individual.",
    )
    revision = serializers.IntegerField(help_text="The highest that you have sent for it, or 0.")
    suggestions = serializers.ListField(
        child=serializers.CharField(),
        help_text="For a label that the model chose, up to three likely classes, best first.",
    )


class LeaseSerializer(serializers.Serializer):
    questions = QuestionSerializer(many=True)
    payable = serializers.IntegerField(
        help_text="How many of the questions, from the first, the budget is expected to pay for."
    )
    state = serializers.ChoiceField(STATES)
    not_for_role = serializers.BooleanField(
        help_text="There is no question, and the project asks no kind that you may answer."
    )
    gives_labels = serializers.BooleanField(help_text=GIVES_LABELS)
    notice = serializers.CharField(allow_null=True)
    answered = serializers.IntegerField(
        allow_null=True, help_text="Your live answers in this project, if you asked."
    )
    classes_revision = serializers.IntegerField(help_text="Rises when the class list changes.")
    allow_new_classes = serializers.BooleanField()


class UndoSerializer(serializers.Serializer):
    revision = serializers.IntegerField(
        min_value=0,
        max_value=2**53,
        required=False,
        allow_null=True,
        help_text="A request whose revision is no higher than an earlier one's changes nothing.",
    )
    report_conflict = serializers.BooleanField(
        required=False,
        help_text="Reply 409 if the revision is ignored, and something else stands.",
    )


class AnswerSerializer(UndoSerializer):
    duration_ms = serializers.FloatField(min_value=0)

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | deepcopy(FIELDS)

    def validate_duration_ms(self, duration: float) -> float:
        if duration != duration:
            raise serializers.ValidationError("A valid number is required.")
        return duration

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        given = [f for f in FIELDS if f in data and (f not in ("unsure", "skip") or data[f])]
        if len(given) != 1:
            raise serializers.ValidationError(f"Give exactly one of: {', '.join(FIELDS)}.")
        return {
            "field": given[0],
            "value": data[given[0]],
            "seconds": data["duration_ms"] / 1000,
            "revision": data.get("revision"),
            "report_conflict": data.get("report_conflict"),
        }


class SavedSerializer(serializers.Serializer):
    question = serializers.IntegerField()
    unpaid = serializers.BooleanField(help_text="It is kept, but came after questions had stopped.")
    state = serializers.ChoiceField(STATES, help_text="`open`, or why you should stop.")
    gives_labels = serializers.BooleanField(help_text=GIVES_LABELS)


class ConflictSerializer(serializers.Serializer):
    detail = serializers.CharField()
    revision = serializers.IntegerField(help_text="Send a higher one to replace what stands.")


class ClassSerializer(serializers.ModelSerializer):
    example_url = serializers.SerializerMethodField()

    class Meta:
        model = ImageClass
        fields = ["id", "name", "example_url", "description"]
        read_only_fields = ["description"]

    def get_example_url(self, image_class: ImageClass) -> str | None:
        image_id = image_class.example_image_id
        return None if image_id is None else thumbnail_url(image_id)
