"""What is kept of each run: its state, as JSON under a context and a key, and its receipts. Each has an SQLite file.

The file's transaction is what puts a run's parallel tool calls in order.
"""

from __future__ import annotations

import os
from contextlib import closing, contextmanager, suppress

from memjog.store import files, sqlite
from memjog.store.locks import is_busy
from memjog.store.project import file_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    ReceiptRow = tuple[float, str, str, str, str, str, str, int, str, str]
    """At, context, event, outcome, name, scope, rung, tokens, reason and action."""

_WAIT_SECONDS = 2.0
_SCHEMA = (
    "CREATE TABLE state (context, key, value, PRIMARY KEY (context, key)) WITHOUT ROWID",
    "CREATE TABLE receipts (at, context, event, outcome, name, scope, rung, tokens, reason)",
    "PRAGMA user_version = 1",
)
# Release 0.1.0 counts the columns of `receipts`, so what a receipt quotes has a table of its own.
_ACTIONS = "CREATE TABLE IF NOT EXISTS actions (receipt INTEGER PRIMARY KEY, excerpt)"


def runs_folder(home: str) -> str:
    return os.path.join(home, "receipts")


def run_path(home: str, session: str) -> str:
    return os.path.join(runs_folder(home), file_label(session) + ".db")


class OpenRun:
    """A run that this process has to itself. Nothing lasts unless it is committed."""

    def __init__(self, db: sqlite.Connection) -> None:
        self._db = db

    def get(self, context: str, key: str) -> str | None:
        row = self._db.execute("SELECT value FROM state WHERE context = ? AND key = ?", (context, key)).fetchone()
        return row[0] if row else None

    def clear(self, context: str) -> None:
        self._db.execute("DELETE FROM state WHERE context = ?", (context,))

    def commit(self, state: Mapping[tuple[str, str], str], receipts: Sequence[ReceiptRow]) -> bool:
        """Returns whether it could be kept."""
        try:
            self._db.executemany("REPLACE INTO state VALUES (?, ?, ?)", [(*at, value) for at, value in state.items()])
            for *columns, action in receipts:
                row = self._db.execute("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", columns).lastrowid
                if action:
                    self._db.execute(_ACTIONS)
                    self._db.execute("REPLACE INTO actions VALUES (?, ?)", (row, action))
            self._db.execute("COMMIT")
        except sqlite.Error:
            return False
        return True


@contextmanager
def open_run(home: str, session: str) -> Iterator[OpenRun | None]:
    """None if there is no session, or its file cannot be had. A damaged one is begun afresh."""
    db = _begin(run_path(home, session)) if session else None
    try:
        yield OpenRun(db) if db else None
    finally:
        if db:
            db.close()


def recorded(home: str, key: str) -> Iterator[tuple[str, float, str | None]]:
    """For each run, newest first: its file's label, when it last changed, and its first state under the key."""
    folder = runs_folder(home)
    times = {}
    for name in files.children(folder):
        with suppress(FileNotFoundError):  # pruned just now
            times[name] = os.path.getmtime(os.path.join(folder, name))
    for name in sorted((name for name in times if name.endswith(".db")), key=lambda name: (times[name], name))[::-1]:
        rows = _rows(os.path.join(folder, name), "SELECT value FROM state WHERE key = ? ORDER BY context LIMIT 1", key)
        yield name.removesuffix(".db"), times[name], rows[0][0] if rows else None


def receipts(home: str, session: str) -> list[ReceiptRow]:
    """Oldest first."""
    path = run_path(home, session)
    actions = dict(_rows(path, "SELECT receipt, excerpt FROM actions"))
    rows: list[Any] = _rows(path, "SELECT rowid, * FROM receipts ORDER BY rowid")
    return [(*row[1:], actions.get(row[0], "")) for row in rows]


def _rows(path: str, sql: str, *parameters: object) -> list[Any]:
    if not os.path.exists(path):  # connecting would create it
        return []
    try:
        with closing(sqlite.connect(path, timeout=5)) as db:
            return db.execute(sql, parameters).fetchall()
    except sqlite.DatabaseError:
        return []  # damaged, or made a moment ago; the hook starts a damaged one afresh


def _begin(path: str) -> sqlite.Connection | None:
    for _ in range(2):
        try:
            files.create_private(path)
            db = sqlite.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
        except (OSError, sqlite.Error):
            return None
        try:
            # Losing a run's state costs at worst a memory delivered twice, so nothing here waits for the disk.
            db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; BEGIN IMMEDIATE")
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                for statement in _SCHEMA:
                    db.execute(statement)
            db.execute("SELECT count(*) FROM state").fetchone()
        except sqlite.DatabaseError as error:
            db.close()
            if is_busy(error):
                return None
            with suppress(OSError):
                files.remove(path)
        else:
            return db
    return None
