"""Telling whether the index is behind a scope's files, and having it catch up by the cheapest way there is."""

from __future__ import annotations

import json
import os
import time
from _thread import allocate_lock

from memjog.index import resident
from memjog.store import sqlite
from memjog.store.cache_files import is_hindrance
from memjog.store.files import modified_at
from memjog.store.locks import is_busy
from memjog.store.scope import Scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from memjog.store.cache_files import CacheFile
    from memjog.store.scope import Scope

# A tool call gives an unfinished index one short stint, and the calls after it leave it alone for a while.
_STINT_SECONDS = 0.4
_REST_PER_STINT = 5
_LONGEST_REST_SECONDS = 60
_LARGEST_HURRIED_COPY = 64 << 20
_LATEST_FILES = 16
_MOST_TURNS = 1_000


class Coverage:
    """How far the index has got with one scope. `folder` is the scope's number there, and 0 if it has none."""

    __slots__ = ("backlog", "digest", "folder", "resumes_at", "times")

    def __init__(
        self, folder: int = 0, digest: int = 0, times: str = "", backlog: int = 0, resumes_at: float = 0
    ) -> None:
        self.folder, self.digest, self.times = folder, digest, times
        self.backlog, self.resumes_at = backlog, resumes_at


class _Turn:
    """Threads refresh a scope in turn, and one refresh serves all who asked before it began.

    Scans that run side by side spend their time passing the interpreter's lock to and fro.
    """

    def __init__(self) -> None:
        self.lock, self.began = allocate_lock(), 0
        self.file: tuple[int, int] | None = None
        self.waiting = 0
        self.scan: Scan | None = None
        """That refresh's, kept only while a thread waits."""


_turns: dict[str, _Turn] = {}


class Follower:
    """Keeps the index up with one scope, for one operation. Only the hook has a `deadline`.

    A scan that is `at_hand` stands in for the first one.
    """

    def __init__(self, index: CacheFile, scope: Scope, deadline: float | None, at_hand: Scan | None) -> None:
        self._index, self.scope, self._deadline, self._at_hand = index, scope, deadline, at_hand
        self.coverage = Coverage()
        self.scan: Scan | None = None
        """Of the whole scope, if the latest look needed one."""
        self.backlog = 0

    def glance(self) -> None:
        """Refresh if a file was added, removed or replaced. One that was edited in place can go unnoticed."""
        coverage = self.coverage = self._stored()
        if coverage.backlog and self._deadline and 0 < coverage.resumes_at - time.time() < _LONGEST_REST_SECONDS:
            self.backlog = coverage.backlog
        elif self._deadline and (coverage.backlog or not self._index.is_kept):
            if not self._looks_fresh():
                self._follow_every_file(briefly=True)
        elif not self._looks_fresh():
            self.refresh()

    def _stored(self) -> Coverage:
        sql = "SELECT id, digest, times, backlog, resumes_at FROM folders WHERE key = ?"
        return Coverage(*self._index.db.execute(sql, (os.fsencode(self.scope.key),)).fetchone() or ())

    def _looks_fresh(self) -> bool:
        digest = self.scope.digest()
        if digest is not None:
            return digest == self.coverage.digest
        if not self.coverage.folder:
            return not modified_at(self.scope.folder)
        if self.coverage.backlog or not self.coverage.times:
            return False
        return all(modified_at(folder) == changed for folder, changed in json.loads(self.coverage.times).items())

    def refresh(self) -> None:
        if self._deadline or not self._index.is_kept:
            self._follow()
            return
        if len(_turns) > _MOST_TURNS:
            _turns.clear()
        asked, turn = time.monotonic_ns(), _turns.setdefault(self.scope.key, _Turn())
        turn.waiting += 1
        with turn.lock:
            turn.waiting -= 1
            if turn.file == self._index.identity and turn.began > asked:
                self.coverage, self.scan = self._stored(), turn.scan
            else:
                began = time.monotonic_ns()
                self._follow()
                turn.file, turn.began = self._index.identity, began
            turn.scan = self.scan if turn.waiting else None

    def _follow(self) -> None:
        self.coverage, self.scan, self.backlog = self._stored(), None, 0
        digest = self.scope.digest()
        if digest is not None:
            if digest != self.coverage.digest and self.coverage.folder:
                latest = Scan()
                latest.stamps = self.scope.latest(_LATEST_FILES)
                self._update(latest, latest.stamps)
        elif seen := resident.look(self.scope):
            self.scan, digest = seen.scan, seen.digest
            if digest != self.coverage.digest and seen.changed:
                self._update(seen.scan, seen.changed)
        if digest != self.coverage.digest:
            self._follow_every_file(briefly=False)

    def _follow_every_file(self, *, briefly: bool) -> None:
        started = time.monotonic()
        scan = self.scan = self._new_scan()
        if briefly and self._deadline:  # long enough to be worth the scan
            self._deadline = min(self._deadline, started + max(_STINT_SECONDS, 4 * (time.monotonic() - started)))
        self.backlog = 0
        if not (self.coverage.folder or scan.stamps or any(scan.folders.values())):
            return
        if not self.coverage.folder or scan.digest != self.coverage.digest:
            self._update(scan, None)
        times = "" if self.backlog else json.dumps(scan.folders)
        if (times, self.backlog) != (self.coverage.times, self.coverage.backlog):
            rest = min(_REST_PER_STINT * (time.monotonic() - started), _LONGEST_REST_SECONDS) if briefly else 0
            self._note(times, time.time() + rest)

    def _new_scan(self) -> Scan:
        watcher = resident.watcher()
        if watcher and self.scope.digest() is None:
            return watcher.scan(self.scope)
        scan, self._at_hand = self._at_hand, None
        return scan or self.scope.scan()

    def _update(self, scan: Scan, among: Collection[str] | None) -> None:
        from memjog.index import indexing

        index = self._index
        try:
            self.backlog = indexing.update(index.db, self.scope, scan, among, self._deadline)
        except sqlite.OperationalError as error:
            if not (is_hindrance(error) and index.path):
                raise
            # Someone in a hurry can do with what is there while another process brings it up to date.
            if self._deadline and self.coverage.digest and (is_busy(error) or index.size > _LARGEST_HURRIED_COPY):
                self.backlog = sum(map(len, indexing.differences(index.db, self.coverage.folder, scan, among)))
                return
            index.move_to_memory()
            self.backlog = indexing.update(index.db, self.scope, scan, among, self._deadline)
        self.coverage = self._stored()

    def _note(self, times: str, resumes_at: float) -> None:
        """It only spares later calls some work, so it is not worth a wait for another process."""
        db = self._index.db
        wait = db.execute("PRAGMA busy_timeout").fetchone()[0]
        db.execute("PRAGMA busy_timeout = 0")
        try:
            sql = "UPDATE folders SET times = ?, backlog = ?, resumes_at = ? WHERE id = ?"
            db.execute(sql, (times, self.backlog, resumes_at, self.coverage.folder))
        except sqlite.OperationalError as error:
            if not is_hindrance(error):
                raise
        finally:
            db.execute(f"PRAGMA busy_timeout = {wait}")
