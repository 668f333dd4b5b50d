"""Keeping what points at a memory working when it is moved."""

from __future__ import annotations

import os
import re

from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.index.names import naming_others
from memjog.memory import globs, names
from memjog.memory.document import Document
from memjog.memory.parsing import parse
from memjog.memory.text import decode, encode
from memjog.search import lookup
from memjog.store.files import is_inside
from memjog.store.scope import Scope
from memjog.upkeep.links import as_wiki_links, relative, with_markdown_links


class MovedMemory:
    """A memory's move as the files that point at it, and the moved file itself, must see it."""

    def __init__(self, catalog: Catalog, card: Card, scope: Scope, name: str) -> None:
        self._catalog, self._card, self._scope, self._name = catalog, card, scope, name
        self._old_path, self._new_path = card.scope.path(f"{card.name}.md"), scope.path(f"{name}.md")

    def pointing(self) -> list[Card]:
        """The other memories that may point at it."""
        cards = naming_others(self._catalog)
        return [card for card in cards if card.id != self._card.id and self._points_here(card)]

    def _points_here(self, card: Card) -> bool:
        return self._catalog.is_visible(card) and any(
            self._body(memory.body, card) != memory.body
            or self._link(memory.superseded_by, card)
            or any(
                self._pattern(p) for surface in memory.surfaces if surface.on == "memory-read" for p in surface.match
            )
            for memory in self._catalog.memories([card])
        )

    def followed(self, data: bytes, card: Card) -> bytes:
        """The card's file with its pointers brought up to date. Broken frontmatter is left as it is."""
        document, memory = Document(data), parse(data, card.name)
        changes: dict[str, object] = {}
        if successor := self._link(memory.superseded_by, card):
            changes["superseded_by"] = successor
        surfaces = self._surfaces(document.fields.get("surfaces"))
        if surfaces != document.fields.get("surfaces"):
            changes["surfaces"] = surfaces
        body = self._body(document.body, card)
        return document.edited(changes, body) if changes and not document.faults else self._in_place(data, card)

    def _in_place(self, data: bytes, card: Card) -> bytes:
        text, encoding = decode(data)
        return encode(self._body(text, card), encoding) if encoding else data

    def _body(self, text: str, card: Card) -> str:
        text = names.relink(text, lambda link: self._link(link, card))
        text = as_wiki_links(text, lambda file: self._across_scopes(file, card))
        return with_markdown_links(text, lambda file: self._file(file, card))

    def _across_scopes(self, file: str, card: Card) -> str | None:
        """The name of the linked memory if the two are parted: a path between scopes holds on one machine only."""
        path = os.path.normpath(os.path.join(os.path.dirname(card.scope.path(f"{card.name}.md")), file))
        if card.scope.key == self._scope.key:
            return None
        if card.id != self._card.id:
            return self._name if path == self._old_path else None
        is_sibling = path != self._old_path and is_inside(path, card.scope.folder) and card.scope.reaches(path)
        return relative(path, card.scope.folder).removesuffix(".md") if is_sibling else None

    def _link(self, link: str, card: Card) -> str | None:
        if not link or self._name == self._card.name:
            return None
        found = lookup.candidates(self._catalog, link)
        found = [other for other in found if other.scope is card.scope] or found
        is_meant = found and found[0].id == self._card.id and len({other.key for other in found}) == 1
        return self._name if is_meant and not self._still_leads_here(link) else None

    def _still_leads_here(self, link: str) -> bool:
        """A link by title does, and so does one by last segment if that stays. A full name is kept full."""
        if names.loose(link) == names.loose(self._card.name):
            return False
        by_name = f"/{names.loose(self._card.name)}".endswith(f"/{names.loose(link)}")
        return not by_name or f"/{names.loose(self._name)}".endswith(f"/{names.loose(link)}")

    def _file(self, file: str, card: Card) -> str | None:
        folder = os.path.dirname(card.scope.path(f"{card.name}.md"))
        path, is_moving = os.path.normpath(os.path.join(folder, file)), card.id == self._card.id
        if path != self._old_path and not (is_moving and card.scope.reaches(path)):
            return None
        start = os.path.dirname(self._new_path) if is_moving else folder
        return relative(self._new_path if path == self._old_path else path, start)

    def _surfaces(self, value: object) -> object:
        if isinstance(value, list):
            return [self._surfaces(entry) for entry in value]
        if not isinstance(value, dict) or str(value.get("on")).lower() != "memory-read":
            return value
        match = value.get("match")
        old = [str(pattern) for pattern in match] if isinstance(match, list) else [str(match)]
        new = list(dict.fromkeys(pattern for each in old for pattern in self._pattern(each) or [each]))
        return value if new == old else value | {"match": new[0] if len(new) == 1 else new}

    def _pattern(self, pattern: str) -> list[str]:
        """What a `memory-read` pattern becomes if it would lose the memory. A glob stays, for the others."""
        before, after = (
            any(globs.match_name(form, name) for form in globs.expand(pattern))
            for name in (self._card.name, self._name)
        )
        if after or not before:
            return []
        return [pattern, self._name] if re.search(r"[*?\[{]|/$", pattern) else [self._name]
