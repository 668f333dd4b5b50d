"""What the project held at an earlier commit or time."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

from memjog.citations import definitions
from memjog.citations.parsing import PATH
from memjog.citations.project_files import ProjectFiles, ending_in

_MOST_FILES = 50
"""How many of the files that had a name are read for its definition."""


@dataclass(frozen=True)
class ChangeTimes:
    """A rebase gives a commit a new `committed` time, and keeps when it was `authored`."""

    authored: int
    committed: int


class Past:
    """git is asked each thing once."""

    def __init__(self, tree: ProjectFiles) -> None:
        self._tree = tree
        self.places, self.last_change = cache(self._places), cache(self._last_change)
        self._files = lru_cache(maxsize=8)(self._read_files)

    def commits_at(self, at: float) -> list[str]:
        """The commit that was the latest at that time. git keeps whole seconds, so it may be any of several."""
        found = []
        for committed, commit in self._main_line:
            if committed <= at:
                found.append(commit)
            if committed < int(at):
                break
        return found

    @cached_property
    def _main_line(self) -> list[tuple[int, str]]:
        lines = self._tree.git("rev-list", "--first-parent", "--timestamp", "HEAD", "--").decode().splitlines()
        return [(int(committed), commit) for committed, commit in map(str.split, lines)]

    def _places(self, citation: str, commit: str, likely: str) -> Sequence[str]:
        """What a path could mean at that commit, or the file that defined a symbol or script, if one did."""
        kind, _, text = citation.partition(" ")
        if kind == PATH:
            name = text.rpartition("/")[2]
            return ending_in([text], (file for file in self._files(commit) if name in file)).get(text, [])
        return self._defining(citation, commit, [likely]) or self._defining(citation, commit, self._with(text, commit))

    def _read_files(self, commit: str) -> list[str]:
        return self._tree.names("ls-tree", "-r", "-z", "--name-only", commit)

    def _with(self, word: str, commit: str) -> list[str]:
        found = self._tree.names("grep", "-z", "-l", "-I", "-F", "-w", "--no-full-name", "-e", word, commit, "--")
        files = (name.removeprefix(f"{commit}:") for name in found)
        return [file for file in files if definitions.is_code(file)][:_MOST_FILES]

    def _defining(self, citation: str, commit: str, files: list[str]) -> list[str]:
        texts = self._tree.blobs([f"{commit}:./{file}" for file in files])
        return [file for file, text in zip(files, texts, strict=True) if definitions.defines(citation, file, text)]

    def _last_change(self, citation: str, file: str, since: str = "") -> ChangeTimes | None:
        """The last commit in which the thing came to that file or left it, after the commit `since` if one is given."""
        kind, _, text = citation.partition(" ")
        which = "--diff-filter=AD" if kind == PATH else f"-S{text}"
        commits = f"{since}..HEAD" if since else "HEAD"
        options = ("-1", "-s", "--no-renames", "--no-follow", "--no-textconv", "--format=%at %ct", which)
        times = os.fsdecode(self._tree.git("log", *options, commits, "--", f":(literal){file}")).split()
        return ChangeTimes(int(times[0]), int(times[1])) if times else None
