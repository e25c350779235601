"""Reading and writing many rows at once.

The writes are plain SQL: for a small image, `bulk_create` takes longer than decoding it.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from django.db import connection
from django.db.models import F, Model

from annotator.images.models import Image, ImagePath, ImageRole
from annotator.projects.models import Project

T = TypeVar("T")


def in_parts(values: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Lists short enough for one SQL statement."""
    values = list(values)
    return (values[start : start + size] for start in range(0, len(values), size))


def images_with_ids(project: Project, image_ids: Iterable[int]) -> list[Image]:
    parts = in_parts(dict.fromkeys(image_ids))
    return [image for part in parts for image in project.images.filter(pk__in=part)]


def insert_rows(template: Model, varying: Sequence[str], rows: Iterable[tuple[Any, ...]]) -> None:
    """Copies of an unsaved object, each with its own database values in the `varying` columns."""
    into, rest = _insertion(template, varying)
    places = ", ".join(["%s"] * (len(varying) + len(rest)))
    _execute(f"{into} VALUES ({places})", (row + rest for row in rows))


def insert_selected(
    template: Model, varying: Sequence[str], source: str, values: list[Any]
) -> None:
    """As `insert_rows`, from the columns of those names in the SQL that follows a FROM."""
    into, rest = _insertion(template, varying)
    selected = ", ".join([*varying, *["%s"] * len(rest)])
    with connection.cursor() as cursor:
        cursor.execute(f"{into} SELECT {selected} FROM {source}", [*rest, *values])


def _insertion(template: Model, varying: Sequence[str]) -> tuple[str, tuple[Any, ...]]:
    """The start of the statement, and the values of the other columns."""
    meta = template._meta
    shared = {
        str(field.column): field.get_db_prep_save(field.pre_save(template, True), connection)
        for field in meta.concrete_fields
        if field.column not in varying and field is not meta.auto_field
    }
    names = ", ".join(map(connection.ops.quote_name, [*varying, *shared]))
    return f"INSERT INTO {meta.db_table} ({names})", tuple(shared.values())


def insert_images(images: Sequence[Image]) -> None:
    columns = [str(field.column) for field in Image._meta.concrete_fields]
    insert_rows(Image(), columns, map(attrgetter(*columns), images))


def save_images(images: Sequence[Image], columns: list[str]) -> None:
    changes = ", ".join(f"{connection.ops.quote_name(column)} = %s" for column in columns)
    sql = f"UPDATE {Image._meta.db_table} SET {changes} WHERE id = %s"
    _execute(sql, map(attrgetter(*columns, "id"), images))


def save_paths(rows: Iterable[tuple[int, str, int]]) -> None:
    """Each row is an image's id, one of its paths, and the fingerprint of the file there now."""
    sql = (
        f"INSERT INTO {ImagePath._meta.db_table} (image_id, path, fingerprint) VALUES (%s, %s, %s) "
        "ON CONFLICT (image_id, path) DO UPDATE SET fingerprint = excluded.fingerprint"
    )
    _execute(sql, rows)


def _execute(sql: str, rows: Iterable[tuple[Any, ...]]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany(sql, list(rows))


def all_paths(project: Project) -> Iterator[tuple[str, int]]:
    """Each (path, image id). An image may have several paths, and two imports may share one."""
    yield from project.images.values_list("path", "id").iterator()
    further = ImagePath.objects.filter(image__project=project).exclude(path=F("image__path"))
    further = further.exclude(image__role=ImageRole.TEST)
    yield from further.values_list("path", "image_id").iterator()
