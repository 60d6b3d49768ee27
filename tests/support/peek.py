import sqlite3
from contextlib import closing
from pathlib import Path


def peek(install, query):
    """Reads an install's SQLite database, without the seconds that starting Django takes."""
    path = Path(install.env["EPITHET_DATA"]) / "epithet.sqlite3"
    with closing(sqlite3.connect(path, timeout=30)) as database:
        return database.execute(query).fetchall()
