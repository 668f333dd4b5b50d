"""Hearing from the kernel which of a scope's files have changed, in place of looking at them all.

This uses Linux's inotify directly, for two guarantees. An event is queued before the write that causes it returns, so
the very next call finds it there; and a queue that overflows says so. watchfiles gives neither: it hands events over
later, from a thread, and passes over an overflow in silence. Whenever there is any doubt, the scope is scanned.
"""

from __future__ import annotations

import os
import stat
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from inotify_simple import INotify, flags

from memjog.store import mounts
from memjog.store.scope import Scan, Scope

_FEWEST_FILES = 50
"""A smaller scope is scanned as quickly as it is watched."""
_MOST_SCOPES = 200
_MOST_FILES = 300_000
_MOST_FOLDERS = 4_000
_MOST_CHANGES = 2_000
_TRUST_SECONDS = 60
"""How long until a scope is scanned all the same. No event tells of a write through a mapping or a new hard link."""

_OF_FILES = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.CREATE | flags.DELETE
_WANTED = _OF_FILES | flags.MOVED_FROM | flags.MOVED_TO | flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR


class Seen(NamedTuple):
    """A scope as it is now, and the files that may differ from the look before."""

    scan: Scan
    digest: int
    changed: Collection[str]


@dataclass
class _Watched:
    """`latest` is None when the events so far are not enough to know the scope by."""

    folders: set[int] = field(default_factory=set)
    files: int = 0
    root: tuple[str, int, int] | None = None
    latest: Seen | None = None
    scanned_at: float = 0
    pending: set[str] = field(default_factory=set)
    previous: set[str] = field(default_factory=set)
    doubts: int = 0
    """Counts the events that call for a scan, so that one which comes during a scan is not forgotten."""


class Watcher:
    """Watches the large scopes that were used most recently. It is safe to share between threads."""

    def __init__(self) -> None:
        self._inotify, self._lock = INotify(), threading.Lock()
        self._scopes: dict[str, _Watched] = {}
        self._places: dict[int, dict[str, str]] = {}
        """For each watched folder, its path within each scope that has it."""

    def close(self) -> None:
        with self._lock:
            self._scopes.clear()
            self._inotify.close()

    def look(self, scope: Scope) -> Seen | None:
        """None if it takes a `scan` to know."""
        with self._lock:
            watched = self._scopes.pop(scope.key, None)
            if not watched:
                return None
            self._scopes[scope.key] = watched  # last, as the most recent
            self._hear()
            if time.monotonic() - watched.scanned_at > _TRUST_SECONDS or watched.root != _root(scope):
                watched.latest = None
            if not (watched.latest and watched.pending):
                return watched.latest
            # A file that was stamped within a tick of its change has a stamp that no other process would give it.
            changed = watched.pending | watched.previous
            watched.previous, watched.pending = watched.pending, set()
            watched.latest = _patched(scope, watched.latest, changed)
            return watched.latest and watched.latest._replace(changed=changed)

    def scan(self, scope: Scope) -> Scan:
        """Scan the scope, and watch it from here on if that is safe and worth it."""
        with self._lock:
            before = self._scopes.get(scope.key) or _Watched()
            if before.folders:
                self._hear()
            before.latest, before.pending = None, set()
            before.doubts += 1
            doubts, covered = before.doubts, set(before.folders)
        root, scan = _root(scope), scope.scan()
        with self._lock:
            if not _can_watch(scope, scan) or self._inotify.closed:
                self._forget(scope.key)
                return scan
            watched = self._watch(scope, scan)
            # A folder that was not watched during the scan may have changed unheard, so the next look scans too.
            if watched is before and before.doubts == doubts and before.folders <= covered:
                before.latest, before.root = Seen(scan, scan.digest, ()), root
                before.scanned_at = time.monotonic()
        return scan

    def _hear(self) -> None:
        for folder, mask, _, name in self._inotify.read(timeout=0):
            if name.startswith("."):
                continue
            places = dict.fromkeys(self._scopes, "") if mask & flags.Q_OVERFLOW else self._places.get(folder, {})
            for key, prefix in places.items():
                watched = self._scopes[key]
                if not name or mask & flags.ISDIR or len(watched.pending) >= _MOST_CHANGES:
                    watched.latest = None
                    watched.doubts += 1
                else:
                    watched.pending.add(prefix + name)

    def _watch(self, scope: Scope, scan: Scan) -> _Watched | None:
        watched = self._scopes.setdefault(scope.key, _Watched())
        former, now, start = set(watched.folders), set(), len(scope.path(""))
        try:
            for path in scan.folders:
                folder = self._inotify.add_watch(path, _WANTED)
                now.add(folder)
                watched.folders.add(folder)
                self._places.setdefault(folder, {})[scope.key] = path[start:]
        except OSError:  # it has just gone, cannot be read, or the system allows no more watches
            self._forget(scope.key)
            return None
        self._leave(scope.key, former - now)
        watched.folders, watched.files = now, len(scan.stamps)
        while self._is_overfull():
            self._forget(next(iter(self._scopes)))
        return self._scopes.get(scope.key)

    def _is_overfull(self) -> bool:
        files = sum(watched.files for watched in self._scopes.values())
        return len(self._scopes) > _MOST_SCOPES or len(self._places) > _MOST_FOLDERS or files > _MOST_FILES

    def _forget(self, key: str) -> None:
        if watched := self._scopes.pop(key, None):
            self._leave(key, watched.folders)

    def _leave(self, key: str, folders: Collection[int]) -> None:
        for folder in folders:
            del self._places[folder][key]
            if not self._places[folder]:
                del self._places[folder]
                with suppress(OSError):  # a folder that is gone has taken its watch with it
                    self._inotify.rm_watch(folder)


def _can_watch(scope: Scope, scan: Scan) -> bool:
    """A linked source has its own idea of its files, and another machine's writes cause no event here."""
    is_plain = not scope.source and not scan.has_links
    fits = _FEWEST_FILES <= len(scan.stamps) <= _MOST_FILES and len(scan.folders) <= _MOST_FOLDERS
    return is_plain and fits and mounts.file_system(scope.folder) in mounts.LOCAL and _is_one_disk(scan.folders)


def _is_one_disk(folders: Collection[str]) -> bool:
    try:
        return len({os.stat(folder).st_dev for folder in folders}) == 1
    except OSError:
        return False


def _root(scope: Scope) -> tuple[str, int, int] | None:
    """No event comes when a folder above the scope is renamed, or a link on the way is pointed elsewhere."""
    try:
        status = os.stat(scope.folder)
    except OSError:
        return None
    return os.path.realpath(scope.folder) if scope.repository else "", status.st_dev, status.st_ino


def _patched(scope: Scope, seen: Seen, changed: Collection[str]) -> Seen | None:
    """With those files stamped anew; None if one is anything but a plain file or gone. Other threads hold `seen`."""
    scan, digest = Scan(), seen.digest
    scan.stamps, scan.folders, scan.problems = seen.scan.stamps.copy(), seen.scan.folders, seen.scan.problems.copy()
    for file in changed:
        digest -= scan.stamps.pop(file, 0)
        scan.problems.pop(file, None)
        try:
            status = os.lstat(scope.path(file))
        except FileNotFoundError:
            continue
        except OSError:
            return None
        if not stat.S_ISREG(status.st_mode) or (file.lower().endswith(".md") and not file.endswith(".md")):
            return None
        if file.endswith(".md"):
            scan.add(file, status)
            digest += scan.stamps[file]
    return None if scan.has_links else Seen(scan, digest, ())
