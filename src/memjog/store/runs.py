"""Runs in a home. Each has an SQLite file, whose transaction is what puts its parallel tool calls in order."""

from __future__ import annotations

import os
from contextlib import closing, contextmanager, nullcontext, suppress

from memjog.errors import MemjogError
from memjog.store import files, sqlite
from memjog.store.locks import is_busy
from memjog.store.project import file_label
from memjog.store.versions import SqliteFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence
    from contextlib import AbstractContextManager
    from typing import Any

    from memjog.store.storage import ReceiptRow

_WAIT_SECONDS = 10.0
"""Longer than any call of the run holds it, or that call would cost the others their steps. A host waits for 20."""
RUN = SqliteFormat(
    {
        "make the tables": (
            "CREATE TABLE state (context, key, value, PRIMARY KEY (context, key)) WITHOUT ROWID",
            "CREATE TABLE receipts (at, context, event, outcome, name, scope, rung, tokens, reason)",
        ),
        "keep the action that a receipt is about": (
            "CREATE TABLE IF NOT EXISTS actions (receipt INTEGER PRIMARY KEY, excerpt)",
        ),
    }
)


def runs_folder(home: str) -> str:
    return os.path.join(home, "receipts")


def run_path(home: str, session: str) -> str:
    return os.path.join(runs_folder(home), file_label(session) + ".db")


class RunFile:
    def __init__(self, db: sqlite.Connection) -> None:
        self._db = db

    def get(self, context: str, key: str) -> str | None:
        row = self._db.execute("SELECT value FROM state WHERE context = ? AND key = ?", (context, key)).fetchone()
        return row[0] if row else None

    def clear(self, context: str) -> None:
        self._db.execute("DELETE FROM state WHERE context = ?", (context,))

    def commit(self, state: Mapping[tuple[str, str], str], receipts: Sequence[ReceiptRow]) -> bool:
        try:
            self._db.executemany("REPLACE INTO state VALUES (?, ?, ?)", [(*at, value) for at, value in state.items()])
            for *columns, action in receipts:
                row = self._db.execute("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", columns).lastrowid
                if action:
                    self._db.execute("REPLACE INTO actions VALUES (?, ?)", (row, action))
            self._db.execute("COMMIT")
        except sqlite.Error:
            return False
        return True


class RunFiles:
    def __init__(self, home: str) -> None:
        self._home, self._folder = home, runs_folder(home)

    def path(self, label: str) -> str:
        return os.path.join(self._folder, f"{label}.db")

    def open(self, session: str) -> AbstractContextManager[RunFile | None]:
        return opened(run_path(self._home, session)) if session else nullcontext()

    def recorded(self, key: str) -> Iterator[tuple[str, float, str | None]]:
        for changed, label in sorted(((time, label) for label, time in self._times().items()), reverse=True):
            rows = _rows(self.path(label), "SELECT value FROM state WHERE key = ? ORDER BY context LIMIT 1", key)
            yield label, changed, rows[0][0] if rows else None

    def receipts(self, session: str) -> list[ReceiptRow]:
        return _receipts(run_path(self._home, session))

    def pulse(self) -> str:
        return str(sorted(self._times().values())[-100:])

    def prune(self, cutoff: float, session: str) -> bool:
        own, sessions, any_scope = file_label(session), os.path.join(self._home, "sessions"), False
        with suppress(OSError):  # another hook may be at it too, and the next start tries again
            for label, changed in self._times().items():
                if label != own and changed < cutoff:
                    files.remove(self.path(label))
            for label in files.children(sessions):
                folder = os.path.join(sessions, label)
                if label != own and not os.path.exists(self.path(label)) and _last_change(folder) < cutoff:
                    import shutil

                    shutil.rmtree(folder)
                    any_scope = True
        return any_scope

    def erase(self, names_it: Callable[[object], bool]) -> None:
        for path in (os.path.join(self._folder, name) for name in files.children(self._folder)):
            try:
                with closing(sqlite.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)) as db:
                    RUN.upgrade(db, path)
                    _erase(db, names_it)
            except (sqlite.DatabaseError, MemjogError):
                files.remove(path)

    def _times(self) -> dict[str, float]:
        times = {}
        for name in (name for name in files.children(self._folder) if name.endswith(".db")):
            with suppress(FileNotFoundError):  # pruned just now
                times[name.removesuffix(".db")] = os.path.getmtime(os.path.join(self._folder, name))
        return times


@contextmanager
def opened(path: str) -> Iterator[RunFile | None]:
    """None if the file cannot be had. A damaged one is begun afresh."""
    db = _begin(path)
    try:
        yield RunFile(db) if db else None
    finally:
        if db:
            db.close()


def contents(path: str) -> tuple[dict[tuple[str, str], str], list[ReceiptRow]]:
    state = _rows(path, "SELECT context, key, value FROM state")
    return {(context, key): value for context, key, value in state}, _receipts(path)


def _receipts(path: str) -> list[ReceiptRow]:
    actions = dict(_rows(path, "SELECT receipt, excerpt FROM actions"))
    rows: list[Any] = _rows(path, "SELECT rowid, * FROM receipts ORDER BY rowid")
    return [(*row[1:], actions.get(row[0], "")) for row in rows]


def _erase(db: sqlite.Connection, names_it: Callable[[object], bool]) -> None:
    db.create_function("names_it", 1, names_it, deterministic=True)
    db.execute("DELETE FROM receipts WHERE names_it(name) OR names_it(reason)")
    db.execute("DELETE FROM actions WHERE receipt NOT IN (SELECT rowid FROM receipts) OR names_it(excerpt)")
    db.execute("DELETE FROM state WHERE key != 'about' AND names_it(value)")
    db.execute("DELETE FROM state WHERE key IN ('jogs', 'topic')")  # the words that prompts shared with any memory
    if db.total_changes or db.execute("PRAGMA freelist_count").fetchone()[0]:
        db.execute("VACUUM")


def _last_change(folder: str) -> float:
    paths = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return max(map(os.path.getmtime, paths), default=os.path.getmtime(folder))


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
            RUN.upgrade(db, path)
            db.execute("SELECT count(*) FROM state").fetchone()
        except MemjogError:  # a newer release's
            db.close()
            return None
        except sqlite.DatabaseError as error:
            db.close()
            if is_busy(error):
                return None
            with suppress(OSError):
                files.remove(path)
        else:
            return db
    return None
