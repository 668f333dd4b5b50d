"""Bringing the index up to date with a scope's files. The hook comes here only when some have changed."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Collection, Iterable
from zlib import crc32

from memjog.index.hints import Addition, Hints, hint_mark
from memjog.index.writing import FolderRows, transaction
from memjog.store.reading import Loaded, is_listing
from memjog.store.scope import Scan, Scope

# Other processes get a turn between transactions, but each rewrites the postings of the common words.
_FILES_PER_TRANSACTION = 1_000
_MOST_TRANSACTIONS = 10
_FEW_FILES = 20
# Characters of text whose postings are gathered before they are written. Each takes about 20 bytes meanwhile.
_BATCH, _HOOK_BATCH = 5_000_000, 100_000


def update(
    db: sqlite3.Connection, scope: Scope, scan: Scan, among: Collection[str] | None, deadline: float | None
) -> int:
    """Follow the files `among` these, or with None all. Returns how many were still to be read at the deadline.

    Only the hook has a deadline, and it must stay small too.
    """
    folder = _number_of(db, scope)
    changed, gone = differences(db, folder, scan, among)
    if not (changed or gone):
        return 0
    _size_caches(db, is_bulk=len(changed) > _FEW_FILES, is_hook=deadline is not None)
    hints = Hints(scope, scan)
    with transaction(db, folder) as rows:
        for file in gone:
            rows.remove(file)
        listings = [] if scope.source else filter(is_listing, [*changed, *gone])
        additions = {listing: hints.follow(db, folder, listing) for listing in listings}
        for listing, addition in additions.items():
            if (
                addition
                and not addition.has_notes
                and listing in changed
                and rows.restamp_if_sound(listing, scan.stamps[listing])
            ):
                changed.remove(listing)
            else:
                rows.outdate(listing)  # or a process that has run out of time would leave its notes unread for good
        rehinted = _with_other_hints(db, folder, hints, None if scope.source else _files_in(additions.values()))
        for file in rehinted:
            rows.outdate(file)
        due = sorted({*changed, *(rehinted & scan.stamps.keys())}, key=_urgency)
        size = _FILES_PER_TRANSACTION if deadline else max(_FILES_PER_TRANSACTION, len(due) // _MOST_TRANSACTIONS)
        done = _read(rows, scope, scan, hints, due[:size], deadline)
    while done < len(due) and not _is_past(deadline):
        with transaction(db, folder) as rows:
            done += _read(rows, scope, scan, hints, due[done : done + size], deadline)
    return len(due) - done


def differences(
    db: sqlite3.Connection, folder: int, scan: Scan, among: Collection[str] | None
) -> tuple[list[str], list[str]]:
    """The files that are new or changed, and those that are gone."""
    if among is None and scan.newest and _are_all_that_differ(db, folder, scan, scan.newest):
        among = scan.newest
    new = scan.stamps.copy() if among is None else {file: scan.stamps[file] for file in among if file in scan.stamps}
    changed: list[str] = []
    gone: list[str] = []
    for stored, stamp in _stored(db, "stamp", folder, among):
        file = os.fsdecode(stored)
        if file not in new:
            gone.append(file)
        elif new.pop(file) != stamp:
            changed.append(file)
    return [*changed, *new], gone


def _are_all_that_differ(db: sqlite3.Connection, folder: int, scan: Scan, files: list[str]) -> bool:
    """Told by the digest. After a save they are, which spares a walk through every row."""
    before = sum(stamp for _, stamp in _stored(db, "stamp", folder, files))
    rest = scan.digest - sum(scan.stamps[file] for file in files)
    return bool(db.execute("SELECT 1 FROM folders WHERE id = ? AND digest = ?", (folder, rest + before)).fetchone())


def _stored(
    db: sqlite3.Connection, column: str, folder: int, among: Collection[str] | None
) -> Iterable[tuple[bytes, int]]:
    sql = f"SELECT file, {column} FROM files WHERE folder = ?"
    if among is None:
        return db.execute(sql, (folder,))
    return [row for file in among for row in db.execute(f"{sql} AND file = ?", (folder, os.fsencode(file)))]


def drop_missing(db: sqlite3.Connection) -> None:
    """Forget the scopes whose folders are gone."""
    for folder, path in db.execute("SELECT id, path FROM folders WHERE path IS NOT NULL").fetchall():
        if not os.path.exists(path):
            with transaction(db, folder) as rows:
                for (file,) in db.execute("SELECT file FROM files WHERE folder = ?", (folder,)).fetchall():
                    rows.remove(os.fsdecode(file))
                db.execute("DELETE FROM uses WHERE folder = ?", (folder,))
                db.execute("DELETE FROM listings WHERE folder = ?", (folder,))
                db.execute("DELETE FROM folders WHERE id = ?", (folder,))


def _size_caches(db: sqlite3.Connection, *, is_bulk: bool, is_hook: bool) -> None:
    if is_bulk and not is_hook:
        db.execute("PRAGMA cache_size = -8000")  # kilobytes: a transaction's pages, so that each is written once
    elif is_hook and not is_bulk:
        db.execute("PRAGMA cache_size = -200")  # it reads no page twice
    db.execute("PRAGMA wal_autocheckpoint = 4000")  # pages: a server's saves then share their waits for the disk


def _number_of(db: sqlite3.Connection, scope: Scope) -> int:
    key = os.fsencode(scope.key)  # as bytes, since a folder's name need not be valid text
    while True:
        if row := db.execute("SELECT id FROM folders WHERE key = ?", (key,)).fetchone():
            return int(row[0])
        path = os.fsencode(scope.folder) if scope.digest() is None else None
        db.execute("INSERT OR IGNORE INTO folders (key, path) VALUES (?, ?)", (key, path))


def _files_in(additions: Collection[Addition | None]) -> set[str] | None:
    """Those that they give hints of. None stands for every file, where a MEMORY.md has done more than grow."""
    if not all(additions):
        return None
    return {file for addition in additions if addition for file in addition.hints}


def _with_other_hints(db: sqlite3.Connection, folder: int, hints: Hints, doubtful: set[str] | None) -> set[str]:
    """The indexed files, among these or with None among all, of which something else is said now."""
    marks = {os.fsdecode(file): mark for file, mark in _stored(db, "hint", folder, doubtful)}
    return {file for file, mark in marks.items() if mark != hint_mark(hints.of(file))}


def _read(rows: FolderRows, scope: Scope, scan: Scan, hints: Hints, files: list[str], deadline: float | None) -> int:
    """Returns how many of the files are done."""
    due = [file for file in files if rows.stamp_of(file) != scan.stamps[file]]  # another process may have been quicker
    found = {file: hints.of(file) for file in due}
    done = len(files) - len(due)
    for loaded in _load(scope, scan, due, found):
        rows.put(loaded, scan.stamps[loaded.file], found.get(loaded.file, ""))
        done += 1
        if rows.keywords.characters > (_HOOK_BATCH if deadline else _BATCH):
            rows.keywords.write()
        if _is_past(deadline):
            return done
    return len(files)


def _load(scope: Scope, scan: Scan, files: list[str], found: dict[str, str]) -> Iterable[Loaded]:
    yield from (Loaded(file, problem=scan.problems[file]) for file in files if file in scan.problems)
    yield from scope.load([file for file in files if file not in scan.problems], found)


def _is_past(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() > deadline


def _urgency(file: str) -> tuple[bool, bool, int]:
    """What a briefing needs most comes first, in case the deadline does not leave time for all.

    The rest come in no order of their names, which would otherwise decide ties by way of their ids.
    """
    return not is_listing(file), "preference" not in file and "feedback" not in file, crc32(os.fsencode(file))
