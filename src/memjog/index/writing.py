"""Putting files into the index and taking them out."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from memjog.index.cue_rows import cue_rows
from memjog.index.hints import hint_mark
from memjog.index.keyword_updates import KeywordChanges
from memjog.index.rows import memory_row, surface_rows
from memjog.memory.parsing import revision_of
from memjog.memory.record import Memory
from memjog.memory.text import printable
from memjog.redaction import redact
from memjog.store.reading import Loaded

_OUTDATED = -1
"""A stamp that no file has."""


@contextmanager
def transaction(db: sqlite3.Connection, folder: int) -> Iterator[FolderRows]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        rows = FolderRows(db, folder)
        yield rows
        rows.finish()


class StoredFile(NamedTuple):
    stamp: int
    hint: int
    problem: str
    contents: str


class FolderRows:
    """One folder's rows, during one transaction. The folder's digest stays the sum of its files' stamps."""

    def __init__(self, db: sqlite3.Connection, folder: int) -> None:
        self._db, self._folder, self._digest_change = db, folder, 0
        self.keywords = KeywordChanges(db)

    def _stored(self, file: str) -> StoredFile | None:
        sql = "SELECT stamp, hint, problem, contents FROM files WHERE folder = ? AND file = ?"
        row = self._db.execute(sql, (self._folder, os.fsencode(file))).fetchone()
        return StoredFile(*row) if row else None

    def stamp_of(self, file: str) -> int | None:
        stored = self._stored(file)
        return stored.stamp if stored else None

    def put(self, loaded: Loaded, stamp: int, hint: str) -> None:
        """A file is often read twice, since a stamp taken within a tick of a change is not final."""
        entries = [
            (memory, json.dumps(memory.to_json(body=False)), _searchable_hint(memory, hint))
            for memory in loaded.memories
        ]
        texts = [(record, memory.body, said) for memory, record, said in entries]
        contents = revision_of(repr((loaded.modified, texts)).encode(errors="replace"))
        stored = self._stored(loaded.file)
        if not stored or stored.contents != contents:
            if stored:
                self._remove_memories(loaded.file)
            for memory, record, said in entries:
                self._add_memory(loaded, memory, record, said)
        self._store(loaded.file, stored, StoredFile(stamp, hint_mark(hint), printable(loaded.problem), contents))

    def restamp_if_sound(self, file: str, stamp: int) -> bool:
        """For a MEMORY.md whose notes are as they were. Returns whether that was enough."""
        stored = self._stored(file)
        if not stored or stored.problem or stored.stamp == _OUTDATED:
            return False
        self._store(file, stored, stored._replace(stamp=stamp))
        return True

    def outdate(self, file: str) -> None:
        """Have the file read again, by this process or, if it runs out of time, by the next."""
        if stored := self._stored(file):
            self._store(file, stored, stored._replace(stamp=_OUTDATED))

    def remove(self, file: str) -> None:
        if stored := self._stored(file):
            self._remove_memories(file)
            self._db.execute("DELETE FROM files WHERE folder = ? AND file = ?", (self._folder, os.fsencode(file)))
            self._digest_change -= stored.stamp

    def finish(self) -> None:
        self.keywords.write()
        self._db.execute("UPDATE folders SET digest = digest + ? WHERE id = ?", (self._digest_change, self._folder))

    def _store(self, file: str, before: StoredFile | None, after: StoredFile) -> None:
        self._db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", (self._folder, os.fsencode(file), *after))
        self._digest_change += after.stamp - (before.stamp if before else 0)

    def _add_memory(self, loaded: Loaded, memory: Memory, record: str, hint: str) -> None:
        db, folder = self._db, self._folder
        row = memory_row(memory, loaded.modified) | {"folder": folder, "file": os.fsencode(loaded.file)}
        sql = f"INSERT INTO memories ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        id = db.execute(sql, list(row.values())).lastrowid
        assert id
        db.execute("INSERT INTO records VALUES (?, ?, ?)", (id, record, memory.body))
        db.executemany(
            "INSERT INTO surfaces VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((event, folder, id, number, *rest) for number, (event, *rest) in enumerate(surface_rows(memory))),
        )
        db.executemany(
            "INSERT OR IGNORE INTO cues (folder, kind, key, needle, pattern, memory) VALUES (?, ?, ?, ?, ?, ?)",
            ((folder, *row, id) for row in cue_rows(memory)),
        )
        self.keywords.add(id, folder, memory, hint)

    def _remove_memories(self, file: str) -> None:
        sql = "SELECT id FROM memories WHERE folder = ? AND file = ?"
        for (id,) in self._db.execute(sql, (self._folder, os.fsencode(file))).fetchall():
            self.keywords.remove(id)
            self._db.execute("DELETE FROM surfaces WHERE memory = ?", (id,))
            self._db.execute("DELETE FROM cues WHERE memory = ?", (id,))
            self._db.execute("DELETE FROM records WHERE id = ?", (id,))
            self._db.execute("DELETE FROM memories WHERE id = ?", (id,))


def _searchable_hint(memory: Memory, hint: str) -> str:
    """What MEMORY.md says of the memory, if that is not just its description."""
    return memory.index_line if hint in ("", memory.description) else redact(hint)[0]
