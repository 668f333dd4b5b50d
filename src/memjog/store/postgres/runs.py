"""Runs' state and receipts in the database, so that any server can answer a run's next event."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from memjog.memory.text import printable
from memjog.store.postgres.connections import Connections
from memjog.store.postgres.scope import PREFIX
from memjog.store.project import file_label

if TYPE_CHECKING:
    from memjog.store.storage import ReceiptRow

RECEIPT_COLUMNS = "at, context, event, outcome, name, scope, rung, tokens, reason, action"
_WAIT_SECONDS = 10
_SECONDS_BETWEEN_PRUNINGS = 600


class DatabaseRun:
    """A run goes by the label that its file would have."""

    def __init__(self, db: Connections, label: str) -> None:
        self._db, self._label = db, label

    def get(self, context: str, key: str) -> str | None:
        sql = "SELECT value FROM run_state WHERE run = ? AND context = ? AND key = ?"
        return next((value for (value,) in self._db.execute(sql, (self._label, context, key))), None)

    def clear(self, context: str) -> None:
        self._db.execute("DELETE FROM run_state WHERE run = ? AND context = ?", (self._label, context))

    def commit(self, state: Mapping[tuple[str, str], str], receipts: Sequence[ReceiptRow], at: float = 0) -> bool:
        """It lasts once the transaction around it ends, which raises if it cannot."""
        if state or receipts:
            sql = "INSERT INTO runs VALUES (?, ?) ON CONFLICT (run) DO UPDATE SET changed = excluded.changed"
            self._db.execute(sql, (self._label, at or time.time()))
            self._db.executemany(
                "INSERT INTO run_state VALUES (?, ?, ?, ?)"
                " ON CONFLICT (run, context, key) DO UPDATE SET value = excluded.value",
                [(self._label, *place, value) for place, value in state.items()],
            )
            self._db.executemany(
                f"INSERT INTO receipts (run, {RECEIPT_COLUMNS}) VALUES (?{', ?' * len(RECEIPT_COLUMNS.split())})",
                [(self._label, *row[:-1], printable(row[-1])) for row in receipts],
            )
        return True


class DatabaseRuns:
    def __init__(self, db: Connections) -> None:
        self._db, self._next_pruning = db, 0.0

    @contextmanager
    def open(self, session: str) -> Iterator[DatabaseRun | None]:
        if not session:
            yield None
            return
        with self._db.transaction(_WAIT_SECONDS):
            self._db.lock(f"run:{file_label(session)}")
            yield DatabaseRun(self._db, file_label(session))

    def recorded(self, key: str) -> Iterator[tuple[str, float, str | None]]:
        first = "SELECT value FROM run_state WHERE run = runs.run AND key = ? ORDER BY context LIMIT 1"
        return iter(self._db.execute(f"SELECT run, changed, ({first}) FROM runs ORDER BY changed DESC", (key,)))

    def receipts(self, session: str) -> list[ReceiptRow]:
        sql = f"SELECT {RECEIPT_COLUMNS} FROM receipts WHERE run = ? ORDER BY number"
        return self._db.execute(sql, (file_label(session),))

    def pulse(self) -> str:
        return str(self._db.execute("SELECT max(changed) FROM runs")[0][0])

    def prune(self, cutoff: float, session: str) -> bool:
        """It looks at every tenant's runs, so it is done only now and then, and waits for none of them."""
        if time.monotonic() < self._next_pruning:
            return False
        self._next_pruning, own = time.monotonic() + _SECONDS_BETWEEN_PRUNINGS, file_label(session)
        over = "SELECT run FROM runs WHERE changed < ? AND run != ? FOR UPDATE SKIP LOCKED"
        self._db.execute(f"DELETE FROM runs WHERE run IN ({over})", (cutoff, own))
        abandoned = self._db.execute(
            "SELECT folder FROM folders f WHERE folder ^@ 'sessions/' AND split_part(folder, '/', 2) != ?"
            " AND NOT EXISTS (SELECT 1 FROM runs WHERE run = split_part(folder, '/', 2))"
            " AND NOT EXISTS (SELECT 1 FROM files WHERE folder = f.folder AND written >= ?) LIMIT 1000",
            (own, int(cutoff * 1e9)),
        )
        free = [folder for (folder,) in abandoned if self._db.try_lock(PREFIX + folder)]
        for table in ("files", "folders"):
            self._db.execute(f"DELETE FROM {table} WHERE folder = ANY(?)", (free,))
        return bool(free)

    def erase(self, names_it: Callable[[object], bool]) -> None:
        receipts = self._db.stream("SELECT run, number, name, reason, action FROM receipts")
        gone = [(run, number) for run, number, *texts in receipts if any(map(names_it, texts))]
        state = self._db.stream("SELECT run, context, key, value FROM run_state WHERE key != 'about'")
        stale = [(run, context, key) for run, context, key, value in state if names_it(value)]
        self._db.executemany("DELETE FROM receipts WHERE run = ? AND number = ?", gone)
        self._db.executemany("DELETE FROM run_state WHERE run = ? AND context = ? AND key = ?", stale)
        touched = list({row[0] for row in [*gone, *stale]})
        self._db.execute("DELETE FROM run_state WHERE key IN ('jogs', 'topic') AND run = ANY(?)", (touched,))
