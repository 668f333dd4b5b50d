"""Finding a file whatever the letter case and Unicode form of its name, as some file systems do and others do not."""

from __future__ import annotations

import os
import re

from memjog.memory.text import fold

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


def as_windows_has_it(path: str) -> str:
    r"""With backslashes and a plain capital drive, for `c:/a`, `\\?\C:\a`, and Git Bash's or Cygwin's `/c/a`."""
    path = path.replace("/", "\\")
    if path.upper().startswith("\\\\?\\UNC\\"):
        return f"\\{path[7:]}"
    drive = re.match(r"(?:\\\\[?.]\\|\\)?([a-zA-Z]):\\?|(?:\\cygdrive)?\\([a-zA-Z])(?:\\|$)", path)
    return f"{(drive[1] or drive[2]).upper()}:\\{path[drive.end() :]}" if drive else path


def is_blind(folder: str) -> bool:
    """Whether the file system ignores letter case there. The nearest name on the way that has letters is tried."""
    above, name = os.path.split(folder)
    while name and (name.swapcase() == name or not os.path.lexists(os.path.join(above, name))):
        above, name = os.path.split(above)
    if not name:
        return os.name == "nt"
    other = os.path.join(above, name.swapcase())
    if not os.path.lexists(other):
        return False
    return is_same_file(other, os.path.join(above, name)) or len(Spellings.on_disk(above).existing(name)) == 1


def as_on_disk(path: str) -> str:
    """A real path with the letter case and Unicode form that its parts have there. Only Windows's has them already."""
    if os.name == "nt" or not is_blind(path):
        return path
    return "/" + Spellings.on_disk("/").in_use(path.removeprefix("/"))


def is_same_file(path: str, other: str) -> bool:
    try:
        return os.path.samefile(path, other)
    except (OSError, ValueError):
        return False


class Spellings:
    """The paths under one folder, with `/` between their parts. Each subfolder is listed once, when it is needed.

    `children` gives the names in the subfolder with this prefix, which is empty or ends in a slash.
    """

    def __init__(self, children: Callable[[str], Iterable[str]]) -> None:
        self._children = children
        self._folders: dict[str, _Names] = {}

    @classmethod
    def on_disk(cls, folder: str) -> Spellings:
        """A subfolder that cannot be listed counts as empty."""

        def children(prefix: str) -> list[str]:
            try:
                return os.listdir(os.path.join(folder, prefix))
            except (OSError, ValueError):
                return []

        return cls(children)

    def existing(self, path: str) -> list[str]:
        """Every path there that is this one but for its spelling, the very same first."""
        found = [""]
        for part in path.split("/"):
            found = [f"{prefix}{name}/" for prefix in found for name in self._names(prefix).like(part)]
        return [each.removesuffix("/") for each in found]

    def in_use(self, path: str) -> str:
        """The path with each part spelt as it already is there. A part that is new stays as it is."""
        prefix = ""
        for part in path.split("/"):
            prefix += next(iter(self._names(prefix).like(part)), part) + "/"
        return prefix.removesuffix("/")

    def add(self, path: str) -> None:
        """Count a path that is about to be made."""
        prefix = ""
        for part in path.split("/"):
            self._names(prefix).add(part)
            prefix += part + "/"

    def _names(self, prefix: str) -> _Names:
        if prefix not in self._folders:
            self._folders[prefix] = _Names(self._children(prefix))
        return self._folders[prefix]


class _Names:
    """Nearly every name is its own folded form, and only the others are folded one by one."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)
        self._unfolded: dict[str, set[str]] = {}
        joined = "/".join(self._names)
        if fold(joined) != joined:
            for name in self._names:
                self.add(name)

    def add(self, name: str) -> None:
        self._names.add(name)
        folded = fold(name)
        if folded != name:
            self._unfolded.setdefault(folded, set()).add(name)

    def like(self, name: str) -> list[str]:
        folded = fold(name)
        alike = self._unfolded.get(folded, set()) | ({folded} & self._names)
        return sorted(alike, key=lambda other: (other != name, other))
