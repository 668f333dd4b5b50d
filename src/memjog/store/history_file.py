"""History in a home: one SQLite file."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.history import History, KeptChange
from memjog.store.versions import SqliteFormat

HISTORY = SqliteFormat(
    {
        "make the tables": (
            "CREATE TABLE steps ("
            "id INTEGER PRIMARY KEY AUTOINCREMENT, at, action, role, host, project, pending, undoes, undone)",
            "CREATE TABLE changes ("
            "step, scope, project, folder, repository, name, key, before, after, entry_number, entry)",
            "CREATE TABLE refused (fingerprint PRIMARY KEY) WITHOUT ROWID",
            "CREATE INDEX pending_steps ON steps (id) WHERE pending",
            "CREATE INDEX changes_by_step ON changes (step)",
            "CREATE INDEX changes_by_key ON changes (key, step)",
        ),
    }
)


def history_path(home: str) -> str:
    return os.path.join(home, "history.db")


class HistoryFile(History):
    """With no `path` it is empty, and lives in memory. Call `close` when done."""

    def __init__(self, path: str | None) -> None:
        self._path = path or ":memory:"
        if path:
            files.create_private(path)
        with self._faults_explained():
            self._db = sqlite3.connect(self._path, timeout=30)
        try:
            with self._faults_explained():
                self._db.execute("PRAGMA secure_delete = ON")
                HISTORY.upgrade(self._db, self._path)
        except MemjogError:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._faults_explained(), self._db:
            yield self._db

    @contextmanager
    def _faults_explained(self) -> Iterator[None]:
        """Unlike the index, history cannot be rebuilt, so its faults are for the person to see."""
        try:
            yield
        except sqlite3.OperationalError as error:
            raise MemjogError(f"{self._path}: {error}. Check the disk's space and permissions.") from None
        except sqlite3.DatabaseError as error:
            raise MemjogError(f"{self._path} is damaged ({error}). Move it aside to start a new one.") from None

    def _insert_step(self, sql: str, row: Sequence[object]) -> int:
        return self._db.execute(sql, row).lastrowid or 0

    def next_step(self) -> int:
        return int(self._rows("SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'steps'")[0][0])

    def erase(self, rows: Iterable[int], amended: Iterable[KeptChange]) -> None:
        super().erase(rows, amended)
        self._rows("VACUUM")  # or the file's free pages would keep what they held
