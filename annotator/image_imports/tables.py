"""Subjects and reference images from a table. A table goes in whole or not at all."""

from collections.abc import Callable, Iterable

from django.contrib.auth.models import User
from django.core.files import File
from django.db import transaction

from annotator.core.errors import Refusal
from annotator.image_imports.job_kinds import TABLE
from annotator.image_imports.labels import give_classes, show_as_examples
from annotator.image_imports.roles import make_references, save_with_roles
from annotator.image_imports.summary import counted
from annotator.images.bulk import all_paths, images_with_ids, save_images
from annotator.images.models import MAX_SUBJECT_LENGTH, Image, Labels
from annotator.jobs.models import Job
from annotator.jobs.queueing import enqueue
from annotator.jobs.running import Run
from annotator.jobs.uploads import keep_uploads, read_upload, using_up
from annotator.projects.classes import class_names, clean_name
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from annotator.questions.former_names import class_spellings
from annotator.tables import PATH_HEADINGS, PathMatcher, TableError, fold, read_table
from annotator.tables.table import Row

SUBJECT_HEADINGS = (
    *("subject", "subject id", "patient", "patient id", "person", "person id", "individual"),
    *("group", "group id", "case", "case id", "burst", "sequence", "video", "site"),
)
CLASS_HEADINGS = ("class", "label", "class name", "category")
KINDS = ("subjects", "references")

# By image: what its row says, and that row.
Said = dict[int, tuple[str, Row]]


def start_table_import(project: Project, kind: str, upload: File, user: User | None) -> Job:
    (stored,) = keep_uploads(project, [upload])
    return enqueue(TABLE, project, {"kind": kind, "name": upload.name, "stored": stored}, user=user)


def run_table_import(run: Run) -> dict[str, str]:
    with using_up([run.params["stored"]]):
        content = read_upload(run.params["stored"])
        if run.params["kind"] == "subjects":
            return {"sentence": import_subjects(run.project, content)}
        name, user = run.params["name"], run.job.created_by
        return {"sentence": import_references(run.project, content, name, user)}


def read_subjects(project: Project, content: bytes, paths: Iterable[tuple[str, int]]) -> Said:
    """Spellings that differ in case or spacing are one subject: splitting it would leak."""
    spellings: dict[str, str] = {}
    every = Image.with_test_set.filter(project=project)
    for known in every.values_list("subject", flat=True).distinct():
        spellings.setdefault(fold(known), known)

    def spell(text: str) -> str:
        if len(text) > MAX_SUBJECT_LENGTH or "\0" in text:
            raise Refusal(f"A subject is plain text of at most {MAX_SUBJECT_LENGTH} characters.")
        return spellings.setdefault(fold(text), " ".join(text.split()))

    return _read(content, paths, SUBJECT_HEADINGS, spell)


def import_subjects(project: Project, content: bytes) -> str:
    """Give images that are already in the project their subjects, and say what changed."""
    said = read_subjects(project, content, all_paths(project))
    with transaction.atomic():
        lock_tally(project)
        images = [i for i in images_with_ids(project, said) if i.subject != said[i.pk][0]]
        # They leave their old subjects first, or they would hold those to their roles.
        leaving = [image for image in images if image.subject]
        for image in leaving:
            image.subject = ""
        save_images(leaving, ["subject"])
        for image in images:
            image.subject = said[image.pk][0]
        if refused := save_with_roles(project, images):
            subject, row = said[refused[0].pk]
            raise Refusal(
                f"{row.place}: “{subject}” would have some images that are learnt from and others "
                "that measure accuracy, and answers or references already depend on both. Import "
                "the images with this table into a new project, and bring the answers across."
            )
    subjects = counted(len({subject for subject, _ in said.values()}), "subject")
    return f"{counted(len(said), 'image')} in {subjects}; {len(images):,} changed."


def import_references(project: Project, content: bytes, name: str, user: User | None) -> str:
    """Make images that are already in the project references, and say what changed."""
    listed = class_spellings(project)
    spellings = {fold(each): each for each in listed}

    def spell(text: str) -> str:
        cleaned = clean_name(text)
        known = cleaned if cleaned in listed else spellings.setdefault(fold(cleaned), cleaned)
        if today := listed.get(known, known):
            return today
        raise Refusal(f"The class “{known}” was removed. Add it again, or leave this row out.")

    said = _read(content, all_paths(project), CLASS_HEADINGS, spell)
    with transaction.atomic():
        if refused := make_references(project, said):
            raise Refusal(
                f"{said[refused[0]][1].place}: this image, or its subject, already measures "
                "accuracy, so it cannot be learnt from. Choose another image of the class."
            )
        today = class_names(project)
        named = [(image, said[image.pk][0]) for image in images_with_ids(project, said)]
        corrected: set[int] = set()
        if new := [(i, each) for i, each in named if today.get(i.named_class_id or 0) != each]:
            fields = {"name": name[:500], "labels": Labels.REFERENCES, "created_by": user}
            corrected = give_classes(project.imports.create(**fields, file_count=len(said)), new)
        show_as_examples(project, [(image_id, each) for image_id, (each, _) in said.items()])
    instead = f", {len(corrected):,} in place of an earlier import's class" if corrected else ""
    return f"{counted(len(said), 'reference image')}; {len(new):,} newly labelled{instead}."


def _read(
    content: bytes,
    paths: Iterable[tuple[str, int]],
    headings: tuple[str, ...],
    spell: Callable[[str], str],
) -> Said:
    """Rows whose value is empty say nothing."""
    matcher = PathMatcher(paths)
    said: Said = {}
    try:
        table = read_table(content, [*PATH_HEADINGS, *headings], matcher.ids, matcher.has)
        path_column, column = table.require(PATH_HEADINGS), table.require(headings)
        for row in table.rows:
            if row[column]:
                _add(said, matcher.image_in(row, path_column), row[column], row, spell)
    except TableError as error:
        raise Refusal(str(error)) from error
    if not said:
        raise Refusal(f"No row has anything in the column “{column}”.")
    return said


def _add(said: Said, image_id: int, text: str, row: Row, spell: Callable[[str], str]) -> None:
    try:
        value = spell(text)
    except Refusal as refusal:
        raise row.error(str(refusal)) from None
    earlier, earlier_row = said.setdefault(image_id, (value, row))
    if earlier != value:
        raise row.error(
            f"“{value}” differs from “{earlier}” in {earlier_row.place.lower()}, "
            "which names the same image."
        )
