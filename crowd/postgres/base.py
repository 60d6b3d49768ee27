"""Django's Postgres backend, with fewer round trips: each costs more than a short statement.

`BEGIN`, and writes whose result nobody reads, travel with the next statement or with `COMMIT`.
"""

from collections.abc import Sequence
from typing import Any

import psycopg
from django.db.backends.postgresql import base

Statement = tuple[str, Sequence[Any]]  # with `%s` for each value
Rows = list[tuple[Any, ...]]
TIMESTAMP = "timestamptz"


class DatabaseWrapper(base.DatabaseWrapper):
    lock_milliseconds = 0  # how long this thread waits for a lock; 0 is without end

    def init_connection_state(self) -> None:
        self._unsent: list[Statement] = []
        self._calls: dict[str, str] = {}
        self._batch_cursor = cursor = psycopg.ClientCursor(self.connection)
        # Django's loader is the same for a UTC connection, but written in Python.
        oid = psycopg.adapters.types[TIMESTAMP].oid
        cursor.adapters.register_loader(oid, psycopg.adapters.get_loader(oid, cursor.format))  # type: ignore[arg-type]
        super().init_connection_state()
        if self.lock_milliseconds:
            cursor.execute("SET lock_timeout = %s", [self.lock_milliseconds])

    def write(self, statement: Statement) -> None:
        """Within a transaction, a failure is raised by whatever sends it, at the latest its end."""
        self._get_ready()
        call = self._as_call(statement)
        self._unsent.append(call)
        if not self.in_atomic_block:
            self._send()

    def fetch(self, *statements: Statement) -> list[Rows]:
        self._get_ready()
        calls = [self._as_call(statement) for statement in statements]
        first = len(self._unsent)
        self._unsent += calls
        self._send()
        cursor = self._batch_cursor
        return [cursor.set_result(first + at).fetchall() for at in range(len(statements))]

    def create_cursor(self, name: str | None = None) -> Any:
        self._send()
        return super().create_cursor(name)

    def is_usable(self) -> bool:
        """Without a round trip: a server that has gone left its last words and closed the line."""
        try:
            self.connection.pgconn.consume_input()
            self.connection.pgconn.consume_input()
        except psycopg.Error:
            return False
        return True

    def _start_transaction_under_autocommit(self) -> None:
        self._unsent.append(("BEGIN", ()))

    def _commit(self) -> None:
        self._unsent.append(("COMMIT", ()))
        self._send()

    def _rollback(self) -> None:
        self._unsent.clear()
        super()._rollback()  # type: ignore[misc]

    def _get_ready(self) -> None:
        self.close_if_health_check_failed()
        if self.connection is None or self.needs_rollback:
            self.ensure_connection()
            self.validate_no_broken_transaction()

    def _as_call(self, statement: Statement) -> Statement:
        """Postgres then plans each statement once for a connection."""
        sql, values = statement
        if sql not in self._calls:
            name, count = f"epithet_{len(self._calls)}", len(values)
            numbered = sql % tuple(f"${number + 1}" for number in range(count))
            self._unsent.append((f"PREPARE {name} AS {numbered}".replace("%", "%%"), ()))
            self._send()
            self._calls[sql] = f"EXECUTE {name}" + f"({', '.join(['%s'] * count)})" * bool(count)
        return self._calls[sql], values

    def _send(self) -> None:
        if self._unsent:
            texts, values = zip(*self._unsent, strict=True)
            self._unsent.clear()
            with self.wrap_database_errors:
                self._batch_cursor.execute(";".join(texts), [v for own in values for v in own])
