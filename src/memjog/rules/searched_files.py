"""Whether a search through folders would read a file that some patterns cover."""

from __future__ import annotations

import os
from itertools import islice

from memjog.errors import InvalidError
from memjog.memory import globs
from memjog.memory.text import fold
from memjog.rules.files import NOT_THE_PROJECTS, Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.memory.actions import TextSearch
    from memjog.rules.files import Files

_MOST_FOLDERS = 50
_MOST_CANDIDATES = 100
_GIT_SECONDS = 2


def file_read_by(search: TextSearch, patterns: Sequence[str], files: Files) -> str:
    """The absolute path of a file that the search would read and the expanded globs cover, or "" if none is found."""
    folders: list[str] = []
    for folder in search.folders[:_MOST_FOLDERS]:
        folders += files.expanded(folder) if "*" in folder else [folder]
    for folder in folders[:_MOST_FOLDERS]:
        if found := _Walk(search, files.absolute(folder), patterns, files).first():
            return found
    return ""


class _Walk:
    def __init__(self, search: TextSearch, top: str, patterns: Sequence[str], files: Files) -> None:
        self._search, self._top, self._patterns, self._files = search, top, patterns, files
        self._wanted = [pattern for pattern in patterns if not pattern.startswith("!")] or ["*"]
        self._needles = [globs.needle(pattern) for pattern in self._wanted]
        self._include, self._exclude = _unbraced(search.include), _unbraced(search.exclude)

    def first(self) -> str:
        if not self._may_hold_one(self._top):
            return ""
        found = list(islice(filter(self._is_read, self._files.walk(self._top, self._enters)), _MOST_CANDIDATES))
        if found and isinstance(self._files, Disk) and (self._search.skips_ignored or self._search.skips_untracked):
            found = self._left_by_git(found)
        return found[0] if found else ""

    def _enters(self, folder: str) -> bool:
        """Dependencies and what is built would use up the walk, so they are entered only if a pattern names them."""
        name, below = os.path.basename(folder), self._below(folder)
        if name in NOT_THE_PROJECTS and not any(name in pattern for pattern in self._wanted):
            return False
        if (self._search.skips_hidden and name.startswith(".")) or _covers(self._exclude, below):
            return False
        return self._may_hold_one(folder)

    def _may_hold_one(self, folder: str) -> bool:
        if any("/" not in pattern for pattern in self._wanted):  # which saves naming the folder
            return True
        return any(globs.reaches_into(pattern, name) for name in self._files.names(folder) for pattern in self._wanted)

    def _is_read(self, path: str) -> bool:
        folded = fold(path)
        if not any(needle in folded for needle in self._needles):
            return False
        below = self._below(path)
        if _covers(self._exclude, below) or (self._include and not _covers(self._include, below)):
            return False
        if self._search.skips_hidden and os.path.basename(path).startswith(".") and not self._search.include_wins:
            return False
        return bool(globs.first_match(self._patterns, self._files.names(path), globs.match_path))

    def _left_by_git(self, paths: list[str]) -> list[str]:
        """Outside a repository nothing is ignored, and nothing is tracked."""
        if self._search.skips_untracked:
            tracked = self._git("--literal-pathspecs", "ls-files", "-z", "--", *map(self._below, paths))
            return [path for path in paths if self._below(path) in tracked]
        asked = {path: self._below(os.path.dirname(path) if self._search.include_wins else path) for path in paths}
        names = "\0".join([self._top, *filter(None, asked.values())])
        ignored = self._git("check-ignore", "--no-index", "--stdin", "-z", stdin=names)
        return paths if self._top in ignored else [path for path in paths if asked[path] not in ignored]

    def _git(self, *arguments: str, stdin: str = "") -> set[str]:
        from memjog.store import git

        try:
            output = git.run(self._top, *arguments, stdin=os.fsencode(stdin), timeout=_GIT_SECONDS, ok=(0, 1))
        except git.GitError:
            return set()
        return set(os.fsdecode(output).split("\0")) - {""}

    def _below(self, path: str) -> str:
        return path[len(self._top) :].replace(os.sep, "/").lstrip("/")


def _covers(filters: list[str], path: str) -> bool:
    return any(globs.match_path(glob, path) for glob in filters)


def _unbraced(filters: Sequence[str]) -> list[str]:
    try:
        return [glob for each in filters for glob in globs.expand(each)]
    except InvalidError:
        return []
