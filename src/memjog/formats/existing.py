"""What a scope already holds, as an import needs to know it. It reads the files, so that a dry run writes no index."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Any

from memjog.errors import MemjogError
from memjog.formats.drafting import Reading, digest_of
from memjog.memory.document import Document
from memjog.memory.parsing import fingerprint
from memjog.memory.text import fold
from memjog.store.reading import is_listing, read_file
from memjog.store.scope import Scope

_COMPARED = 300
"""How many characters of two texts tell whether one is a new wording of the other."""
_ALIKE, _ALIKE_IN_PLACE = 0.65, 0.5
_MOST_COMPARISONS = 20_000


@dataclass(slots=True, eq=False)
class Held:
    """A memory in the scope. `digest` is of what it says now, and its origin's of what was imported."""

    name: str
    digest: str = ""
    start: str = ""
    created: object = None
    origin: dict[str, Any] = field(default_factory=dict)

    @property
    def is_edited(self) -> bool:
        return self.digest != self.origin.get("digest")

    def said(self, key: str) -> str:
        return str(self.origin.get(key, ""))


class Shelf:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.by_name: dict[str, Held] = {}
        self.by_file: dict[str, list[Held]] = {}
        """What earlier imports brought, by the source's file."""
        self._texts: dict[str, str] = {}
        scan = scope.scan()
        for file in sorted(file for file in scan.stamps if file.endswith(".md") and not is_listing(file)):
            try:
                document = None if file in scan.problems else Document(read_file(scope.path(file)))
            except (OSError, MemjogError):
                document = None
            self._hold(file[:-3], document)

    def _hold(self, name: str, document: Document | None) -> None:
        held = self.by_name[fold(name)] = Held(name)
        if not document:
            return
        self.note_text(name, document)
        if isinstance(origin := document.fields.get("origin"), dict) and origin.get("digest"):
            held.digest, held.start = digest_of(document), document.body[:_COMPARED]
            held.origin, held.created = origin, document.fields.get("created")
            self.by_file.setdefault(held.said("file"), []).append(held)

    def note_text(self, name: str, document: Document) -> None:
        for key in _text_keys(document):
            self._texts.setdefault(key, name)

    def drop_text(self, name: str, document: Document) -> None:
        for key in _text_keys(document):
            if self._texts.get(key) == name:
                del self._texts[key]

    def twin_of(self, reading: Reading) -> str | None:
        """The memory that already says all that this does."""
        bare, labelled = _text_keys(reading.document)
        is_labelled = reading.draft.title or reading.draft.when or (reading.key and reading.draft.description)
        return self._texts.get(labelled if is_labelled else bare)

    def pair(self, readings: list[Reading], file: str, tool: str) -> dict[int, Held]:
        """For each reading of a file, by its position, the memory that an earlier import made of it."""
        earlier = [held for held in self.by_file.get(file, ()) if held.said("entry") or held.said("tool") == tool]
        known = {held.said("entry") or held.said("digest"): held for held in earlier}
        pairs = {r.position: held for r in readings if (held := known.pop(r.key or r.digest, None))}
        # An entry with no key of its own is known by its text alone, so a new wording has to be recognised.
        if left := [held for held in known.values() if not held.said("entry")]:
            new = [r for r in readings if not r.key and r.position not in pairs]
            pairs |= _reworded(new, left, self)
        return pairs


def _text_keys(document: Document) -> tuple[str, str]:
    fields = document.fields
    bare = fingerprint(json.dumps([fields.get("surfaces"), fields.get("gate")]) + document.body)
    return bare, fingerprint(json.dumps([bare, *(fields.get(key) for key in ("name", "description", "when"))]))


def _reworded(readings: list[Reading], earlier: list[Held], shelf: Shelf) -> dict[int, Held]:
    free = dict.fromkeys(earlier)
    by_position = {held.said("position"): held for held in earlier}
    compare_all = len(readings) * len(earlier) <= _MOST_COMPARISONS
    scored = []
    for reading in readings:
        named, placed = shelf.by_name.get(fold(reading.name)), by_position.get(str(reading.position))
        twin = shelf.by_name.get(fold(shelf.twin_of(reading) or ""))
        for held in [twin] if twin else earlier if compare_all else {named, placed}:
            if held and held in free and (held is twin or _folder(held.name) == _folder(reading.name)):
                least = 0 if held in (named, twin) else _ALIKE_IN_PLACE if held is placed else _ALIKE
                if (score := _likeness(held.start, reading.document.body[:_COMPARED], least)) >= least:
                    scored.append((-score, reading.position, held.name, held))
    pairs: dict[int, Held] = {}
    for _, position, _, held in sorted(scored, key=lambda match: match[:3]):
        if position not in pairs and held in free:
            pairs[position] = held
            del free[held]
    return pairs


def _folder(name: str) -> str:
    return fold(name.rpartition("/")[0])


def _likeness(old: str, new: str, least: float) -> float:
    """By words, or by characters in a script that has no spaces."""
    units = [words if len(words := text.lower().split()) > 2 else list(text.lower()) for text in (old, new)]
    matcher = SequenceMatcher(None, units[0], units[1], autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= least else 0
