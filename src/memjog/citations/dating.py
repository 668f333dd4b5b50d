"""When a memory's words about a citation were written.

It is the lines that name the thing that are dated, not the file. So to pin a memory, or to edit another part of it,
does not hide that it is stale, and to add "that has been removed" settles it.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import dropwhile, takewhile

from memjog.citations import git_history
from memjog.citations.git_history import Version
from memjog.citations.project_files import ProjectFiles
from memjog.errors import MemjogError
from memjog.index.cards import Card
from memjog.memory import origins
from memjog.memory.parsing import parse
from memjog.memory.periods import timestamp
from memjog.memory.record import Memory
from memjog.store.workspace import Workspace

_COMMITS = 20_000
_DAY = 86_400


@dataclass(frozen=True)
class Writing:
    """`revision` is the memory's first with those words, and `at` the latest that it can have been written.

    `committed` is the first version that has them of a file in git: the memory's own, or the one it was imported from.
    """

    revision: str
    at: float
    committed: Version | None


class Mention:
    """What a memory says about one cited thing, in a form that survives reformatting and the mending of other paths."""

    def __init__(self, citation: str, memory: Memory) -> None:
        self._name = citation.partition(" ")[2]
        self._lines = self._lines_in(memory.body) or self._lines_in(memory.preview)

    def _lines_in(self, text: str) -> list[str]:
        lines = text.replace("\\", "/").splitlines()
        return [_words(line) for line in lines if self._name in line]

    def is_in(self, text: str) -> bool:
        is_named = self._name in text.replace("\\", "/")
        return is_named and all(line in _words(text) for line in self._lines)


class Dating:
    """git is asked once for each folder of notes."""

    def __init__(self, workspace: Workspace, tree: ProjectFiles) -> None:
        self._workspace, self._tree = workspace, tree
        self._versions_in = cache(lambda folder: git_history.versions_in(tree, folder, _COMMITS))
        self._texts = lru_cache(maxsize=4)(self._read_texts)

    def writings(self, card: Card, memory: Memory, citations: Sequence[str]) -> Iterator[tuple[str, Writing]]:
        """To verify a memory is to write all of it anew."""
        revisions = [memory, *self._earlier_revisions(card, memory)]
        for citation in citations:
            mention = Mention(citation, memory)
            count = 1
            while count < len(revisions) and _says_the_same(revisions[count], memory, mention):
                count += 1
            first, before = revisions[count - 1], revisions[count : count + 1]
            at = _written_by(first, before[0] if before else None, _modified(card, memory))
            committed = self._committed(card, memory, mention)
            if committed and committed.at < (timestamp(memory.verified) or 0):
                committed = None
            yield citation, Writing(first.revision, at, committed)

    def _earlier_revisions(self, card: Card, memory: Memory) -> list[Memory]:
        """Those that memjog's own history has, latest first."""
        found: list[Memory] = []
        if not card.scope.writable:
            return found
        with suppress(MemjogError), self._workspace.storage.history() as history:
            lineages = history.lineages(card.scope.project, card.name)
            rows = [row for each in lineages if each.places[-1] == (card.scope.address, card.name) for row in each.rows]
            texts = [text for change in history.versions(rows) for text in (change.before, change.after) if text]
            for text in dict.fromkeys(reversed(texts)):
                found.append(parse(text, card.name))
        return [revision for revision in found if revision.revision != memory.revision]

    def _committed(self, card: Card, memory: Memory, mention: Mention) -> Version | None:
        """A source may have dropped the words since they were imported. A memory's own file must have them still."""
        if card.original:
            source = self._history_of(origins.local_path(card.original, self._tree.root))
            if first := _first_of_run(mention, dropwhile(lambda version: not mention.is_in(version[1]), source)):
                return first
        return _first_of_run(mention, iter(self._history_of(memory.path)))

    def _history_of(self, path: str) -> list[tuple[Version, str]]:
        """Each committed version of a file with its text, latest first."""
        prefix, real = os.path.join(self._tree.root, ""), os.path.realpath(path)
        if not real.startswith(prefix):
            return []
        return self._texts(real.removeprefix(prefix).replace(os.sep, "/"))

    def _read_texts(self, file: str) -> list[tuple[Version, str]]:
        versions = self._versions_in(posixpath.dirname(file)).get(file, [])
        return list(zip(versions, self._tree.blobs([version.blob for version in versions]), strict=True))


def _first_of_run(mention: Mention, versions: Iterator[tuple[Version, str]]) -> Version | None:
    run = list(takewhile(lambda version: mention.is_in(version[1]), versions))
    return run[-1][0] if run else None


def _says_the_same(earlier: Memory, memory: Memory, mention: Mention) -> bool:
    return earlier.verified == memory.verified and mention.is_in(f"{earlier.preview}\n{earlier.body}")


def _written_by(revision: Memory, before: Memory | None, modified: float) -> float:
    """An edit by hand leaves the stated times as they were, and then only the file's own time tells."""
    stated = _stated_time(revision)
    if not stated or (before and _stated_time(before) == stated):
        return modified
    start = timestamp(stated) or 0
    end = start + (_DAY if len(stated) <= len("2030-01-31") else 1) - 0.001
    return modified if start <= modified < end else end


def _stated_time(memory: Memory) -> str:
    stated = [text for text in (memory.created, memory.updated, memory.verified) if timestamp(text)]
    return max(stated, key=lambda text: timestamp(text) or 0, default="")


def _modified(card: Card, memory: Memory) -> float:
    try:
        return os.path.getmtime(memory.path)
    except (OSError, ValueError):  # it is in a database
        return card.updated


@lru_cache(maxsize=1024)
def _words(text: str) -> str:
    """Its plain words, each with a space before it, less whatever may be a path."""
    pieces = (piece for piece in re.split(r"[\s`|]+", text) if not re.search(r"[\w.][/\\.]\w|\w/", piece))
    return "".join(f" {word}" for piece in pieces for word in re.findall(r"[^\W\d_]+", piece))
