"""Tables as JSON Lines, which mean the same to SQLite and to PostgreSQL.

Django's fixtures would round times to milliseconds, and load one row at a time.
"""

import json
from base64 import b64encode
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection
from django.db.models import Field, Model

BATCH = 2000
# These describe the running servers, or are made again by Django. Everyone signs in afresh.
LEFT_OUT = {
    *("accounts.attempt", "jobs.worker", "server.signingkey", "sessions.session"),
    *("auth.group", "auth.permission", "contenttypes.contenttype"),
}


def backed_up(apps: Apps) -> list[type[Model]]:
    return [model for model in apps.get_models() if model._meta.label_lower not in LEFT_OUT]


def member_name(model: type[Model]) -> str:
    return f"tables/{model._meta.label_lower}.jsonl"


def dump(model: type[Model], archive: ZipFile) -> int:
    """Write the columns' names, then one list for each row. Returns the number of rows."""
    columns = [field.attname for field in model._meta.concrete_fields]
    member = ZipInfo(member_name(model), datetime.now().timetuple()[:6])
    member.compress_type = ZIP_DEFLATED
    count = 0
    with archive.open(member, "w", force_zip64=True) as stream:
        stream.write(_line(columns))
        for row in model._base_manager.order_by("pk").values_list(*columns).iterator(BATCH):
            stream.write(_line(row))
            count += 1
    return count


def _line(values: Any) -> bytes:
    def as_text(value: datetime | bytes | memoryview) -> str:
        return value.isoformat() if isinstance(value, datetime) else b64encode(value).decode()

    return json.dumps(values, default=as_text, separators=(",", ":")).encode() + b"\n"


def load(model: type[Model], archive: ZipFile) -> None:
    """In plain SQL, because the ORM would stamp each row with the present time."""
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    quote = connection.ops.quote_name
    with archive.open(member_name(model)) as stream, connection.cursor() as cursor:
        lines: Iterator[Any] = map(json.loads, stream)
        fields = [by_name[name] for name in next(lines)]
        columns = ", ".join(quote(str(field.column)) for field in fields)
        places = ", ".join(["%s"] * len(fields))
        insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({places})"
        database = cursor.db
        while rows := list(islice(lines, BATCH)):
            cursor.executemany(insert, [_prepared(fields, row, database) for row in rows])
        for statement in connection.ops.sequence_reset_sql(no_style(), [model]):
            cursor.execute(statement)


def _prepared(fields: list[Field], row: list[Any], database: Any) -> list[Any]:
    values = zip(fields, row, strict=True)
    return [field.get_db_prep_save(field.to_python(value), database) for field, value in values]


def empty(apps: Apps) -> None:
    """Sessions too: one names its user by an id, which may now be somebody else's."""
    models = backed_up(apps)
    tables = [model._meta.db_table for model in models] + ["django_session"]
    tables += [field.m2m_db_table() for model in models for field in model._meta.many_to_many]
    # For SQLite, Django caches where a cascade leads, even once a migration has dropped a table.
    cascade = connection.vendor != "sqlite"
    statements = connection.ops.sql_flush(no_style(), tables, allow_cascade=cascade)
    connection.ops.execute_sql_flush(statements)
