"""The ORM's statements, compiled once. Building one costs several times more than running it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model, QuerySet

Row = TypeVar("Row")
PLACEHOLDER = 2_100_000_000  # and up: stand-ins for ids, and no constant of any query


class Prepared(Generic[Row]):
    """Decorates a function that builds a queryset; calling it then gives the list of rows.

    Positional arguments are ids or tokens. Keyword arguments shape the query, and each set of
    them is compiled by itself. The queryset gives whole models or `values_list` tuples, without
    `select_related`, `only` or `defer`.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self.build = build
        self._compiled = lru_cache(maxsize=64)(self._compile)

    def __call__(self, *ids: int | str | None, **shape: Hashable) -> list[Row]:
        return self._compiled(len(ids), **shape)(ids)

    def first(self, *ids: int | str | None, **shape: Hashable) -> Row | None:
        return next(iter(self(*ids, **shape)), None)

    def _compile(self, count: int, **shape: Hashable) -> Callable[[Sequence[Any]], list[Any]]:
        stand_ins = range(PLACEHOLDER, PLACEHOLDER + count)
        queryset = self.build(*stand_ins, **shape)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        places = {str(stand_in): place for place, stand_in in enumerate(stand_ins)}
        sources = [(places.get(str(value)), value) for value in parameters]
        converters = compiler.get_converters([column[0] for column in compiler.select])
        model = None if queryset.query.values_select else queryset.model
        names = [field.attname for field in _columns(queryset.model)]

        def run(ids: Sequence[Any]) -> list[Any]:
            rows = _execute(sql, [value if at is None else ids[at] for at, value in sources])
            values = compiler.apply_converters(rows, converters) if converters else rows
            return [model.from_db(DEFAULT_DB_ALIAS, names, v) if model else v for v in values]

        return run


def update(row: Model, *names: str) -> None:
    """As `row.save(update_fields=names)`, without signals."""
    sql, fields = _update_statement(type(row), names, '"{0}" = %s')
    _execute(sql, [*_values([row], fields), row.pk])


def add(model: type[Model], pk: int, amounts: Mapping[str, int]) -> None:
    """As `update(name=F(name) + amount)` on one row."""
    sql, fields = _update_statement(model, tuple(amounts), '"{0}" = "{0}" + %s')
    _execute(sql, [*(amounts[field.attname] for field in fields), pk])


def insert(*rows: Model) -> None:
    """As `bulk_create`, for a few rows of one model."""
    sql, fields = _insert_statement(type(rows[0]), len(rows))
    for row, (pk,) in zip(rows, _execute(sql, _values(rows, fields)), strict=True):
        row.pk, row._state.adding = pk, False


@cache
def _update_statement(
    model: type[Model], names: tuple[str, ...], change: str
) -> tuple[str, list[Field]]:
    fields = [field for field in _columns(model) if field.attname in names]
    assert len(fields) == len(names), f"{model.__name__} lacks one of {names}"
    changes = ", ".join(change.format(field.column) for field in fields)
    table, key = model._meta.db_table, model._meta.pk.column
    return f'UPDATE "{table}" SET {changes} WHERE "{key}" = %s', fields


@cache
def _insert_statement(model: type[Model], count: int) -> tuple[str, list[Field]]:
    meta = model._meta
    fields = [f for f in _columns(model) if f is not meta.auto_field and not f.generated]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * count)
    sql = f'INSERT INTO "{meta.db_table}" ({columns}) VALUES {values} RETURNING "{meta.pk.column}"'
    return sql, fields


def _columns(model: type[Model]) -> Sequence[Field]:
    return model._meta.concrete_fields


def _values(rows: Sequence[Model], fields: list[Field]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [
        field.get_db_prep_save(field.pre_save(row, row._state.adding), connection)
        for row in rows
        for field in fields
    ]


def _execute(sql: str, parameters: list[Any]) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchall() if not sql.startswith("UPDATE") else []
