"""Prepared statements in libpq's pipeline mode. A cursor's layers cost more than a statement."""

from collections.abc import Sequence
from typing import Any

import psycopg
from psycopg import adapt, errors, generators, pq
from psycopg.abc import PQGen
from psycopg.pq.abc import PGconn, PGresult

Call = tuple[bytes, Sequence[Any]]
Rows = list[tuple[Any, ...]]


class Pipeline:
    def __init__(self, connection: psycopg.Connection) -> None:
        self.connection = connection
        self.unsent: list[Call] = []
        self._names: dict[str, bytes] = {}
        context = connection.cursor()
        # Django's loader gives the same on a UTC connection, but is written in Python.
        oid = psycopg.adapters.types["timestamptz"].oid
        loader = psycopg.adapters.get_loader(oid, pq.Format.TEXT)
        context.adapters.register_loader(oid, loader)  # type: ignore[arg-type]
        self._values = adapt.Transformer(context)

    def add(self, sql: str, values: Sequence[Any] = ()) -> None:
        name = self._names.get(sql) or self._prepare(sql, len(values))
        as_text = self._values.dump_sequence(values, [adapt.PyFormat.TEXT] * len(values))
        self.unsent.append((name, as_text))

    def send(self, answers: int = 0) -> list[Rows]:
        """Run all that was added in one round trip, and give the rows of the last few."""
        calls, self.unsent = self.unsent, []
        results = self._run(_exchange(self.connection.pgconn, calls))
        return [self._rows(result) for result in results[len(calls) - answers : len(calls)]]

    def _prepare(self, sql: str, count: int) -> bytes:
        name, line = b"epithet_%d" % len(self._names), self.connection.pgconn
        line.send_prepare(name, (sql % tuple(f"${at + 1}" for at in range(count))).encode())
        self._run(generators.execute(line))
        self._names[sql] = name
        return name

    def _run(self, exchange: PQGen[list[PGresult]]) -> list[PGresult]:
        try:
            results = self.connection.wait(exchange)
        except BaseException:
            self.connection.close()  # nobody knows how far it got
            raise
        for result in results:
            if result.status == pq.ExecStatus.FATAL_ERROR:
                raise errors.error_from_result(result)
        return results

    def _rows(self, result: PGresult) -> Rows:
        self._values.set_pgresult(result)
        return self._values.load_rows(0, result.ntuples, tuple)


def _exchange(line: PGconn, calls: list[Call]) -> PQGen[list[PGresult]]:
    line.enter_pipeline_mode()
    for name, values in calls:
        line.send_query_prepared(name, values)
    line.pipeline_sync()
    yield from generators.send(line)
    results: list[PGresult] = []
    while not results or results[-1].status != pq.ExecStatus.PIPELINE_SYNC:
        if not (more := (yield from generators.fetch_many(line))):
            raise psycopg.OperationalError("The database closed the connection.")
        results += more
    line.exit_pipeline_mode()
    return results
