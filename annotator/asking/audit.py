"""Which audit image to ask about next."""

from annotator.core import sql
from annotator.images.bulk import in_parts
from annotator.knowledge.consensus import audited
from annotator.projects.access import Access
from annotator.projects.classes import current_class_ids
from annotator.projects.models import QuestionKind
from annotator.questions.models import Reason
from annotator.questions.queue import Draft

_SAMPLE = """SELECT id, true_class_id, fault FROM images_image
    WHERE project_id = %s AND role = 'audit' AND NOT excluded ORDER BY id LIMIT %s"""
_MATCHED = """SELECT other_id FROM questions_statement JOIN questions_answer a ON a.id = answer_id
    WHERE other_id IN (%s) AND claim = 'same' AND reason = 'audit' AND retracted_at IS NULL"""
_HELD_OR_PASSED = """SELECT key FROM questions_question q WHERE project_id = %s AND key IN (%s)
    AND (state = 'leased' OR EXISTS (SELECT 1 FROM questions_answer WHERE question_id = q.id
    AND author_id = %s AND outcome IN ('skipped', 'unsure') AND retracted_at IS NULL))"""


def draw_audit(access: Access) -> Draft | None:
    """The first image of the audit sample that still needs a name and that this person may give.

    The sample is the audit images with the lowest ids. Ids are random, so it is uniform over
    all imports, and a later import adds its share.
    """
    project = access.project
    classes = current_class_ids(project)
    sample = sql.run(_SAMPLE, project.pk, project.audit_size)
    untold = [pk for pk, truth, fault in sample if truth not in classes and not fault]
    for image_ids in in_parts(untold):
        taken = audited(project, image_ids, classes, access.user.pk)
        taken |= _held_or_passed(access, image_ids)
        taken |= {pk for (pk,) in sql.run(_MATCHED, image_ids)}
        if wanted := [image_id for image_id in image_ids if image_id not in taken]:
            return Draft(QuestionKind.LABEL, wanted[:1], Reason.AUDIT)
    return None


def _held_or_passed(access: Access, image_ids: list[int]) -> set[int]:
    rows = sql.run(_HELD_OR_PASSED, access.project.pk, list(map(str, image_ids)), access.user.pk)
    return {int(key) for (key,) in rows}
