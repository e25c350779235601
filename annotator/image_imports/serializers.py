import math
from collections.abc import Iterator
from typing import Any

from django.core.files import File
from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from annotator.image_imports.sessions import LONGEST_GAP_MINUTES, USUAL_GAP_MINUTES
from annotator.image_imports.tables import KINDS
from annotator.image_imports.uploads import Piece
from annotator.images.models import Categories, Labels
from training.imaging.limits import MEGA

# A piece is held in memory while it is stored.
MAX_REQUEST_BYTES = 64 * MEGA
_LARGEST = 2**53
# The least and the most.
WATCH_MINUTES = 0.1, 7 * 24 * 60
FRAME_RATES = 0.0001, 120


def _within_limit(*files: File) -> None:
    if sum(file.size or 0 for file in files) > MAX_REQUEST_BYTES:
        raise serializers.ValidationError(
            f"One request may carry at most {MAX_REQUEST_BYTES // MEGA} MB."
        )


def _level(help_text: str) -> serializers.IntegerField:
    help_text += ": 1 is the outermost, and -1 holds the file."
    return serializers.IntegerField(
        min_value=-50, max_value=50, required=False, allow_null=True, help_text=help_text
    )


class NumberField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        return self.fail("invalid") if math.isnan(number) else number


class GapField(NumberField):
    def __init__(self, **options: Any) -> None:
        text = "Subjects from capture time and camera: a pause of more minutes than this ends one."
        super().__init__(min_value=0.001, max_value=LONGEST_GAP_MINUTES, help_text=text, **options)


def _optional(least: float, most: float, text: str) -> NumberField:
    return NumberField(
        min_value=least, max_value=most, required=False, allow_null=True, help_text=text
    )


def watch_field() -> NumberField:
    return _optional(*WATCH_MINUTES, "Look this often for new files. Null is never.")


class CaptureSubjectsSerializer(serializers.Serializer):
    capture_gap = GapField(default=USUAL_GAP_MINUTES)


class ImportSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=500, required=False, allow_blank=True)
    labels = serializers.ChoiceField(Labels.choices, default=Labels.NONE.value)
    class_level = _level("The folder that names the class")
    subject_level = _level("The folder that names the subject")
    subject_table = serializers.FileField(
        required=False, write_only=True, validators=[_within_limit]
    )
    capture_gap = GapField(required=False, allow_null=True)
    path = serializers.CharField(
        source="source",
        required=False,
        allow_blank=True,
        help_text="A folder or an archive on the server, or s3://bucket/prefix. For "
        "administrators only.",
    )
    in_place = serializers.BooleanField(
        required=False, help_text="Read the images from `path` when they are needed, with no copy."
    )
    watch_minutes = watch_field()
    boxes = serializers.FileField(
        required=False,
        write_only=True,
        validators=[_within_limit],
        help_text="COCO or MegaDetector JSON, or a zip of YOLO's labels. Each box is an image.",
    )
    min_confidence = _optional(0, 1, "Boxes below this are left out. 0.2 if it is not given.")
    categories = serializers.ChoiceField(Categories.choices, required=False, allow_blank=True)
    frame_rate = _optional(*FRAME_RATES, "Frames a second to take from videos.")

    def validate_boxes(self, file: UploadedFile) -> bytes:
        return file.read()

    def validate_subject_table(self, file: UploadedFile) -> bytes:
        return file.read()


class PlaceSerializer(serializers.Serializer):
    path = serializers.CharField(max_length=4096, trim_whitespace=False)
    offset = serializers.IntegerField(min_value=0, max_value=_LARGEST, default=0)
    size = serializers.IntegerField(min_value=0, max_value=_LARGEST, required=False)


class UploadSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    places = serializers.JSONField(
        required=False,
        help_text="For each file, `{path}` with its folders. For a piece of a large file, "
        "`{path, offset, size}`, where `size` is that of the whole.",
    )

    def validate_places(self, places: Any) -> list[dict[str, Any]]:
        return PlaceSerializer(many=True).run_validation(places)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        _within_limit(*attrs["file"])
        attrs.setdefault("places", [{"path": file.name, "offset": 0} for file in attrs["file"]])
        if len(attrs["places"]) != len(attrs["file"]):
            raise serializers.ValidationError("Give one place for each file.")
        return attrs

    def pieces(self) -> Iterator[Piece]:
        sent = self.validated_data
        for file, place in zip(sent["file"], sent["places"], strict=True):
            yield Piece(place["path"], place.get("size", file.size), place["offset"], file.read())


class SizesSerializer(serializers.Serializer):
    files = serializers.IntegerField(min_value=0, max_value=_LARGEST)
    bytes = serializers.IntegerField(min_value=0, max_value=_LARGEST)


class TotalsSerializer(serializers.Serializer):
    totals = SizesSerializer(
        required=False, help_text="Of the whole upload, where only a sample has been sent so far."
    )


class TableSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(KINDS)
    file = serializers.FileField(validators=[_within_limit])
