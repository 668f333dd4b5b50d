"""The files among which an action takes place: those on disk, or those that an example or a transcript tells of."""

from __future__ import annotations

import os
from itertools import islice

from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

MAX_TEXT = 2 << 20
"""A longer text is not read."""

_MOST_LISTED = 2_000
_MOST_WALKED = 10_000
NOT_THE_PROJECTS = {".git", ".venv", "venv", "node_modules", "__pycache__", "build", "dist", "target"}


class Files:
    """Of these files nothing is known but what `remember` is told.

    Relative paths start in `folder`. `roots` are the tops of the project: its root, and any worktree that is in play.
    """

    def __init__(self, folder: str, roots: Sequence[str] = ()) -> None:
        self.folder, self.roots = folder, roots
        self._told: dict[str, tuple[bool, str | None]] = {}

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, os.path.expanduser(path.replace("\0", ""))))

    def names(self, given: str) -> list[str]:
        """What patterns are tried on: the path from the project's root, else the absolute one."""
        path = self.absolute(given)
        names = []
        if not self.roots and not os.path.isabs(given) and not given.startswith(("~", "..")):
            names.append(os.path.normpath(given))  # an application's own paths, such as orders/1042
        spellings = self._spellings(path)
        names += [os.path.relpath(p, root) for p in spellings for root in self.roots if is_inside(p, root)] or [path]
        return list(dict.fromkeys(name.replace(os.sep, "/") for name in names))

    def remember(self, path: str, text: str | None, *, exists: bool = True) -> None:
        """From now on the file is so, whatever it really is. `text` is None if it is not known."""
        self._told[self.absolute(path)] = exists, text

    def exists(self, path: str) -> bool | None:
        """None if that is not known."""
        return self._told.get(self.absolute(path), (None,))[0]

    def is_file(self, path: str) -> bool:
        """Whether it is known to be one."""
        return bool(self.exists(path))

    def text(self, path: str) -> str | None:
        """With LF line ends. None for a file that is missing, unknown, too long or not text."""
        return self._told.get(self.absolute(path), (None, None))[1]

    def expanded(self, pattern: str) -> list[str]:
        """The paths that the shell would put in place of a word with `*`."""
        return []

    def inside(self, folder: str) -> list[str]:
        """Some thousands at most of the files in a folder, less dependencies and what is built."""
        folder = self.absolute(folder)
        return [
            path for path, (exists, _) in self._told.items() if exists and path != folder and is_inside(path, folder)
        ]

    def walk(self, folder: str, enters: Callable[[str], bool]) -> Iterator[str]:
        """Some thousands at most of the files under a folder, in the subfolders that it `enters`; the nearest first."""
        folder = self.absolute(folder)
        for path in self.inside(folder):
            parts = os.path.relpath(path, folder).split(os.sep)
            if all(enters(os.path.join(folder, *parts[:count])) for count in range(1, len(parts))):
                yield path

    def fork(self) -> Files:
        """A copy that can be told of changes which may never happen."""
        copy = type(self)(self.folder, self.roots)
        copy._told = dict(self._told)
        return copy

    def _spellings(self, path: str) -> list[str]:
        return [path]


class Disk(Files):
    def exists(self, path: str) -> bool | None:
        told = super().exists(path)
        return os.path.lexists(self.absolute(path)) if told is None else told

    def is_file(self, path: str) -> bool:
        return os.path.isfile(self.absolute(path))

    def text(self, path: str) -> str | None:
        path = self.absolute(path)
        if path in self._told:
            return super().text(path)
        try:
            if not os.path.isfile(path) or os.path.getsize(path) > MAX_TEXT:
                return None
            with open(path, "rb") as file:
                return as_text(file.read())
        except OSError:
            return None

    def expanded(self, pattern: str) -> list[str]:
        from glob import iglob

        pattern = os.path.expanduser(pattern.replace("\0", ""))
        return list(islice(iglob(pattern, root_dir=self.folder or None, recursive=True), _MOST_LISTED))

    def inside(self, folder: str) -> list[str]:
        return list(islice(_walk(self.absolute(folder)), _MOST_LISTED))

    def walk(self, folder: str, enters: Callable[[str], bool]) -> Iterator[str]:
        folders, left = [self.absolute(folder)], _MOST_WALKED
        for each in folders:
            try:
                with os.scandir(each) as listing:
                    entries = list(islice(listing, left))
            except OSError:
                continue
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    yield entry.path
                elif enters(entry.path):
                    folders.append(entry.path)
            left -= len(entries)
            if not left:
                return

    def _spellings(self, path: str) -> list[str]:
        """A link counts both as itself and as what it leads to."""
        return [path, os.path.realpath(path)]


def as_text(data: bytes) -> str | None:
    """With LF line ends; None if it is not text."""
    from memjog.errors import InvalidError
    from memjog.memory.text import BOM, decode, with_lf

    try:
        return with_lf(decode(data)[0].removeprefix(BOM))
    except InvalidError:
        return None


def _walk(top: str) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top) if os.path.basename(top) not in NOT_THE_PROJECTS else ():
        subfolders[:] = [name for name in subfolders if name not in NOT_THE_PROJECTS]
        yield from (os.path.join(folder, name) for name in names)
