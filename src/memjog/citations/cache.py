"""What memjog has found out about citations: a cache that spares the hook git and any walk.

Each checkout has a file. One more, which they share, holds what was seen as each memory was saved.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress

from memjog.store import sqlite
from memjog.store.cache_files import CacheFormat, with_cache
from memjog.store.caches import cache_folder, tie
from memjog.store.project import file_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Mapping, Sequence
    from typing import Any, TypeVar

    T = TypeVar("T")

HERE, GONE, UNSEEN = range(3)
NOT_STALE, MAYBE_STALE, STALE = range(3)
SHARED = "shared"
"""In place of a checkout's root: the file that they share."""
MAX_SOURCE_BYTES = 2 << 20

_FORMAT = CacheFormat("""
CREATE TABLE cited (memory PRIMARY KEY, revision, is_ours, citations) WITHOUT ROWID;
CREATE TABLE locations (citation PRIMARY KEY, state, file, owned, stamp, due) WITHOUT ROWID;
CREATE TABLE judgements (memory, citation, revision, level, place, doubt, due, PRIMARY KEY (memory, citation));
CREATE TABLE saves (memory, revision, project, places, PRIMARY KEY (memory, project, revision))
""")
_WAIT_SECONDS = 0.5


class Cited:
    """What one revision of a memory cites. It `is_ours` if it is surely about this project."""

    __slots__ = ("citations", "is_ours", "revision")

    def __init__(self, revision: str, is_ours: bool, citations: list[str]) -> None:
        self.revision, self.is_ours, self.citations = revision, is_ours, citations


class Location:
    """Where a cited thing is now.

    file     where it is, or last was
    owned    whether it has ever been the project's own: a file that git does not ignore, a symbol defined here
    stamp    of the files that this rests on; `due` is when to look again even if they have not changed
    """

    __slots__ = ("due", "file", "owned", "stamp", "state")

    def __init__(self, state: int, file: str = "", owned: bool = False, stamp: int = 0, due: float = 0) -> None:
        self.state, self.file, self.owned, self.stamp, self.due = state, file, owned, stamp, due


class Judgement:
    """Whether a thing that is gone makes one memory stale.

    place    where the thing was when the memory was written
    doubt    a sentence on why it is only MAYBE_STALE
    due      if time ran out before there was a judgement, when to try again
    """

    __slots__ = ("doubt", "due", "level", "place")

    def __init__(self, level: int, place: str = "", doubt: str = "", due: float = 0) -> None:
        self.level, self.place, self.doubt, self.due = level, place, doubt, due


def citations_folder(home: str) -> str:
    return os.path.join(cache_folder(home), "citations")


def with_citation_cache(home: str, root: str, work: Callable[[CitationCache], T]) -> T:
    """Do the work on the cache of the checkout at `root`. It may be begun more than once."""
    stem = os.path.join(citations_folder(home), file_label(root))
    tie(stem, home if root == SHARED else root)
    path = f"{stem}.db"
    return with_cache(path, _FORMAT, lambda cache: work(CitationCache(cache.db)), wait=_WAIT_SECONDS)


def source_text(root: str, file: str) -> str:
    """A project file's text; none for a link, a pipe, or a file that is missing, huge or binary."""
    path = os.path.join(root, file)
    try:
        status = os.lstat(path)
        if status.st_mode >> 12 != 0o10 or status.st_size > MAX_SOURCE_BYTES:
            return ""
        with open(path, "rb") as source:
            data = source.read()
    except OSError:
        return ""
    return "" if b"\0" in data[:8000] else data.decode("utf-8", "replace")


class CitationCache:
    """A `memory` is a key that stands for one memory through all of its revisions."""

    def __init__(self, db: sqlite.Connection) -> None:
        self._db = db

    def cited(self, memories: Sequence[str]) -> dict[str, Cited]:
        rows = self._rows("cited", "memory", memories)
        return {memory: Cited(revision, is_ours, text.splitlines()) for memory, revision, is_ours, text in rows}

    def keep_cited(self, cited: Mapping[str, Cited]) -> None:
        rows = [(memory, each.revision, each.is_ours, "\n".join(each.citations)) for memory, each in cited.items()]
        self._keep("cited", rows)

    def locations(self, citations: Sequence[str]) -> dict[str, Location]:
        rows = self._rows("locations", "citation", citations)
        return {citation: Location(state, os.fsdecode(file), *rest) for citation, state, file, *rest in rows}

    def keep_locations(self, locations: Mapping[str, Location]) -> None:
        rows = [
            (citation, each.state, os.fsencode(each.file), each.owned, each.stamp, each.due)
            for citation, each in locations.items()
        ]
        self._keep("locations", rows)

    def judgements(self, memory: str, revision: str) -> dict[str, Judgement]:
        sql = "SELECT citation, level, place, doubt, due FROM judgements WHERE memory = ? AND revision = ?"
        rows = self._db.execute(sql, (memory, revision))
        return {citation: Judgement(level, os.fsdecode(place), *rest) for citation, level, place, *rest in rows}

    def keep_judgements(self, memory: str, revision: str, judgements: Mapping[str, Judgement]) -> None:
        rows = [
            (memory, citation, revision, each.level, os.fsencode(each.place), each.doubt, each.due)
            for citation, each in judgements.items()
        ]
        self._keep("judgements", rows)

    def projects_saved_in(self, memories: Sequence[str]) -> dict[str, set[str]]:
        """For each memory whose saving was seen, the ids of the projects where that was. Outside any, it is empty."""
        found: dict[str, set[str]] = {}
        for memory, _, project, _ in self._rows("saves", "memory", memories):
            found.setdefault(memory, set()).add(project)
        return found

    def seen_at_saves(self, memory: str, project: str) -> dict[str, dict[str, str]]:
        """For each revision that was saved in the project, where each cited thing then was. Empty means nowhere."""
        sql = "SELECT revision, places FROM saves WHERE memory = ? AND project = ?"
        return {revision: json.loads(places) for revision, places in self._db.execute(sql, (memory, project))}

    def keep_save(self, memory: str, revision: str, project: str, places: Mapping[str, str]) -> None:
        """To save the same revision again does not write it anew, so the first sight of it stands."""
        self._keep("saves", [(memory, revision, project, json.dumps(places))], "IGNORE")

    def copy_saves(self, memory: str, to: str) -> None:
        self._keep("saves", [(to, *rest) for _, *rest in self._rows("saves", "memory", [memory])])

    def _keep(self, table: str, rows: Sequence[Sequence[object]], on_conflict: str = "REPLACE") -> None:
        if not rows:
            return
        marks = ", ".join("?" * len(rows[0]))
        with suppress(sqlite.OperationalError), self._db as db:  # busy or full: the next caller looks again
            db.execute("BEGIN IMMEDIATE")
            db.executemany(f"INSERT OR {on_conflict} INTO {table} VALUES ({marks})", rows)

    def _rows(self, table: str, key: str, values: Sequence[str]) -> Iterable[Any]:
        sql = f"SELECT * FROM {table} WHERE {key} IN (SELECT value FROM json_each(?))"
        return self._db.execute(sql, (json.dumps(values),))
