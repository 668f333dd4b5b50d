"""The files among which an action takes place: those on disk, or those that an example or a transcript tells of."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cached_property
from itertools import islice

from memjog.errors import InvalidError
from memjog.memory.globs import FoldedPath, is_absolute, literal_start
from memjog.memory.text import BOM, composed, decode, fold, with_lf
from memjog.store import spellings
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

MAX_TEXT = 2 << 20
"""A longer text is not read."""

_MOST_LISTED = 2_000
_MOST_WORDS = 100
_DEEPEST = 60
_MOST_WALKED = 10_000
NOT_THE_PROJECTS = {".git", ".venv", "venv", "node_modules", "__pycache__", "build", "dist", "target"}


class Files:
    """Of these files nothing is known but what `remember` is told.

    Relative paths start in `folder`. `roots` are the tops of the project: its root, and any worktree that is in play.
    This is the one place where a path is settled, however it is spelt: by `absolute`, `names` and `respelt`.
    """

    def __init__(self, folder: str, roots: Sequence[str] = ()) -> None:
        self.folder, self.roots = folder, roots
        self._told: dict[str, tuple[bool, str | None]] = {}

    def absolute(self, path: str, start: str | None = None) -> str:
        return os.path.normpath(os.path.join(_native(start or self.folder), _native(path)))

    def real(self, path: str) -> str:
        """One name for a file, whichever links lead to it."""
        return self._spellings(self.absolute(path))[-1]

    def names(self, given: str) -> list[str]:
        """What patterns are tried on: the path from the project's root, else the absolute one, with `/` in it.

        The first is the one to show. Others are of where a link leads, and folded ones where spelling does not count.
        """
        paths = self._spellings(self.absolute(given))
        names = self._named(paths, self._tops)
        if not self.roots and not os.path.isabs(given) and not given.startswith(("~", "..")):
            names.insert(0, _with_slashes(os.path.normpath(given)))  # an application's own paths, such as orders/1042
        if not self._ignores_spelling(paths[0], names[0]):
            return names
        folded = self._named([fold(path) for path in paths], [fold(top) for top in self._tops])
        if is_absolute(names[0]) and not is_absolute(folded[0]):  # it was the root that was spelt otherwise
            names = []
        return [*names, *map(FoldedPath, folded)]

    def is_outside(self, path: str) -> bool:
        """Whether there is a project, and this lies outside it."""
        return bool(self.roots) and is_absolute(self.names(path)[0])

    def is_on_another_machine(self, word: str) -> bool:
        """Whether Windows would look for it on the network, as for `//app:test`, outside the share in use."""
        if os.sep != "\\":
            return False
        drive, own = (os.path.splitdrive(self.absolute(path))[0].lower() for path in (word, "."))
        return drive.startswith("\\\\") and drive != own

    def respelt(self, glob: str) -> list[str]:
        """Other globs for the same files as an expanded one, in the terms of `names`: as where a link in it leads."""
        sign = "!" if glob.startswith("!") else ""
        pattern = composed(glob.removeprefix(sign))
        if pattern[1:3] == ":\\":
            pattern = pattern.replace("\\", "/")
        start, rest = literal_start(pattern)
        found = [pattern]
        for path in self._meant_by(start):
            found += [f"{name.rstrip('/')}/{rest}" if rest else name for name in self._anchored(path)]
        return [sign + each for each in dict.fromkeys(found) if sign + each != glob]

    def link_targets(self, words: Iterable[str]) -> list[str]:
        """Where those of a command's words lead that are paths through a link."""
        return []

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
        vars(copy).update(vars(self))
        copy._told = dict(self._told)
        return copy

    @cached_property
    def _tops(self) -> list[str]:
        return [top for root in self.roots for top in self._spellings(self.absolute(root))]

    @cached_property
    def _real_tops(self) -> list[str]:
        return [self.real(root) for root in self.roots]

    @staticmethod
    def _named(paths: list[str], tops: list[str]) -> list[str]:
        inside = [path[len(top) :].lstrip(os.sep) or "." for path in paths for top in tops if is_inside(path, top)]
        outside = [path for path in paths if not any(is_inside(path, top) for top in tops)]
        return list(dict.fromkeys(map(_with_slashes, inside + outside)))

    def _meant_by(self, start: str) -> list[str]:
        """The paths that the literal start of a glob stands for, where they are not what it says."""
        if not start.strip("/"):
            return []
        paths = []
        if is_absolute(start) and len(start) > len("/c"):
            # `/src` may as well mean the project's own folder, so as it is written it proves nothing.
            is_surely_so = start[0] != "/" or start.startswith(f"{os.path.expanduser('~')}/")
            found = self._spellings(self.absolute(start))
            paths += [path for path in found if is_surely_so or _with_slashes(path) != start]
        for top in self._real_tops:
            paths += self._spellings(os.path.normpath(os.path.join(top, start.lstrip("/"))))[1:]
        return paths

    def _anchored(self, path: str) -> list[str]:
        """A glob for the path, which is to match at the root and not at any depth."""
        names = self._named([path], self._tops)
        return [name if is_absolute(name) else f"/{name}".removesuffix("/.") or "/" for name in names]

    def _spellings(self, path: str) -> list[str]:
        """The path itself comes first."""
        return [path]

    def _ignores_spelling(self, path: str, name: str) -> bool:
        """Whether another letter case or Unicode form would open the same file."""
        return False


class Disk(Files):
    def __init__(self, folder: str, roots: Sequence[str] = ()) -> None:
        super().__init__(folder, roots)
        self._real: dict[str, str] = {}
        self._blind: dict[str, bool] = {}  # for each folder that was tried, whether it ignores spelling

    def link_targets(self, words: Iterable[str]) -> list[str]:
        paths = [self.absolute(word) for word in dict.fromkeys(islice(words, _MOST_WORDS))]
        local = [path for path in paths if path.isprintable() and not self.is_on_another_machine(path)]
        return [self._real_path(path) for path in local if self._real_path(path) != path]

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

        found = iglob(_native(pattern), root_dir=_native(self.folder) or None, recursive=True)
        return list(islice(found, _MOST_LISTED))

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
        return list(dict.fromkeys([path, self._real_path(path)]))

    def _real_path(self, path: str) -> str:
        """As `os.path.realpath`, but each folder on the way is looked at only once. Windows has more than links."""
        if path not in self._real:
            folder, name = os.path.split(path)
            if not name or os.name == "nt" or path.count(os.sep) > _DEEPEST:
                self._real[path] = os.path.realpath(path)
            else:
                beside = os.path.join(self._real_path(folder), name)
                self._real[path] = os.path.realpath(beside) if os.path.islink(beside) else beside
        return self._real[path]

    def _ignores_spelling(self, path: str, name: str) -> bool:
        folder = os.path.dirname(path)
        if folder not in self._blind:
            self._blind[folder] = spellings.is_blind(folder)
        if self._blind[folder] or fold(name) == name:
            return self._blind[folder]
        # One folder may differ from the disk that it is on.
        return spellings.is_same_file(path, path.removesuffix(name) + fold(name))


def _native(path: str) -> str:
    path = path.replace("\0", "")
    with suppress(UnicodeError):  # what follows the `~` can be nobody's name
        path = os.path.expanduser(path)
    return spellings.as_windows_has_it(path) if os.sep == "\\" else path


def _with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def as_text(data: bytes) -> str | None:
    """With LF line ends; None if it is not text."""
    try:
        return with_lf(decode(data)[0].removeprefix(BOM))
    except InvalidError:
        return None


def _walk(top: str) -> Iterator[str]:
    if os.path.basename(top) in NOT_THE_PROJECTS:
        return
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = [name for name in subfolders if name not in NOT_THE_PROJECTS]
        yield from (os.path.join(folder, name) for name in names)
