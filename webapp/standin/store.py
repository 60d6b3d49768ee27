"""Records live in memory and are written through to SQLite, one row for each change."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

from webapp.standin import records
from webapp.standin.records import Record, Refusal, Setting, Submission

R = TypeVar("R", bound=Record)


class Table(Generic[R]):
    """Iterates oldest first."""

    def __init__(self, db: sqlite3.Connection, model: type[R]) -> None:
        self.db, self.name = db, model.__name__.lower()
        db.execute(f"CREATE TABLE IF NOT EXISTS {self.name} (id TEXT PRIMARY KEY, json TEXT)")
        stored = db.execute(f"SELECT id, json FROM {self.name} ORDER BY rowid")
        self.rows = {id: model.model_validate_json(json) for id, json in stored}

    def __iter__(self) -> Iterator[R]:
        return iter(self.rows.values())

    def __getitem__(self, id: str) -> R:
        if id not in self.rows:
            raise Refusal(f"No such {self.name}.", 404)
        return self.rows[id]

    def put(self, row: R) -> R:
        self.rows[row.id] = row
        self.db.execute(
            f"INSERT INTO {self.name} VALUES (?, ?)"
            " ON CONFLICT (id) DO UPDATE SET json = excluded.json",
            (row.id, row.model_dump_json()),
        )
        return row

    def delete(self, id: str) -> None:
        del self.rows[self[id].id]
        self.db.execute(f"DELETE FROM {self.name} WHERE id = ?", (id,))


class Store:
    """Only the server's thread touches it, and commits after each request."""

    def __init__(self, path: Path | None) -> None:
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
        self.db = sqlite3.connect(path or ":memory:", check_same_thread=False)
        self.db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
        self.projects = Table(self.db, records.Project)
        self.studies = Table(self.db, records.Study)
        self.submissions = Table(self.db, Submission)
        self.quotes = Table(self.db, records.Quote)
        self.payments = Table(self.db, records.Payment)
        self.subscriptions = Table(self.db, records.Subscription)
        self.settings = Table(self.db, Setting)
        self.listeners: list[Callable[[Submission], None]] = []  # told of each new status
        self.skipped = 0.0  # seconds by which tests have moved the clock

    def now(self) -> float:
        return time.time() + self.skipped

    def submissions_of(self, *study_ids: str) -> list[Submission]:
        return [each for each in self.submissions if each.study_id in study_ids]

    def setting(self, name: str, default: Any = None) -> Any:
        return self.settings[name].value if name in self.settings.rows else default

    def set(self, name: str, value: Any) -> Any:
        return self.settings.put(Setting(id=name, value=value)).value
