"""Where a script stands as it runs, and so which files its words mean."""

from __future__ import annotations

import posixpath
import re

from memjog.errors import InvalidError
from memjog.memory import globs
from memjog.shell.tree import TOP_LEVEL, UNKNOWN_OUTPUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.memory.actions import FileChange
    from memjog.shell.limits import Allowance

MAX_PATH_LENGTH = 4096

_VARIABLE = r"\$(?:(\w+)|\{(\w+)(?:\[@\])?\})"
_HOME = ("$HOME", "${HOME}", "$USERPROFILE", "${USERPROFILE}")
_NO_PATHS = ("", "-", "{}", UNKNOWN_OUTPUT)
_STREAMS = ("/dev/null", "/dev/std", "/dev/tty", "/dev/fd/", "/dev/zero", "/dev/random", "/dev/urandom")


class Place:
    """A folder, relative to where the line starts, and the values that the line has given its variables."""

    def __init__(self, folder: str, variables: dict[str, list[str]], allowance: Allowance) -> None:
        self.folder, self._variables, self._allowance = folder, variables, allowance

    @property
    def known_folder(self) -> str | None:
        """None if it rests on something that the line does not tell."""
        if "$" in self.folder or "*" in self.folder:
            return None
        return "" if self.folder == "." else self.folder

    def value(self, word: str) -> str:
        """The word with the line's variables put in, or "" if it could be anything or several things."""
        values = self._expanded(word)
        return values[0] if len(values) == 1 and "$" not in values[0] else ""

    def within(self, folder: str) -> Place:
        if not folder:
            return self
        return Place(self._joined(next(iter(self._expanded(folder)), "")), self._variables, self._allowance)

    def assign(self, name: str, values: Iterable[str]) -> None:
        """A loop's variable has several."""
        self._variables[name] = [each for value in values for each in self._expanded(value)]

    def paths(self, words: Iterable[str]) -> list[str]:
        paths = (path for word in words for path in self._expanded(word))
        return [self._joined(p) for p in paths if p not in _NO_PATHS and not p.startswith(_STREAMS)]

    def changes(self, changes: Iterable[FileChange]) -> list[FileChange]:
        found = []
        for change in changes:
            paths, sources = self.paths([change.path]), self.paths([change.source])
            if len(sources) != len(paths):
                sources = [sources[0] if sources else ""] * len(paths)
            found += [change.but(path=path, source=source) for path, source in zip(paths, sources, strict=True)]
        return found

    def _expanded(self, word: str) -> list[str]:
        """A variable that the line does not set stays as it is written."""
        if "$" not in word and "{" not in word:
            return [word]
        texts, position = [""], 0
        variables = list(re.finditer(_VARIABLE, word)) if self._variables else []
        for found in variables:
            values = self._variables.get(found[1] or found[2]) or [found[0]]
            if not self._afford(len(texts) * len(values)):
                return [word]
            texts = [(text + word[position : found.start()] + v)[:MAX_PATH_LENGTH] for text in texts for v in values]
            position = found.end()
        return [each for text in texts for each in self._unbraced(text + word[position:])]

    def _unbraced(self, text: str) -> list[str]:
        if "{" not in text or "," not in text or not self._afford(globs.MAX_EXPANSIONS):
            return [text]
        try:
            return globs.expand(text)
        except InvalidError:
            return [text]

    def _afford(self, steps: int) -> bool:
        """Expansion has an allowance of its own, so that it cannot hide the commands after it."""
        self._allowance.expansions -= steps
        return self._allowance.expansions > 0

    def _joined(self, path: str) -> str:
        first, slash, rest = path.partition("/")
        # The project's top is not known here, but is nearly always where the line starts, unless it has left that.
        top = self.folder if self.folder.startswith(("/", "~", "$", "..")) or ":" in self.folder else ""
        known = {**dict.fromkeys(_HOME, "~"), "$PWD": self.folder, "${PWD}": self.folder, TOP_LEVEL: top}
        if first in known:
            path = (known[first] or ".") + slash + rest
        elif path[1:3] in (":/", ":\\") or path.startswith("\\\\"):  # a Windows drive or share
            path = path.replace("\\", "/")
            return (path[:2] + posixpath.normpath(path[2:]))[:MAX_PATH_LENGTH]
        elif not path.startswith(("~", "$")):
            path = posixpath.join(self.folder, path)
        return posixpath.normpath(path)[:MAX_PATH_LENGTH]
