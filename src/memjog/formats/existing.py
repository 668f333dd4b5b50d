"""What a scope already holds, as an import needs to know it. It reads the files, so that a dry run writes no index."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from typing import Any

from memjog.errors import MemjogError
from memjog.formats.drafting import Incoming, digest_of
from memjog.formats.likeness import ALIKE, COMPARED, likeness
from memjog.memory.document import Document
from memjog.memory.parsing import fingerprint
from memjog.memory.text import fold
from memjog.store.reading import is_listing, read_file
from memjog.store.scope import Scope

_ALIKE_IN_PLACE = 0.5
_MOST_COMPARISONS = 20_000


@dataclass(slots=True, eq=False)
class Existing:
    """A memory in the scope. `digest` is of what it says now, and its origin's of what was imported."""

    name: str
    digest: str = ""
    start: str = ""
    created: object = None
    origin: dict[str, Any] = field(default_factory=dict)

    @property
    def is_edited(self) -> bool:
        return self.digest != self.origin.get("digest")

    def origin_text(self, key: str) -> str:
        return str(self.origin.get(key, ""))


class ScopeContents:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.by_name: dict[str, Existing] = {}
        self.by_file: dict[str, list[Existing]] = {}
        """What earlier imports brought, by the source's file."""
        self._texts: dict[str, str] = {}
        scan = scope.scan()
        for file in sorted(file for file in scan.stamps if file.endswith(".md") and not is_listing(file)):
            try:
                document = None if file in scan.problems else Document(read_file(scope.path(file)))
            except (OSError, MemjogError):
                document = None
            self._add(file[:-3], document)

    def _add(self, name: str, document: Document | None) -> None:
        existing = self.by_name[fold(name)] = Existing(name)
        if not document:
            return
        self.note_text(name, document)
        if isinstance(origin := document.fields.get("origin"), dict) and origin.get("digest"):
            existing.digest, existing.start = digest_of(document), document.body[:COMPARED]
            existing.origin, existing.created = origin, document.fields.get("created")
            self.by_file.setdefault(existing.origin_text("file"), []).append(existing)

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

    def pair(self, entries: list[Incoming], file: str, tool: str) -> dict[int, Existing]:
        """For each entry of a file, by its position, the memory that an earlier import made of it."""
        earlier = [
            existing
            for existing in self.by_file.get(file, ())
            if existing.origin_text("entry") or existing.origin_text("tool") == tool
        ]
        known = {existing.origin_text("entry") or existing.origin_text("digest"): existing for existing in earlier}
        pairs = {r.position: existing for r in entries if (existing := known.pop(r.key or r.digest, None))}
        # An entry with no key of its own is known by its text alone, so a new wording has to be recognised.
        if left := [existing for existing in known.values() if not existing.origin_text("entry")]:
            new = [r for r in entries if not r.key and r.position not in pairs]
            pairs |= _reworded(new, left, self)
        return pairs


def _text_keys(document: Document) -> tuple[str, str]:
    fields = document.fields
    bare = fingerprint(json.dumps([fields.get("surfaces"), fields.get("gate")]) + document.body)
    return bare, fingerprint(json.dumps([bare, *(fields.get(key) for key in ("name", "description", "when"))]))


def _reworded(entries: list[Incoming], earlier: list[Existing], contents: ScopeContents) -> dict[int, Existing]:
    free = dict.fromkeys(earlier)
    by_position = {existing.origin_text("position"): existing for existing in earlier}
    compare_all = len(entries) * len(earlier) <= _MOST_COMPARISONS
    scored = []
    for incoming in entries:
        named, placed = contents.by_name.get(fold(incoming.name)), by_position.get(str(incoming.position))
        twin = contents.by_name.get(fold(contents.twin_of(incoming) or ""))
        for existing in [twin] if twin else earlier if compare_all else {named, placed}:
            if existing and existing in free and (existing is twin or _folder(existing.name) == _folder(incoming.name)):
                least = 0 if existing in (named, twin) else _ALIKE_IN_PLACE if existing is placed else ALIKE
                if (score := likeness(existing.start, incoming.document.body, least)) >= least:
                    scored.append((-score, incoming.position, existing.name, existing))
    pairs: dict[int, Existing] = {}
    for _, position, _, existing in sorted(scored, key=lambda match: match[:3]):
        if position not in pairs and existing in free:
            pairs[position] = existing
            del free[existing]
    return pairs


def _folder(name: str) -> str:
    return fold(name.rpartition("/")[0])
