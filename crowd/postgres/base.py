"""Django's Postgres backend, with fewer round trips: each costs more than a short statement.

`BEGIN`, and writes whose result nobody reads, travel with the next statement or with `COMMIT`.
"""

from collections.abc import Sequence
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from crowd.postgres.pipeline import Pipeline, Rows

Statement = tuple[str, Sequence[Any]]  # with `%s` for each value
SESSION = {
    # Or a plan made while a table is new reads all of it, and large estimates start a compiler.
    "random_page_cost": "1.1",
    "jit": "off",
    # A host that vanishes must not keep its locks for hours.
    "tcp_keepalives_idle": "5s",
    "tcp_keepalives_interval": "2s",
}


class DatabaseWrapper(base.DatabaseWrapper):
    own_settings: dict[str, str] = {}  # of this thread's connection

    def init_connection_state(self) -> None:
        self._pipeline = Pipeline(self.connection)
        super().init_connection_state()
        settings = SESSION | self.own_settings
        self.connection.execute(";".join(f"SET {name} = '{settings[name]}'" for name in settings))

    def write(self, statement: Statement) -> None:
        """Within a transaction, a failure is raised by whatever sends it, at the latest its end."""
        self._add(statement)
        if not self.in_atomic_block:
            self._send()

    def fetch(self, *statements: Statement) -> list[Rows]:
        self._add(*statements)
        return self._send(len(statements))

    def create_cursor(self, name: str | None = None) -> Any:
        if self._pipeline.unsent:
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
        self._add(("BEGIN", ()))

    def _commit(self) -> None:
        self._add(("COMMIT", ()))
        self._send()

    def _rollback(self) -> None:
        if self.connection:
            self._pipeline.unsent.clear()
        super()._rollback()  # type: ignore[misc]

    def _add(self, *statements: Statement) -> None:
        self.close_if_health_check_failed()
        self.validate_no_broken_transaction()
        if self.connection is None:
            self.ensure_connection()
        with self.wrap_database_errors:
            for statement in statements:
                self._pipeline.add(*statement)

    def _send(self, answers: int = 0) -> list[Rows]:
        with self.wrap_database_errors:
            return self._pipeline.send(answers)
