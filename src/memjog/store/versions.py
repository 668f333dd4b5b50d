"""How durable state is versioned. Each format has a version of its own, and named migrations that lead up to it.

A format's migrations are append-only: one that was released is never changed or taken out, since any home may
have stopped there. Every release refuses a version that it does not know, and a person's other machine may run
an older one. So a key or an index that older releases can pass over needs no migration, and must not get one.
"""

from __future__ import annotations

import json

from memjog.errors import MemjogError
from memjog.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from memjog.store import sqlite

    Record = dict[str, Any]


class DamagedError(MemjogError):
    """A record cannot be read, as after a power cut or a slip in an editor."""


class RecordFormat:
    """A kind of JSON record. Its version is 1, and one more for each migration.

    `keys` gives the type of each key that readers rely on, and `advice` what to do about a damaged record.
    A migration takes a record of the version before it, and is applied whenever such a one is read.
    """

    def __init__(
        self,
        keys: Mapping[str, type] | None = None,
        *,
        advice: str = "Mend it, or delete it to start that record afresh.",
        migrations: Mapping[str, Callable[[Record], Record]] | None = None,
    ) -> None:
        self._keys, self._advice, self._migrations = keys or {}, advice, list((migrations or {}).values())
        self.version = 1 + len(self._migrations)

    def parse(self, data: bytes | None, where: str) -> Record:
        """The record at the current version; an empty one for None. `where` names it in an error."""
        if data is None:
            return {}
        try:
            record: Record = json.loads(data)
            version = record.pop("version")
            check_version(where, version, self.version)
            for migration in self._migrations[version - 1 :]:
                record = migration(record)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise self.damaged(where) from None
        if not all(isinstance(record[key], kind) for key, kind in self._keys.items() if key in record):
            raise self.damaged(where)
        return record

    def dump(self, record: Mapping[str, Any]) -> bytes:
        return json.dumps({"version": self.version, **record}, indent=1).encode() + b"\n"

    def damaged(self, where: str) -> DamagedError:
        return DamagedError(f"{where} is damaged. {self._advice}")

    def read(self, path: str) -> Record:
        """For state that belongs to this machine. What a server shares goes through a `Storage`."""
        return self.parse(files.read(path), path)

    def write(self, path: str, record: Mapping[str, Any], *, durable: bool = True) -> None:
        files.write(path, self.dump(record), durable=durable)


class SqliteFormat:
    """A kind of SQLite file. Each migration is a list of statements, and the first makes the tables."""

    def __init__(self, migrations: Mapping[str, tuple[str, ...]]) -> None:
        self._migrations = list(migrations.values())
        self.version = len(self._migrations)

    def upgrade(self, db: sqlite.Connection, path: str) -> None:
        """Bring the file to the current version, whole or not at all, and within the caller's transaction if any."""
        if self._version_of(db, path) == self.version:
            return
        is_own = not db.in_transaction
        if is_own:
            db.execute("BEGIN IMMEDIATE")
        try:
            for statements in self._migrations[self._version_of(db, path) :]:  # another process may have been first
                for statement in statements:
                    db.execute(statement)
            db.execute(f"PRAGMA user_version = {self.version}")
        except BaseException:
            db.rollback()
            raise
        if is_own:
            db.commit()

    def _version_of(self, db: sqlite.Connection, path: str) -> int:
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        check_version(path, version, self.version)
        return version


def check_version(where: str, version: int, known: int) -> None:
    if version > known:
        raise MemjogError(f"{where} was written by a newer memjog (format {version}). Upgrade memjog.")
