"""Which project was in which folder, and when. Other tools file their records by path, and paths are moved and reused.

There is a file for each repository, which holds paths, times and the ids of sessions. The hook imports this.
"""

from __future__ import annotations

import os
import time
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.memory.frozen import Frozen
from memjog.store import files
from memjog.store.locks import locked
from memjog.store.project import STAND_IN, Project, file_label, registered_roots
from memjog.store.versions import RecordFormat

_FORMAT = RecordFormat({"stays": list})
_MOST_SESSIONS = 20
"""Of a stay, the latest. The earlier ones are over by the time that it was last seen."""
_MOST_FORMER_WORKTREES = 20
_NO_REAL_TIME = 1_100_000_000
"""A file from before this got its time from a reproducible build."""


class Stay(Frozen):
    """A project at `root`, seen there from `first` to `last`.

    `project` is its id at the time, and `main_root` the root that outlives any worktree. `stamp` tells its repository
    from any other, wherever that moves. `made` is when this checkout was made, or 0 if that is not known.
    """

    root: str
    project: str
    main_root: str = ""
    remote: str = ""
    stamp: str = ""
    made: float = 0
    first: float = 0
    last: float = 0
    sessions: tuple[str, ...] = ()

    @classmethod
    def of(cls, project: Project) -> Stay:
        """As it is now."""
        checkout, now = project.checkout, time.time()
        born = _born(checkout.common) if checkout else 0
        is_worktree = checkout and checkout.folder != checkout.common
        made = files.modified_at(os.path.join(project.root, ".git")) if is_worktree else born
        return cls(project.root, project.id, project.main_root, project.remote, str(born or ""), made / 1e9, now, now)

    def is_of(self, present: Stay) -> bool:
        """Whether it was a stay of the project that is there now, which may since have got another id."""
        is_unnamed = self.project.startswith(STAND_IN)
        if (self.remote and self.remote == present.remote) or (self.project == present.project and not is_unnamed):
            return True
        if self.stamp:
            is_copy = self.main_root != present.main_root and self._is_still_at(self.main_root)
            return self.stamp == present.stamp and not is_copy
        return is_unnamed and self.main_root == present.main_root

    def _is_still_at(self, root: str) -> bool:
        return str(_born(os.path.join(root, ".git"))) == self.stamp


def note(home: str, stay: Stay, session: str = "") -> None:
    """Record that the project is there now. Where that cannot be done, its records go by their paths."""
    path = _path(home, stay)
    with suppress(OSError, MemjogError), locked(os.path.join(_folder(home), ".lock"), 0.5):
        recorded = _read(path)
        earlier = next((each for each in recorded if each.root == stay.root), stay)
        sessions = (*earlier.sessions, session) if session and session not in earlier.sessions else earlier.sessions
        others = [each for each in recorded if each.root != stay.root]
        stays = [*others, stay.but(first=earlier.first, sessions=sessions[-_MOST_SESSIONS:])]
        records = [{key: getattr(each, key) for key in Stay._fields} for each in stays]
        _FORMAT.write(path, {"stays": records}, durable=False)


def every_stay(home: str) -> list[Stay]:
    """Those that were noted, and those that are known only since private memory was kept for the checkout."""
    noted = [stay for name in files.children(_folder(home)) for stay in _read(os.path.join(_folder(home), name))]
    known = {(stay.root, stay.project) for stay in noted}
    implied = [Stay(root, id, root, first=seen, last=seen) for root, id, seen in registered_roots(home)]
    return noted + [stay for stay in implied if (stay.root, stay.project) not in known]


def former_roots(home: str, project: Project) -> list[str]:
    """Where it was before it was moved, and its latest worktrees that have been removed."""
    present = Stay.of(project)
    own = [stay for stay in _read(_path(home, present)) if stay.is_of(present)]
    main_roots = [*project.former_roots, *(stay.main_root for stay in own)]
    roots = dict.fromkeys([*main_roots, *(stay.root for stay in own[-_MOST_FORMER_WORKTREES:])])
    return [root for root in roots if root != project.root and not os.path.exists(os.path.join(root, ".git"))]


def _read(path: str) -> list[Stay]:
    """Nothing from a damaged file, which the next start writes anew."""
    with suppress(OSError, MemjogError, TypeError, KeyError, ValueError):
        return [_parsed(record) for record in _FORMAT.read(path).get("stays", ())]
    return []


def _parsed(record: dict[str, str]) -> Stay:
    root, project, main_root, remote, stamp = (str(record[key]) for key in Stay._fields[:5])
    made, first, last = (float(record[key]) for key in ("made", "first", "last"))
    return Stay(root, project, main_root, remote, stamp, made, first, last, tuple(map(str, record["sessions"])))


def _folder(home: str) -> str:
    return os.path.join(home, "stays")


def _path(home: str, stay: Stay) -> str:
    return os.path.join(_folder(home), file_label(stay.stamp or stay.project) + ".json")


def _born(git_folder: str) -> int:
    """When the repository was made, to the nanosecond: git writes this file once, and a move keeps its time."""
    born = files.modified_at(os.path.join(git_folder, "description"))
    return born if born > _NO_REAL_TIME * 1e9 else 0
