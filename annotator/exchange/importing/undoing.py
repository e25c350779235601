"""Taking back an import that was a mistake. Its answers stay in the log, marked undone."""

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally, raise_revision
from annotator.questions.corrections import restore_replaced
from annotator.questions.models import AnswerImport, Claim, Statement
from annotator.questions.recording import forget_examples


def undoable_imports(project: Project) -> QuerySet[AnswerImport]:
    """Those from files, newest first, each with its `live_count`."""
    live = Count("answers", filter=Q(answers__retracted_at=None))
    from_files = project.answer_imports.exclude(sha256="").annotate(live_count=live)
    return from_files.filter(live_count__gt=0).order_by("-id")


@transaction.atomic
def undo_import(origin: AnswerImport) -> int:
    project = origin.project
    lock_tally(project)
    examples = project.classes.exclude(example_image_id=None).values("example_image_id")
    labels = Statement.objects.filter(answer__origin=origin, claim=Claim.ONE_OF, image__in=examples)
    forgotten = forget_examples(project, labels)
    count = origin.answers.filter(retracted_at=None).update(retracted_at=timezone.now())
    raise_revision(project, answer_count=-count, classes_revision=int(forgotten))
    restore_replaced(origin)
    return count
