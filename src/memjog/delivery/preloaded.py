"""The memories that a host has already put before its model, in files of its own: as originals, or as an export."""

from __future__ import annotations

import os
import re
from functools import cached_property

from memjog.host_names import INSTRUCTION_FILES
from memjog.index import ambient

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog

    class HostFiles(Protocol):
        def __call__(self, path: str) -> bool:
            """Whether the host itself loads the file at this absolute path, or its line in an index."""

        @property
        def shares_notes(self) -> bool:
            """Whether the host tells its model to keep notes of its own, and a link gives those to other agents."""


EXPORT_FILES = (*INSTRUCTION_FILES, ".claude/CLAUDE.md", ".github/copilot-instructions.md")
"""Where, from a project's root, an export of its memories is looked for."""
EXPORTED = "<!-- memjog {} -->"
"""Follows a memory that an export holds in full, with the fingerprint of its text."""
_SURELY_LOADED = 32 << 10
"""Bytes. Codex loads no more of its instruction files."""
_COMPARED = 60


class Preloaded:
    def __init__(self, catalog: Catalog, loads: HostFiles | None, depth: int) -> None:
        self._catalog, self._loads, self._depth = catalog, loads, depth
        self._root = catalog.workspace.project.root if catalog.workspace.project else ""
        self._texts: dict[str, str] = {}

    def reason(self, card: Card, *, in_full: bool = False) -> str:
        """Why the memory need not be given; empty if it must. With `in_full`, a line in an index is not enough."""
        if self._loads and card.scope.repository and card.id in self._exported:
            return "the host has loaded an export of it"
        if card.original and self._is_loaded(card.original) and self._stands_for_it(card, in_full):
            return f"the host has loaded its original, {card.original}"
        return ""

    def cards(self) -> list[Card]:
        """All that have a `reason`."""
        if not self._loads:
            return []
        originals = ambient.originals(self._catalog)
        ids = {*self._exported, *(id for id, original in originals if self._is_loaded(original))}
        return [card for card in self._catalog.cards_by_id(ids) if self.reason(card)]

    def _path(self, original: str) -> str:
        return os.path.normpath(os.path.join(self._root, os.path.expanduser(original)))

    def _is_loaded(self, original: str) -> bool:
        path = self._path(original)
        if not (self._loads and os.path.isfile(path)):
            return False
        if self._loads(path):
            return True
        # CLAUDE.md is often a link to AGENTS.md, or the other way round.
        folder, name = os.path.split(path)
        others = [os.path.join(folder, other) for other in INSTRUCTION_FILES] if name in INSTRUCTION_FILES else []
        return any(os.path.isfile(other) and os.path.samefile(other, path) and self._loads(other) for other in others)

    def _stands_for_it(self, card: Card, in_full: bool) -> bool:
        """Whether the original still says what the copy does, or has taken its place by changing."""
        if card.restates:  # a surface was put on it to repeat it at the right moment
            return not in_full
        from memjog.memory.document import Document
        from memjog.memory.origins import additions

        document = Document(card.scope.read(f"{card.name}.md") or b"")
        if additions(document) is None:  # the person's edit is news to the host
            return False
        origin = document.fields["origin"]
        # Whether a host loads a rule file that names paths depends on how it reads those, which none documents.
        if in_full and "/rules/" in (card.original or "") and "match" in str(document.fields.get("surfaces")):
            return False
        # A subagent is given the instruction files, but not the notes of its parent.
        if origin.get("was") != "instruction" and (
            in_full or (self._depth and not self._catalog.workspace.owns(card.scope))
        ):
            return False
        # One entry among many may have been taken out of its file since.
        words = " ".join(document.body.partition("\n")[0].split()).rpartition(": ")[2][-_COMPARED:]
        return "entry" in origin or words in " ".join(self._text(self._path(card.original or "")).split())

    @cached_property
    def _exported(self) -> set[int]:
        paths = [os.path.join(self._root, name) for name in EXPORT_FILES] if self._root and self._loads else []
        found = set()
        for path in filter(os.path.isfile, paths):
            marks = re.findall(EXPORTED.format("([0-9a-f]{16})"), self._text(path))
            if marks and self._loads and self._loads(path):
                cards = (card for mark in marks for card in self._catalog.with_fingerprint(mark))
                found |= {card.id for card in cards if card.scope.repository}
        return found

    def _text(self, path: str) -> str:
        if path not in self._texts:
            try:
                with open(path, "rb") as file:
                    self._texts[path] = file.read(_SURELY_LOADED).decode("utf-8", "replace")
            except OSError:
                self._texts[path] = ""
        return self._texts[path]
