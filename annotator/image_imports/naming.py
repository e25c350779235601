"""What an import's folder names, file names and subject table say about each path."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from annotator.core import filestore
from annotator.core.errors import Refusal
from annotator.image_imports.sessions import read_captures, session_subjects
from annotator.image_imports.starting import subject_table_name
from annotator.image_imports.tables import read_subjects
from annotator.images.models import MAX_SUBJECT_LENGTH, ImageImport, Labels
from annotator.jobs.running import Run
from annotator.projects.classes import clean_name
from annotator.questions.former_names import class_spellings
from training.imaging import SourceFile
from training.imaging.advice import is_video_name
from training.imaging.class_folders import Layout, folder_at

_COPY_NUMBER = re.compile(r"\s*\(\d+\)$")
_NUMBER = re.compile(r"[\s_-]+\d+$")


Spellings = dict[str, str | None]


@dataclass(frozen=True)
class Classes:
    by_path: dict[str, str]
    # The names of a path's splits and wrappers, which an earlier import may have taken for classes.
    no_classes: Callable[[str], set[str]] = lambda path: set()


@dataclass(frozen=True)
class Names:
    """By path. A path that has no class or no subject is absent."""

    classes: dict[str, str]
    subjects: dict[str, str]
    no_classes: Callable[[str], set[str]]


def read_names(
    origin: ImageImport, files: Sequence[SourceFile], wanted: Sequence[SourceFile], run: Run
) -> Names:
    """All the `files` show how the folders are laid out. Only the `wanted` ones are opened."""
    paths = [file.path for file in files]
    classes = read_classes(origin, paths)
    if origin.capture_gap:
        captures = read_captures([file for file in wanted if not is_video_name(file.path)], run)
        subjects = session_subjects(origin.project, captures, origin.capture_gap)
        if paths and not subjects and len(wanted) == len(files):
            raise Refusal("Capture times were to give the subjects, but no file records one.")
    else:
        subjects = _subjects(origin, paths)
    return Names(classes.by_path, subjects, classes.no_classes)


def spellings_of(origin: ImageImport) -> Spellings:
    """A dry run may have no project yet."""
    return class_spellings(origin.project) if origin.project_id else {}


def read_classes(origin: ImageImport, paths: Sequence[str]) -> Classes:
    if origin.labels == Labels.NONE:
        return Classes({})
    listed = spellings_of(origin)
    if origin.labels == Labels.REFERENCES:
        return Classes(as_project_spells(listed, _from_file_names(listed, paths)))
    layout, level = Layout(paths), origin.class_level
    if not level and origin.subject_level and layout.levels() == {origin.subject_level}:
        level = origin.subject_level + 1
    classes = layout.classes(level, apart=listed)
    if paths and not classes:
        raise Refusal(
            "Folders were to name the classes, but no image is in a class folder: "
            + _cause_and_remedy(origin, layout, level)
        )
    return Classes(as_project_spells(listed, classes), layout.plain_names)


def _cause_and_remedy(origin: ImageImport, layout: Layout, level: int | None) -> str:
    if level and not origin.class_level:
        return (
            f"the folders at level {level - 1} name the subjects, and hold no others. If they are "
            f"the classes too, add --class-level {level - 1}."
        )
    if level and layout.levels():
        return f"none has one at level {level}. Leave out --class-level to have it found."
    remedy = (
        "Put each image in a folder named after its class."
        if origin.labels == Labels.TEST
        else "Use --labels none, and bring the classes from a table with import-answers"
        + (" --use truth." if origin.labels == Labels.TRUTH else ".")
    )
    if {folder_at(path, -1) for path in layout.likely} <= spellings_of(origin).keys():
        remedy = "If they stand for the project's classes of those names, give --class-level -1."
    return f"{layout.why_no_classes()}. {remedy}"


def _from_file_names(spellings: Spellings, paths: Sequence[str]) -> dict[str, str]:
    """`apple (2).jpg` is an apple. So is `apple_2.jpg`, but only if apple is otherwise a class."""
    stems = {path: _COPY_NUMBER.sub("", PurePosixPath(path).stem) for path in paths}
    listed = {name.casefold(): name for name in spellings}
    known = listed | {stem.casefold(): stem for stem in sorted(stems.values())}

    def class_of(stem: str) -> str:
        shorter = _NUMBER.sub("", stem)
        if shorter == stem or stem.casefold() in listed:
            return stem
        return known.get(shorter.casefold(), stem)

    return {path: class_of(stem) for path, stem in stems.items()}


def as_project_spells(listed: Spellings, classes: dict[str, str]) -> dict[str, str]:
    """A folder `Apple` means the class `apple`, unless letter case tells two of them apart."""
    cleaned = {}
    for name in set(classes.values()):
        try:
            cleaned[name] = clean_name(name)
        except Refusal:
            continue
    ours = Counter(name.casefold() for name in set(cleaned.values()))
    theirs = Counter(key for key, _ in {(name.casefold(), now) for name, now in listed.items()})
    plain = {n.casefold(): n for n in listed if ours[n.casefold()] == theirs[n.casefold()] == 1}
    spelt = {given: plain.get(name.casefold(), name) for given, name in cleaned.items()}
    today = {given: listed.get(name, name) for given, name in spelt.items()}
    return {path: now for path, name in classes.items() if (now := today.get(name))}


def _subjects(origin: ImageImport, paths: Sequence[str]) -> dict[str, str]:
    if origin.has_subject_table:
        table = filestore.read(subject_table_name(origin))
        numbered = ((path, number) for number, path in enumerate(paths))
        rows = read_subjects(origin.project, table, numbered)
        return {paths[number]: subject for number, (subject, _) in rows.items()}
    if not origin.subject_level:
        return {}
    folders = {path: folder_at(path, origin.subject_level) for path in paths}
    subjects = {path: name[:MAX_SUBJECT_LENGTH] for path, name in folders.items() if name}
    if paths and not subjects:
        raise Refusal(f"No image has a folder at level {origin.subject_level} to name its subject.")
    return subjects
