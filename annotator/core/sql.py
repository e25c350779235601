"""Plain SQL for the queries that every lease or answer makes. Everything else uses the ORM.

Django takes ten times as long to build a small query as the database takes to run it. Write what
SQLite and PostgreSQL both read, with `%s` for every value. A list fills an `IN (%s)`.
"""

import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import Any, LiteralString, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import DateTimeField, Field, Model

M = TypeVar("M", bound=Model)

FEW_ROWS = 10
_TIME: Field = DateTimeField()
_READERS: dict[str, Callable[[Any], Any]] = {
    "JSONField": json.loads,
    "DateTimeField": lambda time: time if time.tzinfo else time.replace(tzinfo=UTC),
}


def run(sql: LiteralString, *values: Any) -> list[Any]:
    """The rows, as tuples, or none for a statement that only writes."""
    connection = connections[DEFAULT_DB_ALIAS]
    slots, flat = [], []
    for value in values:
        if isinstance(value, datetime):
            value = _TIME.get_db_prep_value(value, connection)
        many = value if isinstance(value, list) else [value]
        slots.append(", ".join(["%s"] * len(many)) or "NULL")
        flat += many
    with connection.cursor() as cursor:
        cursor.execute(sql % tuple(slots), flat)
        return cursor.fetchall() if cursor.description else []


def select(model: type[M], where: LiteralString, *values: Any, lock: bool = False) -> list[M]:
    """Whole objects. SQLite needs no `lock`, as its one writer holds the whole database."""
    sql, names, readers = _selection(model)
    locking = " FOR UPDATE" if lock and connections[DEFAULT_DB_ALIAS].vendor != "sqlite" else ""
    found = []
    for row in map(list, run(f"{sql} WHERE {where}{locking}", *values)):
        for place, read in readers:
            row[place] = None if row[place] is None else read(row[place])
        found.append(model.from_db(DEFAULT_DB_ALIAS, names, row))
    return found


def insert(objects: Sequence[Model]) -> None:
    """Save new objects of one model, and give them their ids."""
    if len(objects) > FEW_ROWS:
        type(objects[0])._default_manager.bulk_create(objects, batch_size=500)
        return
    connection = connections[DEFAULT_DB_ALIAS]
    for each in objects:
        sql, fields = _insertion(type(each))
        row = [field.get_db_prep_save(field.pre_save(each, True), connection) for field in fields]
        ((each.pk,),) = run(sql, row)
        each._state.adding, each._state.db = False, DEFAULT_DB_ALIAS


@cache
def _selection(model: type[Model]) -> tuple[str, list[str], list[tuple[int, Callable[..., Any]]]]:
    fields = model._meta.fields
    types = [field.get_internal_type() for field in fields]
    readers = [(place, _READERS[name]) for place, name in enumerate(types) if name in _READERS]
    sql = f"SELECT {_columns(fields)} FROM {model._meta.db_table}"
    return sql, [field.attname for field in fields], readers


@cache
def _insertion(model: type[Model]) -> tuple[str, list[Field]]:
    fields = [field for field in model._meta.fields if not field.primary_key]
    sql = f"INSERT INTO {model._meta.db_table} ({_columns(fields)}) VALUES (%s) RETURNING id"
    return sql, fields


def _columns(fields: Sequence[Field]) -> str:
    return ", ".join(f'"{field.column}"' for field in fields)
