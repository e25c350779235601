"""The shape of each reply. A row serializer's fields are also the columns of its CSV file."""

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, FloatField, IntegerField

from annotator.reports.answer_log import Purpose
from annotator.reports.comparison import Axis


def maybe(help_text: str | None = None) -> FloatField:
    return FloatField(allow_null=True, help_text=help_text)


class ScoreSerializer(serializers.Serializer):
    accuracy = maybe(
        "On these images: today's audit labels, with its 95% interval. Null while unknown."
    )
    accuracy_low = maybe()
    accuracy_high = maybe()
    balanced_accuracy = maybe("The mean recall of the classes that have audit labels.")
    balanced_accuracy_low = maybe()
    balanced_accuracy_high = maybe()
    audit_count = IntegerField(help_text="The audit labels that these figures rest on.")


class EffortSerializer(serializers.Serializer):
    id = IntegerField()
    number = IntegerField(help_text="The version's place in its project, from 1.")
    kind = CharField(help_text="quick or deep.")
    answer_count = IntegerField()
    seconds = FloatField(help_text="All annotator time: audit, check and undone questions too.")
    cost = maybe("What is known of the cost. Null when nothing is.")
    estimated_cost = FloatField(
        help_text="The part of cost for answers given before there was a price, at today's prices."
    )
    cost_complete = BooleanField(help_text="False if cost leaves out any answer.")


class PointSerializer(EffortSerializer, ScoreSerializer):
    pair_accuracy = maybe("On held-out pairs: the mean of that on same and on different ones.")
    pair_count = IntegerField()
    test_accuracy = maybe("On the test images, with its 95% interval. Null while unknown.")
    test_accuracy_low = maybe()
    test_accuracy_high = maybe()
    test_balanced_accuracy = maybe()
    test_balanced_accuracy_low = maybe()
    test_balanced_accuracy_high = maybe()
    test_count = IntegerField(help_text="The test images that these figures rest on.")


class CurvePointSerializer(PointSerializer):
    random_labels = maybe("The lead measure that random labels alone would reach for this cost.")
    active_labels = maybe("The same, for labels chosen by the model. It needs ground truth.")


class CurveSerializer(serializers.Serializer):
    points = CurvePointSerializer(many=True)


class CurveQuerySerializer(serializers.Serializer):
    axis = serializers.ChoiceField(
        Axis.choices, default=Axis.SECONDS, help_text="Which cost the labels-alone figures match."
    )


class ModelVersionSerializer(PointSerializer):
    created_at = serializers.DateTimeField()
    head = CharField()
    device = CharField()
    training_seconds = FloatField()
    image_count = IntegerField()
    pinned = BooleanField()
    pruned = BooleanField(help_text="Its weights are gone. Its figures stay.")


class ClassScoreSerializer(serializers.Serializer):
    class_id = IntegerField()
    name = CharField()
    audit_count = IntegerField()
    predicted_count = IntegerField()
    right_count = IntegerField()
    precision = maybe()
    precision_low = maybe()
    precision_high = maybe()
    recall = maybe("With two classes, sensitivity for one and specificity for the other.")
    recall_low = maybe()
    recall_high = maybe()


class ImportNameSerializer(serializers.Serializer):
    import_id = IntegerField()
    name = CharField()


class ImportScoreSerializer(ImportNameSerializer, ScoreSerializer):
    pass


class ConfusionSerializer(serializers.Serializer):
    actual = CharField()
    predicted = CharField(allow_null=True)
    count = IntegerField()


class LossSerializer(serializers.Serializer):
    curve = CharField()
    step = IntegerField()
    loss = maybe()


class ModelDetailSerializer(ModelVersionSerializer):
    classes = ClassScoreSerializer(many=True)
    imports = ImportScoreSerializer(many=True)
    confusion = ConfusionSerializer(many=True, help_text="The cells that hold an image.")
    losses = LossSerializer(many=True)


class PurposeCostSerializer(serializers.Serializer):
    purpose = serializers.ChoiceField(Purpose.choices)
    count = IntegerField()
    seconds = maybe()
    cost = maybe()


class KindCostSerializer(serializers.Serializer):
    kind = CharField()
    count = IntegerField()
    mean_seconds = FloatField(source="seconds")
    mean_cost = FloatField(source="cost", allow_null=True)
    unsure_rate = FloatField()


class AdviceSerializer(serializers.Serializer):
    topic = CharField()
    text = CharField()


class ForecastSerializer(serializers.Serializer):
    target = FloatField()
    seconds_low = maybe("More annotator time to the target: 10th percentile. Null is out of reach.")
    seconds = maybe("The median.")
    seconds_high = maybe("The 90th percentile.")
    plateau = BooleanField()


class ProjectionSerializer(serializers.Serializer):
    seconds = FloatField()
    cost = maybe()
    answer_count = IntegerField()
    low = FloatField()
    middle = FloatField()
    high = FloatField()


class GiverSerializer(serializers.Serializer):
    kind = CharField(help_text="truth, import or person.")
    name = CharField()
    count = IntegerField()


class ReportSerializer(serializers.Serializer):
    sentence = CharField()
    advice = AdviceSerializer(many=True)
    lead_measure = CharField()
    baseline = maybe("The lead measure of always guessing the commonest class.")
    forecast = ForecastSerializer(allow_null=True)
    projection = ProjectionSerializer(many=True, help_text="The lead measure's forecast range.")
    audit_labels = GiverSerializer(many=True)
    costs = PurposeCostSerializer(many=True)
    question_kinds = KindCostSerializer(many=True)
    simulated_answer_count = IntegerField()
