"""The storage of a service. A write is one transaction, which locks only the scopes that it touches."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from memjog.store.caller import Caller
from memjog.store.edits import FileEdit, Listings
from memjog.store.history import History
from memjog.store.postgres.connections import Connections
from memjog.store.postgres.history import DatabaseHistory
from memjog.store.postgres.runs import DatabaseRuns
from memjog.store.postgres.scope import PREFIX, DatabaseScope
from memjog.store.scope import Scope
from memjog.store.storage import Storage


class DatabaseStorage(Storage):
    is_local = False
    runs: DatabaseRuns

    def __init__(self, url: str) -> None:
        self.db = Connections(url)
        self.runs = DatabaseRuns(self.db)
        self._last_read: tuple[str, int, bytes] = "", 0, b""

    def close(self) -> None:
        self.db.close()

    def path(self, key: str) -> str:
        return PREFIX + key

    def scope(self, name: str, key: str, address: str = "") -> DatabaseScope:
        return DatabaseScope(self.db, name, key, address)

    def read(self, key: str) -> bytes | None:
        """Every request reads the tokens, which may be many, so what has not changed is not fetched again."""
        last_key, last_written, last_data = self._last_read
        sql = "SELECT written, CASE WHEN written != ? THEN data END FROM records WHERE key = ?"
        for written, fetched in self.db.execute(sql, (last_written if key == last_key else -1, key)):
            data: bytes = last_data if fetched is None else fetched
            self._last_read = key, written, data
            return data
        return None

    def write(self, key: str, data: bytes, written: int | None = None) -> None:
        """A record's time always moves on, whatever this server's clock says, since `read` goes by it."""
        self.db.execute(
            "INSERT INTO records VALUES (?, ?, ?) ON CONFLICT (key)"
            " DO UPDATE SET data = excluded.data, written = greatest(excluded.written, records.written + 1)",
            (key, data, time.time_ns() if written is None else written),
        )

    def remove(self, key: str) -> bool:
        return bool(self.db.execute("DELETE FROM records WHERE key = ? RETURNING 1", (key,)))

    def children(self, key: str) -> list[str]:
        sql = (
            "SELECT DISTINCT split_part(substr(key, length(?) + 2), '/', 1)"
            " FROM (SELECT key FROM records UNION ALL SELECT folder FROM folders) AS keys WHERE key > ? AND key < ?"
        )
        rows = self.db.execute(sql, (key, f"{key}/", f"{key}0"))  # `0` is the character after `/`
        return sorted(name for (name,) in rows if not name.startswith("."))

    def has_folder(self, key: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM folders WHERE folder = ?", (key,)))

    def written_at(self, key: str) -> int:
        return sum(written for (written,) in self.db.execute("SELECT written FROM records WHERE key = ?", (key,)))

    def recover(self) -> None:
        """PostgreSQL rolls back the transaction of a writer that dies."""

    def connected(self) -> AbstractContextManager[object]:
        return self.db.held()

    def write_lock(self, wait: float) -> AbstractContextManager[object]:
        return self.db.transaction(wait)

    def claim(self, what: Scope | str) -> None:
        self.db.lock(self.path(what) if isinstance(what, str) else what.folder)

    def history(self) -> AbstractContextManager[History]:
        return nullcontext(DatabaseHistory(self.db))

    def writable_history(self) -> AbstractContextManager[History]:
        return self.history()

    def land(
        self, history: History, action: str, by: Caller, edits: Sequence[FileEdit], undoes: int | None
    ) -> tuple[int, list[str]]:
        listings = Listings(edits)
        step = history.begin(action, by, listings.edits, undoes)
        self._put(edits, listings)
        history.finish(step)
        return step, []

    def expect_more(self, step: int | None) -> None:
        """All of its parts are in one transaction."""

    def erase(self, removals: Sequence[FileEdit]) -> None:
        self._put(removals, Listings(removals))
        while Listings(removals).changed():  # a file may be listed twice
            self._put([], Listings(removals))

    def _put(self, edits: Sequence[FileEdit], listings: Listings) -> None:
        contents: dict[str, dict[str, bytes | None]] = defaultdict(dict)
        for edit in edits:
            contents[edit.scope.folder][edit.file] = edit.after
        for change in listings.changed():
            contents[change.scope.folder][change.file] = change.listing.to_bytes()
        for folder, files in contents.items():
            no_newer = (edit.file for edit in edits if edit.scope.folder == folder and edit.only_cues)
            self.scope("", folder.removeprefix(PREFIX)).write(files, dict.fromkeys(no_newer))
