"""What the commands print about a source."""

from collections.abc import Iterator

from annotator.image_imports.in_place.changing import fault_counts, faulty_files
from annotator.image_imports.summary import describe_source
from annotator.images.models import ImageSource


def printable(path: str) -> str:
    return path if path.isprintable() else ascii(path)


def source_lines(source: ImageSource) -> Iterator[str]:
    for path, fault in faulty_files(source).iterator():
        yield f"{fault.capitalize()}: {printable(path)}"
    state = describe_source(fault_counts(source), source.watch_minutes)
    yield f"Source {source.pk}, {printable(source.location)}: {state} {source.trouble}".strip()
