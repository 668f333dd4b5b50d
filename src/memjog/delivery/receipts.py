"""What each context of a run was given, and why: a small SQLite file for each run.

The same file holds what a context has seen so far, and its transaction is what keeps parallel
tool calls from delivering one memory twice.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import contextmanager, suppress

from memjog.memory.text import printable
from memjog.store import files, sqlite
from memjog.store.locks import is_busy
from memjog.store.project import file_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from memjog.index.cards import Card

_WAIT_SECONDS = 2.0
_SCHEMA = (
    "CREATE TABLE state (context, key, value, PRIMARY KEY (context, key)) WITHOUT ROWID",
    "CREATE TABLE receipts (at, context, event, outcome, name, scope, rung, tokens, reason)",
    f"PRAGMA user_version = {files.VERSION}",
)


def runs_folder(home: str) -> str:
    return os.path.join(home, "receipts")


def run_path(home: str, session: str) -> str:
    return os.path.join(runs_folder(home), file_label(session) + ".db")


class Context:
    """One agent's window. Changes to what `state` returns are kept. One that is not `lasting` forgets them."""

    def __init__(self, db: sqlite.Connection | None = None, subagent: str = "") -> None:
        self._db, self._id = db, printable(subagent)
        self._loaded: dict[str, tuple[str, dict[str, Any]]] = {}
        self.lasting = db is not None
        self.receipts: list[tuple[float, str, str, str, str, str, str, int, str]] = []

    def state(self, key: str) -> dict[str, Any]:
        if key not in self._loaded:
            sql = "SELECT value FROM state WHERE context = ? AND key = ?"
            row = self._db.execute(sql, (self._id, key)).fetchone() if self._db else None
            text = row[0] if row else "{}"
            self._loaded[key] = text, json.loads(text)
        return self._loaded[key][1]

    def begin_anew(self) -> None:
        self._loaded = {}
        if self._db:
            self._db.execute("DELETE FROM state WHERE context = ?", (self._id,))

    def note(self, on: str, outcome: str, card: Card | None, reason: str, rung: str = "", tokens: int = 0) -> None:
        """Make a receipt. It names a memory but never quotes it."""
        name, scope = (card.name, card.scope.name) if card else ("", "")
        self.receipts.append((time.time(), self._id, on, outcome, name, scope, rung, tokens, printable(reason)))

    def keep(self) -> None:
        if self._db:
            for key, (before, value) in self._loaded.items():
                if (after := json.dumps(value)) != before:
                    self._db.execute("REPLACE INTO state VALUES (?, ?, ?)", (self._id, key, after))
            if self.receipts:
                self._db.executemany("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", self.receipts)
            self._db.execute("COMMIT")


@contextmanager
def open_context(home: str, session: str, subagent: str) -> Iterator[Context]:
    """The context, with its run to itself; one that forgets if the run is unknown or cannot be had."""
    path = run_path(home, session)
    db = _begin(path) if session else None
    try:
        context = Context(db, subagent)
        yield context
        try:
            context.keep()
        except sqlite.Error:
            context.lasting = False
    finally:
        if db:
            db.close()


def note_compaction(home: str, session: str) -> None:
    """For a host with no event after compaction: holds apply again at once, and the briefing comes when it can."""
    with open_context(home, session, "") as context:
        context.begin_anew()
        context.state("context")["briefing"] = "owed"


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
