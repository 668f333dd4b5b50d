"""What a scope already holds, as an import needs to know it. It reads the files, so that a dry run writes no index."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from memjog.errors import MemjogError
from memjog.memory import origins
from memjog.memory.document import Document
from memjog.memory.parsing import fingerprint
from memjog.memory.text import fold, printable
from memjog.redaction import redact
from memjog.sources.drafting import Incoming
from memjog.sources.likeness import ALIKE, COMPARED, likeness
from memjog.store.files import is_inside
from memjog.store.reading import is_listing
from memjog.store.scope import Scope

_ALIKE_IN_PLACE = 0.5
_MOST_COMPARISONS = 20_000


def shown_path(path: str, root: str) -> str:
    """The path as it stays the same in a clone or after a move: from the project's root, or from `~`."""
    for folder, mark in ((root, ""), (os.path.expanduser("~"), "~/")):
        if folder and path != folder and is_inside(path, folder):
            path = mark + path[len(folder) :].lstrip(os.sep).replace(os.sep, "/")
            break
    return redact(printable(path))[0]


@dataclass(frozen=True, slots=True, eq=False)
class Copy:
    """A memory that an earlier import made of an entry in a tool's `file`.

    `entry` is what the tool knows that entry by, if anything but its text. `imported` is the digest of what was
    imported, and `digest` of what the copy says now. `added` are the keys that it has gained; None if it was edited.
    """

    name: str
    tool: str
    file: str
    entry: str
    position: str
    imported: str
    digest: str
    added: tuple[str, ...] | None
    is_instruction: bool
    start: str
    """The start of its text, if it has no `entry` and so must be recognised by that."""

    @classmethod
    def of(cls, name: str, document: Document) -> Copy | None:
        origin = document.fields.get("origin")
        if not (isinstance(origin, dict) and origin.get("digest")):
            return None
        tool, file, entry, position, imported = (
            sys.intern(str(origin.get(key, ""))) for key in ("tool", "file", "entry", "position", "digest")
        )
        digest = sys.intern(origins.digest_of(document))
        added = () if digest == imported else origins.additions(document)
        is_instruction, start = origin.get("was") == "instruction", "" if entry else document.body[:COMPARED]
        return cls(name, tool, file, entry, position, imported, digest, added, is_instruction, start)

    def is_current(self, incoming: Incoming) -> bool:
        """Whether the source has nothing new for it."""
        return self.digest in incoming.digests or self.imported in incoming.digests


class ScopeContents:
    """`names` has each memory's name by its folded form, and `copies` those that were imported."""

    def __init__(self, scope: Scope, *, only_copies: bool = False) -> None:
        self.scope = scope
        self.names: dict[str, str] = {}
        self.copies: dict[str, Copy] = {}
        self.brought: set[str] = set()
        """The names that this very import has made."""
        self._by_file: dict[str, list[Copy]] = {}
        self._by_body: dict[int, Copy] = {}
        self._texts: dict[int, str] = {}
        scan = scope.scan()
        for file in sorted(file for file in scan.stamps if file.endswith(".md") and not is_listing(file)):
            name = file.removesuffix(".md")
            if not only_copies:
                self.note_name(name)
            with suppress(OSError, MemjogError):
                data = scope.read(file) if file not in scan.problems else None
                if data is not None and (b"digest" in data or not only_copies):
                    self._add(name, Document(data))

    def _add(self, name: str, document: Document) -> None:
        self.note_text(name, document)
        if copy := Copy.of(name, document):
            self.note_name(name)
            self.copies[name] = copy
            self._by_file.setdefault(origins.shareable_path(copy.file), []).append(copy)
            if copy.entry and document.body and not origins.is_hashed(copy.file):
                self._by_body.setdefault(_body_key(document), copy)

    def note_name(self, name: str) -> None:
        folded = fold(name)
        self.names[name if folded == name else folded] = name  # one string serves as both, mostly

    def note_text(self, name: str, document: Document) -> None:
        for key in _text_keys(document):
            self._texts.setdefault(key, name)

    def drop_text(self, name: str, document: Document) -> None:
        for key in _text_keys(document):
            if self._texts.get(key) == name:
                del self._texts[key]

    def twin_of(self, incoming: Incoming) -> str | None:
        """The memory that already says all that this does."""
        bare, labelled = _text_keys(incoming.document)
        is_labelled = incoming.draft.title or incoming.draft.when or (incoming.key and incoming.draft.description)
        return self._texts.get(labelled if is_labelled else bare)

    def copy_named(self, name: str) -> Copy | None:
        return self.copies.get(self.names.get(fold(name), ""))

    def left_behind(self, incoming: Incoming, root: str) -> Copy | None:
        """The copy that was made of this entry before its file was moved or renamed."""
        if not incoming.key:
            return None
        namesake, twin = self.copy_named(incoming.name), self._by_body.get(_body_key(incoming.document))
        for copy in (namesake if namesake and namesake.entry == incoming.key else None, twin):
            if copy and copy.file and not os.path.exists(origins.local_path(copy.file, root)):
                return copy
        return None

    def pair(self, entries: Iterable[Incoming], file: str, tool: str) -> dict[int, Copy]:
        """For each entry of a file, by its position, the memory that an earlier import made of it."""
        earlier = [
            copy for copy in self._by_file.get(origins.shareable_path(file), ()) if copy.entry or copy.tool == tool
        ]
        if not earlier:
            return {}
        known, pairs, new = {copy.entry or copy.imported: copy for copy in earlier}, {}, []
        for incoming in entries:
            marks = [incoming.key] if incoming.key else incoming.digests
            if mark := next((mark for mark in marks if mark in known), ""):
                pairs[incoming.position] = known.pop(mark)
            elif not incoming.key:
                new.append(incoming)
            incoming.release()
        # An entry with no key of its own is known by its text alone, so a new wording has to be recognised.
        return pairs | self._reworded(new, [copy for copy in known.values() if not copy.entry])

    def _reworded(self, entries: list[Incoming], earlier: list[Copy]) -> dict[int, Copy]:
        """The likest are paired first."""
        if not earlier:
            return {}
        free, by_position = set(earlier), {copy.position: copy for copy in earlier}
        others = earlier if len(entries) * len(earlier) <= _MOST_COMPARISONS else []
        scored = []
        for incoming in entries:
            for copy, least in self._suspects(incoming, by_position.get(str(incoming.position)), others).items():
                if copy not in free:
                    continue
                score = likeness(copy.start, incoming.document.body, least)
                if score >= least:
                    scored.append((-score, incoming.position, copy.name, copy))
        pairs: dict[int, Copy] = {}
        for _, position, _, copy in sorted(scored, key=lambda match: match[:3]):
            if position not in pairs and copy in free:
                pairs[position] = copy
                free.remove(copy)
        return pairs

    def _suspects(self, incoming: Incoming, in_its_place: Copy | None, others: list[Copy]) -> dict[Copy, float]:
        """The copies that the entry may be a new wording of, each with how alike the two must be for that."""
        if twin := self.twin_of(incoming):
            copy = self.copy_named(twin)
            return {copy: 0} if copy else {}
        least = dict.fromkeys(others, ALIKE)
        if in_its_place:
            least[in_its_place] = _ALIKE_IN_PLACE
        if namesake := self.copy_named(incoming.name):
            least[namesake] = 0
        return {copy: score for copy, score in least.items() if _folder(copy.name) == _folder(incoming.name)}


def _text_keys(document: Document) -> tuple[int, int]:
    """Hashes of its text alone, and of that with its labels."""
    fields = document.fields
    bare = fingerprint(json.dumps([fields.get(key) for key in ("surfaces", "rules", "gate")]) + document.body)
    labelled = fingerprint(json.dumps([bare, *(fields.get(key) for key in ("name", "description", "when"))]))
    return int(bare, 16), int(labelled, 16)


def _body_key(document: Document) -> int:
    return int(fingerprint(document.body), 16)


def _folder(name: str) -> str:
    return fold(name.rpartition("/")[0])
