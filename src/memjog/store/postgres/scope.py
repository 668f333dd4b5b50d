"""A scope as rows of a table, each of which holds one Markdown file."""

from __future__ import annotations

import errno
import io
import secrets
import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import BinaryIO

from memjog.store import reading
from memjog.store.postgres.connections import Connections
from memjog.store.reading import Loaded
from memjog.store.scope import STAMP_RANGE, Scan, Scope
from memjog.store.spellings import Spellings

PREFIX = "database:"
"""Before a key, wherever a home would show a path."""
_FILES_PER_QUERY = 100


class DatabaseScope(Scope):
    """`place` is the key of the folder that it would have in a home."""

    def __init__(self, db: Connections, name: str, place: str, address: str = "") -> None:
        super().__init__(name, PREFIX + place, address=address)
        self._db, self.place = db, place

    def overlays(self) -> Scope:
        overlays = DatabaseScope(self._db, self.name, f"{self.place}/.overlays", f"overlays:{self.address}")
        overlays.is_overlays = True
        return overlays

    def path(self, file: str) -> str:
        return f"{self.folder}/{file}"

    def safe_path(self, file: str) -> str:
        return self.path(file)

    def digest(self) -> int:
        rows = self._db.execute("SELECT digest FROM folders WHERE folder = ?", (self.place,))
        return int(rows[0][0]) if rows else 0

    def scan(self) -> Scan:
        scan = Scan()
        scan.stamps = dict(self._db.execute("SELECT file, stamp FROM files WHERE folder = ?", (self.place,)))
        return scan

    def latest(self, count: int) -> dict[str, int]:
        sql = "SELECT file, stamp FROM files WHERE folder = ? ORDER BY serial DESC LIMIT ?"
        return dict(self._db.execute(sql, (self.place, count)))

    def read(self, file: str) -> bytes | None:
        rows = self._db.execute("SELECT data FROM files WHERE folder = ? AND file = ?", (self.place, file))
        return rows[0][0] if rows else None

    def open(self, file: str) -> BinaryIO:
        data = self.read(file)
        if data is None:
            raise FileNotFoundError(errno.ENOENT, "No such file", self.path(file))
        return io.BytesIO(data)

    def exists(self, file: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM files WHERE folder = ? AND file = ?", (self.place, file)))

    def reaches(self, path: str) -> bool:
        return path.startswith(self.path("")) and self.exists(path.removeprefix(self.path("")))

    def spellings(self) -> Spellings:
        def children(prefix: str) -> list[str]:
            name = "split_part(substr(file, length(?) + 1), '/', 1)"
            sql = f"SELECT DISTINCT {name} FROM files WHERE folder = ? AND file ^@ ?"
            return [name for (name,) in self._db.execute(sql, (prefix, self.place, prefix))]

        return Spellings(children)

    def load(self, files: Iterable[str], hints: dict[str, str]) -> Iterator[Loaded]:
        sql = "SELECT file, data, written FROM files WHERE folder = ? AND file = ANY(?)"
        remaining = iter(files)
        while some := list(islice(remaining, _FILES_PER_QUERY)):
            found = {file: (data, written / 1e9) for file, data, written in self._db.execute(sql, (self.place, some))}
            for file in some:
                if file in found:
                    yield reading.parsed(file, self.path(file), hints.get(file, ""), self.exists, *found[file])
                else:  # removed just now, which the scope's digest tells the next reader
                    yield Loaded(file)

    def write(self, contents: Mapping[str, bytes | None], times: Mapping[str, int | None]) -> None:
        """None removes a file. Its time is now, unless `times` gives another or, with None, keeps the old one.

        The caller has claimed the scope. Stamps are random so that none comes round again after a restored backup.
        """
        sql = "DELETE FROM files WHERE folder = ? AND file = ANY(?) RETURNING file, stamp, written"
        old = self._db.execute(sql, (self.place, list(contents)))
        old_times, now = {file: written for file, _, written in old}, time.time_ns()
        rows = [
            (self.place, file, data, times.get(file, now) or old_times.get(file, now), secrets.randbelow(STAMP_RANGE))
            for file, data in contents.items()
            if data is not None
        ]
        self._db.executemany("INSERT INTO files (folder, file, data, written, stamp) VALUES (?, ?, ?, ?, ?)", rows)
        self._db.execute(
            "INSERT INTO folders VALUES (?, ?)"
            " ON CONFLICT (folder) DO UPDATE SET digest = folders.digest + excluded.digest",
            (self.place, sum(row[-1] for row in rows) - sum(stamp for _, stamp, _ in old)),
        )
