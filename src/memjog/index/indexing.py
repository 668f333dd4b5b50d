"""Bringing the index up to date with a scope's files. The hook comes here only when some have changed."""

from __future__ import annotations

import json
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from memjog.index import cues
from memjog.index.cards import KNOWLEDGE, PERSON, PINNED, PREFERENCE
from memjog.index.keyword_updates import KeywordChanges
from memjog.memory import globs
from memjog.memory.names import loose
from memjog.memory.parsing import expiry, fingerprint, revision_of, timestamp
from memjog.memory.record import RUNGS, Memory
from memjog.memory.text import as_typed, fold, printable
from memjog.redaction import redact
from memjog.store.reading import Loaded, is_listing
from memjog.store.scope import Scan, Scope

# Other processes get a turn between transactions, but each rewrites the postings of the common words.
_FILES_PER_TRANSACTION = 1_000
_MOST_TRANSACTIONS = 10
# Characters of text whose postings are gathered before they are written. Each takes about 20 bytes meanwhile.
_BATCH, _HOOK_BATCH = 5_000_000, 100_000
_NO_NEWS = frozenset({"cues", "revision", "warnings", "name", "title", "path"})
_GLOB_EVENTS = ("read", "write", "pre-command", "command", "memory-read")


def update(db: sqlite3.Connection, scope: Scope, key: bytes, scan: Scan, deadline: float | None) -> int:
    """Returns how many files were still to be read at the deadline. Only the hook has one, and it must stay small."""
    db.execute("PRAGMA synchronous = NORMAL")
    if not deadline:
        db.execute("PRAGMA cache_size = -8000")  # kilobytes: a transaction's pages, so that each is written once
    db.execute("INSERT OR IGNORE INTO folders VALUES (NULL, ?, ?, 0, '{\"\": -1}')", (key, os.fsencode(scope.folder)))
    folder = db.execute("SELECT id FROM folders WHERE key = ?", (key,)).fetchone()[0]
    hints = scope.hints(scan.stamps)

    def mark_of(file: str) -> tuple[int, int]:
        return scan.stamps[file], zlib.crc32(hints.get(file, "").encode())

    changed, gone = _differences(db, folder, scan, mark_of)
    changed.sort(key=_urgency)
    with _transaction(db) as batch:
        for file in gone:
            _remove(db, batch, folder, file)
    done = 0
    while done < len(changed) and not (done and _is_past(deadline)):
        with _transaction(db) as batch:
            chunk = changed[done : done + max(_FILES_PER_TRANSACTION, len(changed) // _MOST_TRANSACTIONS)]
            stored = {file: _stored_mark(db, folder, file) for file in chunk}
            due = [file for file in chunk if stored[file] != mark_of(file)]
            done += len(chunk) - len(due)  # another process was quicker
            for loaded in _load(scope, scan, due, hints):
                if stored[loaded.file]:
                    _remove(db, batch, folder, loaded.file)
                _add(db, batch, folder, loaded, mark_of(loaded.file), hints.get(loaded.file, ""))
                done += 1
                if batch.characters > (_HOOK_BATCH if deadline else _BATCH):
                    batch.write()
                if _is_past(deadline):
                    return len(changed) - done
    return len(changed) - done


def drop_missing(db: sqlite3.Connection) -> None:
    """Forget the scopes whose folders are gone."""
    for folder, path in db.execute("SELECT id, path FROM folders").fetchall():
        if not os.path.exists(path):
            with _transaction(db) as batch:
                for (file,) in db.execute("SELECT file FROM files WHERE folder = ?", (folder,)).fetchall():
                    _remove(db, batch, folder, os.fsdecode(file))
                db.execute("DELETE FROM folders WHERE id = ?", (folder,))


def _is_past(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() > deadline


@contextmanager
def _transaction(db: sqlite3.Connection) -> Iterator[KeywordChanges]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        batch = KeywordChanges(db)
        yield batch
        batch.write()


def _urgency(file: str) -> tuple[bool, bool, str]:
    """What a briefing needs most comes first, in case the deadline does not leave time for all."""
    return not is_listing(file), "preference" not in file and "feedback" not in file, file


def _differences(
    db: sqlite3.Connection, folder: int, scan: Scan, mark_of: Callable[[str], tuple[int, int]]
) -> tuple[list[str], list[str]]:
    """The files that are new or changed, and those that are gone."""
    changed, gone = set(scan.stamps), []
    for stored, stamp, hint in db.execute("SELECT file, stamp, hint FROM files WHERE folder = ?", (folder,)):
        if (file := os.fsdecode(stored)) not in scan.stamps:
            gone.append(file)
        elif mark_of(file) == (stamp, hint):
            changed.remove(file)
    return list(changed), gone


def _stored_mark(db: sqlite3.Connection, folder: int, file: str) -> tuple[int, int] | None:
    sql = "SELECT stamp, hint FROM files WHERE folder = ? AND file = ?"
    row: tuple[int, int] | None = db.execute(sql, (folder, os.fsencode(file))).fetchone()
    return row


def _load(scope: Scope, scan: Scan, files: list[str], hints: dict[str, str]) -> Iterable[Loaded]:
    yield from (Loaded(file, problem=scan.problems[file]) for file in files if file in scan.problems)
    yield from scope.load([file for file in files if file not in scan.problems], hints)


def _remove(db: sqlite3.Connection, batch: KeywordChanges, folder: int, file: str) -> None:
    place = (folder, os.fsencode(file))
    if mark := _stored_mark(db, folder, file):
        for (id,) in db.execute("SELECT id FROM memories WHERE folder = ? AND file = ?", place).fetchall():
            batch.remove(id)
            db.execute("DELETE FROM surfaces WHERE memory = ?", (id,))
            db.execute("DELETE FROM cues WHERE memory = ?", (id,))
            db.execute("DELETE FROM records WHERE id = ?", (id,))
            db.execute("DELETE FROM memories WHERE id = ?", (id,))
        db.execute("DELETE FROM files WHERE folder = ? AND file = ?", place)
        db.execute("UPDATE folders SET digest = digest - ? WHERE id = ?", (mark[0], folder))


def _add(
    db: sqlite3.Connection, batch: KeywordChanges, folder: int, loaded: Loaded, mark: tuple[int, int], hint: str
) -> None:
    file = os.fsencode(loaded.file)
    db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", (folder, file, *mark, printable(loaded.problem)))
    db.execute("UPDATE folders SET digest = digest + ? WHERE id = ?", (mark[0], folder))
    for memory in loaded.memories:
        row = _row(memory, loaded.modified) | {"folder": folder, "file": file}
        sql = f"INSERT INTO memories ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        id = db.execute(sql, list(row.values())).lastrowid
        assert id
        db.execute("INSERT INTO records VALUES (?, ?, ?)", (id, json.dumps(memory.to_json(body=False)), memory.body))
        db.executemany(
            "INSERT INTO surfaces VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            ((event, folder, id, number, *rest) for number, (event, *rest) in enumerate(_surfaces(memory))),
        )
        if memory.cues:
            sql = "INSERT OR IGNORE INTO cues VALUES (?, ?, ?, ?, ?, ?)"
            db.executemany(sql, ((folder, *row, id) for row in cues.rows(memory.cues)))
        batch.add(id, folder, memory, memory.index_line if hint in ("", memory.description) else redact(hint)[0])


def _row(memory: Memory, modified: float) -> dict[str, object]:
    position = _position(memory)
    return {
        "name": memory.name,
        "key": fold(memory.name),
        "revision": memory.revision,
        "edition": _edition(memory),
        "preview": memory.preview,
        "type": memory.type,
        "kind": memory.kind,
        "tier": _tier(memory),
        "ambient": int(memory.ambient),
        "listed": int(not is_listing(f"{memory.name}.md")),
        "updated": _updated(memory, modified, position),
        "phrases": sum(map(cues.is_phrase, memory.cues)),
        "position": position,
        "length": len(memory.body),
        "gate": _gate(memory.gate),
        "expires": expiry(memory.expires) if memory.expires else None,
        "superseded": memory.superseded_by,
        "category": memory.category,
        "leaf": loose(memory.name.rpartition("/")[2]),
        "title": loose(memory.title),
        "fingerprint": fingerprint(memory.body),
    }


def _edition(memory: Memory) -> str:
    said = [value for key, value in vars(memory).items() if key not in _NO_NEWS]
    return revision_of(repr(said).encode(errors="replace"))


def _updated(memory: Memory, modified: float, position: int | None) -> float:
    """Files state whole seconds. Within one, a list's order or the file's own time tells which goes first."""
    stated = int(timestamp(memory.updated) or timestamp(memory.created) or modified)
    if position is not None:
        return stated + 1 / (2 + position)
    return stated + (min(modified - stated, 0.999) if 0 <= modified - stated < 2 else 0)


def _position(memory: Memory) -> int | None:
    """fx's entries have no names or dates of their own, so their order is what a person knows them by."""
    position = memory.origin.get("position")
    return position if memory.origin.get("tool") == "fx" and type(position) is int and 0 <= position < 1 << 31 else None


def _tier(memory: Memory) -> int:
    if memory.pinned:
        return PINNED
    return PERSON if memory.type == "user" else PREFERENCE if memory.kind == "preference" else KNOWLEDGE


def _gate(gate: object) -> str | None:
    return json.dumps(gate) if isinstance(gate, dict) else None


def _surfaces(memory: Memory) -> Iterator[tuple[object, ...]]:
    for surface in memory.surfaces:
        rule = (RUNGS.index(surface.at), surface.block and surface.holds, _gate(surface.gate))
        is_glob = surface.on in _GLOB_EVENTS
        for written in surface.match or ("",):
            for pattern in globs.expand(written) if is_glob else [written]:
                yield surface.on, globs.needle(pattern if is_glob else as_typed(pattern)), pattern, *rule
