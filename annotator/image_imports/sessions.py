"""Subjects from capture time and camera: what one camera took with no long pause is one subject."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from django.db import transaction
from django.db.models import QuerySet

from annotator.core.errors import Refusal
from annotator.image_imports.roles import save_with_roles
from annotator.image_imports.summary import counted
from annotator.images.bulk import in_parts, save_images
from annotator.images.models import Image, ImageRole
from annotator.images.storage import thread_count
from annotator.jobs.running import Run
from annotator.projects.models import Project
from annotator.projects.revisions import lock_tally
from training.imaging import SourceFile, UnreadableImage
from training.imaging.capture import Capture
from training.imaging.decoder import read_capture

Key = TypeVar("Key")

USUAL_GAP_MINUTES = 10
LONGEST_GAP_MINUTES = 7 * 24 * 60
NO_CAMERA = "Unknown camera"


def without_subject(project: Project) -> QuerySet[Image]:
    """The images, test images too, whose files could give them the subject that they lack."""
    return Image.with_test_set.filter(project=project, subject="").exclude(capture="")


def read_captures(files: Sequence[SourceFile], run: Run | None = None) -> dict[str, Capture]:
    """By path, of the files that have one."""

    def read(file: SourceFile) -> Capture | None:
        with suppress(UnreadableImage):
            return read_capture(file.read())
        return None

    found: list[Capture | None] = []
    with ThreadPoolExecutor(thread_count()) as threads:
        for part in in_parts(files, 100):
            if run:
                run.paced_progress(len(found), len(files), "Reading capture times")
            found += threads.map(read, part)
    return {file.path: capture for file, capture in zip(files, found, strict=True) if capture}


def session_subjects(
    project: Project, captures: Mapping[Key, Capture], gap_minutes: float
) -> dict[Key, str]:
    """A session that an earlier import began keeps its subject."""
    stored = Image.with_test_set.filter(project=project).exclude(capture="").exclude(subject="")
    rows = ((Capture.parse(text), name) for text, name in stored.values_list("capture", "subject"))
    earlier = {capture: name for capture, name in rows if name.startswith(_prefix(capture))}
    subjects = {}
    for session in _sessions(sorted({*earlier, *captures.values()}), gap_minutes):
        fresh = f"{_prefix(session[0])}{session[0].time}"
        name = next(filter(None, map(earlier.get, session)), fresh)
        for capture in session:
            subjects[capture] = name = earlier.get(capture, name)
    return {key: subjects[capture] for key, capture in captures.items()}


def _prefix(capture: Capture) -> str:
    return f"{capture.camera or NO_CAMERA}, "


def _sessions(captures: list[Capture], gap_minutes: float) -> Iterator[list[Capture]]:
    session: list[Capture] = []
    for capture in captures:
        if session and (
            capture.camera != session[-1].camera
            or (capture.time - session[-1].time).total_seconds() > 60 * gap_minutes
        ):
            yield session
            session = []
        session.append(capture)
    if session:
        yield session


@transaction.atomic
def give_session_subjects(run: Run) -> dict[str, str]:
    """To the images that are already in: all of them, or none."""
    project = run.project
    lock_tally(project)
    images = list(without_subject(project))
    if not images:
        raise Refusal("No image without a subject records when it was taken.")
    captures = {image.pk: Capture.parse(image.capture) for image in images}
    subjects = session_subjects(project, captures, run.params["capture_gap"])
    for image in images:
        image.subject = subjects[image.pk]
    save_images([image for image in images if image.role == ImageRole.TEST], ["subject"])
    if refused := save_with_roles(project, [i for i in images if i.role != ImageRole.TEST]):
        raise Refusal(
            f"“{refused[0].subject}” would have some images that are learnt from and others that "
            "measure accuracy, and answers or references already depend on both. Import the "
            "images into a new project with subjects from capture time, and bring the answers "
            "across."
        )
    count = counted(len(set(subjects.values())), "subject")
    return {"sentence": f"{counted(len(images), 'image')} in {count}."}
