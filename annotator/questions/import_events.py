"""What an image import means for answers and questions."""

from typing import Any

from annotator.images.models import ImageImport
from annotator.projects.models import Project, QuestionKind
from annotator.questions.models import Answer, AnswerImport, Reason
from annotator.questions.queue import withdraw_questions_about
from annotator.questions.recording import label_statement, record_answers

# An owner's reference images define their classes, so they are all but never wrong.
REFERENCE_NOISE_RATE = 0.001


def record_import_labels(origin: ImageImport, labels: list[tuple[int, int]], **signal: Any) -> None:
    answer_import, _ = AnswerImport.objects.get_or_create(
        image_import=origin,
        defaults={
            "project": origin.project,
            "name": origin.name,
            "created_by": origin.created_by,
            "noise_rate": REFERENCE_NOISE_RATE if origin.labels == "references" else None,
        },
    )
    entries = [
        (
            Answer(kind=QuestionKind.LABEL, reason=Reason.IMPORTED, origin=answer_import),
            [label_statement(image_id, [class_id])],
        )
        for image_id, class_id in labels
    ]
    record_answers(origin.project, entries)


def withdraw_moved_images(project: Project, image_ids: list[int], **signal: Any) -> None:
    withdraw_questions_about(project, image_ids)
