"""The ORM's statements, compiled once. Building one costs several times more than running it."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models import Field, Model, QuerySet
from django.db.models.base import ModelState

from crowd.postgres.base import DatabaseWrapper, Statement
from crowd.postgres.pipeline import Rows

Row = TypeVar("Row")
Id = int | str | None
PLACEHOLDER = 2_100_000_000  # and up: stand-ins for ids, and no constant of any query
CONVERTED = (models.DateField, models.DecimalField, models.JSONField)  # the rest is stored as it is


class Question(NamedTuple, Generic[Row]):
    statement: Statement
    read: Callable[[Rows], list[Row]]


class Prepared(Generic[Row]):
    """Decorates a function that builds a queryset; calling it then gives the list of rows.

    Positional arguments are ids or tokens. Keyword arguments shape the query, and each set of
    them is compiled by itself. The queryset gives whole models or `values_list` tuples, without
    `select_related`, `only` or `defer`.
    """

    def __init__(self, build: Callable[..., QuerySet[Any, Row]]) -> None:
        self.build = build
        self._compiled = lru_cache(maxsize=64)(self._compile)

    def __call__(self, *ids: Id, **shape: Hashable) -> list[Row]:
        return together(self.ask(*ids, **shape))[0]

    def first(self, *ids: Id, **shape: Hashable) -> Row | None:
        return next(iter(self(*ids, **shape)), None)

    def ask(self, *ids: Id, **shape: Hashable) -> Question[Row]:
        sql, places, read = self._compiled(len(ids), **shape)
        return Question((sql, [ids[place] for place in places]), read)

    def _compile(self, count: int, **shape: Hashable) -> tuple[str, list[int], Callable]:
        stand_ins = range(PLACEHOLDER, PLACEHOLDER + count)
        queryset = self.build(*stand_ins, **shape)
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        known = {str(stand_in): place for place, stand_in in enumerate(stand_ins)}
        places = [known[str(value)] for value in parameters if str(value) in known]
        # Constants go into the text, or a plan that is made once could use no partial index.
        quote = compiler.connection.schema_editor().quote_value
        sql %= tuple("%s" if str(v) in known else quote(v).replace("%", "%%") for v in parameters)
        converters = compiler.get_converters([column[0] for column in compiler.select])
        model = None if queryset.query.values_select else queryset.model
        names = [field.attname for field in _columns(queryset.model)]

        def read(rows: Rows) -> list[Any]:
            values = compiler.apply_converters(rows, converters) if converters else rows
            return [_instance(model, names, row) for row in values] if model else list(values)

        return sql, places, read


def together(*questions: Question[Any]) -> list[list[Any]]:
    """Answered in turn, in one round trip."""
    answers = _fetch(*[question.statement for question in questions])
    return [question.read(rows) for question, rows in zip(questions, answers, strict=True)]


def update(row: Model, *names: str) -> None:
    """As `row.save(update_fields=names)`, without signals."""
    sql, fields = _update_statement(type(row), names, '"{0}" = %s')
    _write((sql, [*_values([row], fields), row.pk]))


def add(model: type[Model], pk: int, amounts: Mapping[str, int]) -> None:
    """As `update(name=F(name) + amount)` on one row."""
    sql, fields = _update_statement(model, tuple(amounts), '"{0}" = "{0}" + %s')
    _write((sql, [*(amounts[field.attname] for field in fields), pk]))


def insert(*rows: Model) -> None:
    """As `bulk_create`, for a few rows of one model."""
    sql, fields = _insert_statement(type(rows[0]), len(rows))
    [keys] = _fetch((f'{sql} RETURNING "{rows[0]._meta.pk.column}"', _values(rows, fields)))
    for row, (pk,) in zip(rows, keys, strict=True):
        row.pk, row._state.adding = pk, False


def append(*rows: Model) -> None:
    """As `insert`, for rows whose ids are not needed."""
    sql, fields = _insert_statement(type(rows[0]), len(rows))
    _write((sql, _values(rows, fields)))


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
    return f'INSERT INTO "{meta.db_table}" ({columns}) VALUES {values}', fields


def _columns(model: type[Model]) -> Sequence[Field]:
    return model._meta.concrete_fields


def _instance(model: type[Model], names: list[str], values: Sequence[Any]) -> Model:
    """As `from_db`, which sets each field through its descriptor."""
    row, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    vars(row).update(zip(names, values, strict=True), _state=state)
    return row


def _values(rows: Sequence[Model], fields: list[Field]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [
        field.get_db_prep_save(field.pre_save(row, row._state.adding), connection)
        if isinstance(field, CONVERTED)
        else getattr(row, field.attname)
        for row in rows
        for field in fields
    ]


def _fetch(*statements: Statement) -> list[Rows]:
    connection = connections[DEFAULT_DB_ALIAS]
    if isinstance(connection, DatabaseWrapper):
        return connection.fetch(*statements)
    with connection.cursor() as cursor:
        return [cursor.execute(*statement).fetchall() for statement in statements]


def _write(statement: Statement) -> None:
    if isinstance(connection := connections[DEFAULT_DB_ALIAS], DatabaseWrapper):
        connection.write(statement)
    else:
        _fetch(statement)
