"""ORM queries that are compiled once and run many times, for the way of an answer.

Django takes ten times as long to build a small query as the database takes to run it. A decorated
function is called with placeholders, once, so its body may pass its arguments on but not look at
them. Arguments are numbers, strings, times, or lists of those for `__in`.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from enum import Enum
from functools import cache, lru_cache, wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import FlatValuesListIterable, ModelIterable
from django.db.models.sql import UpdateQuery

P = ParamSpec("P")
Row = TypeVar("Row")
Change = tuple[QuerySet[Any], dict[str, Any]]
# The length of each argument that is a list, and None for the others.
Shape = tuple[int | None, ...]

FEW_ROWS = 10


class _Slot(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(output_field=Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        return "%s", [self]


class _Compiled(NamedTuple):
    sql: str
    parameters: Sequence[Any]
    read: Callable[[Any], Any]


def prepared(build: Callable[P, QuerySet[Any, Row]]) -> Callable[P, list[Row]]:
    """For a function that returns a queryset of whole objects or a `values_list`."""

    def compile_for(*slots: Any) -> _Compiled:
        queryset = build(*slots)  # type: ignore[call-arg]
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        return _Compiled(sql, parameters, _reader(queryset, compiler))

    return wraps(build)(_runner(compile_for, nothing=list))


def prepared_update(build: Callable[P, Change]) -> Callable[P, int]:
    """For a function that returns rows and their new values. Calling it gives the rows changed."""

    def compile_for(*slots: Any) -> _Compiled:
        queryset, values = build(*slots)  # type: ignore[call-arg]
        query: Any = queryset.query.chain(UpdateQuery)
        query.add_update_values(values)
        sql, parameters = query.get_compiler(DEFAULT_DB_ALIAS).as_sql()
        return _Compiled(sql, parameters, lambda cursor: cursor.rowcount)

    return wraps(build)(_runner(compile_for, nothing=int))


def insert(objects: Sequence[Model]) -> None:
    """Save new objects of one model, and give them their ids."""
    if len(objects) > FEW_ROWS:
        type(objects[0])._default_manager.bulk_create(objects, batch_size=500)
        return
    connection = connections[DEFAULT_DB_ALIAS]
    for each in objects:
        sql, fields = _insertion(type(each))
        values = [
            field.get_db_prep_save(field.pre_save(each, True), connection) for field in fields
        ]
        with connection.cursor() as cursor:
            cursor.execute(sql, values)
            ((each.pk,),) = cursor.fetchall()
        each._state.adding, each._state.db = False, DEFAULT_DB_ALIAS


@cache
def _insertion(model: type[Model]) -> tuple[str, list[Field]]:
    meta, quote = model._meta, connections[DEFAULT_DB_ALIAS].ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(quote(str(field.column)) for field in fields)
    slots = ", ".join(["%s"] * len(fields))
    key = quote(str(meta.pk.column))
    return (
        f"INSERT INTO {quote(meta.db_table)} ({columns}) VALUES ({slots}) RETURNING {key}",
        fields,
    )


def _runner(compile_for: Callable[..., _Compiled], nothing: type) -> Callable[..., Any]:
    @lru_cache
    def compiled(shape: Shape) -> _Compiled:
        slots = map(_Slot, range(sum(1 if n is None else n for n in shape)))
        return compile_for(
            *(next(slots) if n is None else [next(slots) for _ in range(n)] for n in shape)
        )

    def run(*arguments: Any) -> Any:
        connection = connections[DEFAULT_DB_ALIAS]
        given = [_padded(each) if isinstance(each, list) else each for each in arguments]
        try:
            query = compiled(tuple(len(each) if isinstance(each, list) else None for each in given))
        except EmptyResultSet:
            return nothing()
        values = [
            _adapted(value, connection)
            for each in given
            for value in (each if isinstance(each, list) else [each])
        ]
        filled = [
            values[each.position] if type(each) is _Slot else each for each in query.parameters
        ]
        with connection.cursor() as cursor:
            cursor.execute(query.sql, filled)
            return query.read(cursor)

    return run


def _padded(values: list[Any]) -> list[Any]:
    """To a power of two, so that a few compiled queries serve lists of every length."""
    return values + values[-1:] * (2 ** (len(values) - 1).bit_length() - len(values))


def _adapted(value: Any, connection: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value.value if isinstance(value, Enum) else value


def _reader(queryset: Any, compiler: Any) -> Callable[[Any], list[Any]]:
    columns = [column for column, _, _ in compiler.select]
    converters = compiler.get_converters(columns)
    make: Callable[[Any], Any] = tuple
    if queryset._iterable_class is FlatValuesListIterable:
        make = lambda row: row[0]  # noqa: E731
    elif queryset._iterable_class is ModelIterable:
        names = [column.target.attname for column in columns]
        make = lambda row: queryset.model.from_db(DEFAULT_DB_ALIAS, names, row)  # noqa: E731
    return lambda cursor: list(map(make, compiler.apply_converters(cursor.fetchall(), converters)))
