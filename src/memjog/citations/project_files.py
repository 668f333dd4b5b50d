"""A project's files as they are now."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from memjog.citations import definitions
from memjog.citations.cache import source_text
from memjog.errors import InvalidError
from memjog.memory.text import decode
from memjog.store import git, git_objects

_UNWALKED = frozenset({"node_modules", "venv", "vendor", "target", "build", "dist", "__pycache__"})
_OFFLINE = ("-c", "protocol.allow=never", "-c", "core.quotePath=false", "-c", "core.bigFileThreshold=512k")


class ProjectFiles:
    """Whatever would run past the `deadline`, a time on the monotonic clock, raises TimeoutError."""

    def __init__(self, root: str, deadline: float) -> None:
        self.root, self.deadline = root, deadline

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """What git prints; nothing where there is no git, repository or commit. It never fetches."""
        try:
            return git.run(self.root, *_OFFLINE, *arguments, stdin=stdin, timeout=self.time_left(), ok=(0, 1))
        except git.GitError:
            self.time_left()
            return b""

    def names(self, *arguments: str, stdin: Iterable[str] = ()) -> list[str]:
        """The same for a command that takes and prints names with NULs between them."""
        output = self.git(*arguments, stdin=b"".join(os.fsencode(name) + b"\0" for name in stdin))
        return [name for name in os.fsdecode(output).split("\0") if name]

    def blobs(self, names: Sequence[str]) -> list[str]:
        """The text of each object that git knows by these names. It is empty for any that git lacks."""
        if not names:
            return []
        output = self.git("cat-file", "--batch", stdin=git_objects.request(names))
        found = git_objects.contents(output) if output else [None] * len(names)
        return [_as_text(data or b"") for data in found]

    def time_left(self) -> float:
        left = self.deadline - time.monotonic()
        if left <= 0:
            raise TimeoutError
        return left

    @cached_property
    def files(self) -> list[str]:
        """Those that are not ignored. One that git tracks is listed even if it was just deleted."""
        return self.names("ls-files", "-z", "--cached", "--others", "--exclude-standard") or sorted(self._walk())

    @cached_property
    def left_out(self) -> set[str]:
        """The files that a sparse checkout has no copy of. They are still the project's."""
        return {entry[2:] for entry in self.names("ls-files", "-z", "-t") if entry.startswith("S ")}

    def _walk(self) -> Iterator[str]:
        for folder, subfolders, names in os.walk(self.root):
            self.time_left()
            subfolders[:] = [name for name in subfolders if name[0] != "." and name not in _UNWALKED]
            prefix = os.path.join(folder, "")[len(os.path.join(self.root, "")) :].replace(os.sep, "/")
            yield from (prefix + name for name in names)

    def exists(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.root, path))

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those that git is told to ignore, as a file or as a folder; without git, those in the usual folders."""
        if not self._is_repository:
            return {path for path in paths if _UNWALKED.intersection(path.split("/"))}
        asked = [path + end for path in paths if not self._is_past_a_link(path) for end in ("", "/")]
        found = self.names("check-ignore", "-z", "--no-index", "--stdin", stdin=asked) if asked else []
        return {path.rstrip("/") for path in found}

    @cached_property
    def _is_repository(self) -> bool:
        return self.exists(".git") or bool(self.git("rev-parse", "--git-dir"))

    def _is_past_a_link(self, path: str) -> bool:
        """git refuses a whole list for one such path."""
        whole = os.path.normpath(os.path.join(self.root, path))
        return os.path.realpath(whole) != whole

    def symbols(self, wanted: Collection[str], first: Iterable[str] = ()) -> Iterator[tuple[str, str, bool]]:
        """Each symbol with a file that has it, and whether that defines it, until every one has been defined."""
        pending = set(wanted)
        if not pending:
            return
        for file in filter(definitions.is_code, dict.fromkeys([*first, *self.files])):
            self.time_left()
            for name, is_defined in definitions.symbols_in(source_text(self.root, file), pending).items():
                yield name, file, is_defined
                if is_defined:
                    pending.remove(name)
            if not pending:
                return

    def scripts(self) -> dict[str, str]:
        """Each script, as a citation, with the manifest nearest the root that defines it."""
        found: dict[str, str] = {}
        for file in sorted(filter(definitions.manifest_kind, self.files), key=len, reverse=True):
            self.time_left()
            kind = definitions.manifest_kind(file)
            found |= {f"{kind} {name}": file for name in definitions.scripts_in(kind, source_text(self.root, file))}
        return found


def _as_text(data: bytes) -> str:
    try:
        return decode(data)[0]
    except InvalidError:
        return ""


def ending_in(wanted: Collection[str], files: Iterable[str]) -> dict[str, list[str]]:
    """For each wanted path, the files and folders that it names from the root or from any subfolder."""
    leaves = {path.rpartition("/")[2] for path in wanted}
    found: dict[str, dict[str, None]] = {}
    for file in files:
        parts = file.split("/")
        for end in (number + 1 for number, part in enumerate(parts) if part in leaves):
            for start in range(end):
                tail = "/".join(parts[start:end])
                if tail in wanted:
                    found.setdefault(tail, {})["/".join(parts[:end])] = None
    return {tail: sorted(places, key=len) for tail, places in found.items()}
