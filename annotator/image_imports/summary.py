"""What an import brought in, in numbers and in words."""

from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from annotator.images.models import Fault, FileNote, Image, ImageImport, Labels

# How the note on a copy begins. It is no warning.
COPY = "It is the same image as "
CLASSES_SHOWN = 30


def copies_in(origin: ImageImport) -> QuerySet[FileNote]:
    return origin.notes.filter(text__startswith=COPY).exclude(image=None)


def warnings_in(origin: ImageImport) -> QuerySet[FileNote]:
    return origin.notes.exclude(image=None).exclude(text__startswith=COPY)


def counts_of(origin: ImageImport) -> dict[str, int]:
    """`known` files had the same bytes as an image that was already in. It is final at the end."""
    added = Image.with_test_set.filter(origin=origin).count()
    skipped = origin.notes.filter(image=None).count()
    return {
        "files": origin.file_count,
        "added": added,
        "known": max(0, origin.file_count - added - skipped),
        "skipped": skipped,
        "warnings": warnings_in(origin).count(),
    } | ({"without_boxes": origin.photos_without_boxes} if origin.has_boxes else {})


def describe(counts: dict[str, int], labels: str = Labels.NONE) -> str:
    noun = "test image" if labels == Labels.TEST else "image"
    parts = [f"{counted(counts['added'], noun)} added"]
    if counts["known"]:
        parts.append(f"{counts['known']:,} already there")
    if counts.get("without_boxes"):
        parts.append(f"{counted(counts['without_boxes'], 'photo')} with no box")
    if counts["skipped"]:
        parts.append(f"{counted(counts['skipped'], 'file')} skipped")
    if counts["warnings"]:
        parts.append(counted(counts["warnings"], "warning"))
    return ", ".join(parts) + "."


def describe_classes(counts: dict[str, int], most: int | None = None) -> str:
    if not counts:
        return "No image has a class."
    named = [f"{name} ({counts[name]:,})" for name in sorted(counts, key=str.casefold)[:most]]
    more = f" and {len(counts) - len(named):,} more" if len(named) < len(counts) else ""
    return f"{len(counts):,} class{pluralize(len(counts), 'es')}: {', '.join(named)}{more}."


def describe_source(counts: dict[str, int], watch_minutes: float | None) -> str:
    parts = [f"{counted(counts['images'], 'image')} in place"]
    parts += [f"{counts[fault]:,} {fault}" for fault in Fault.values if counts[fault]]
    often = "minute" if watch_minutes == 1 else f"{watch_minutes or 0:g} minutes"
    return ", ".join(parts) + (f". Watched every {often}." if watch_minutes else ".")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"
