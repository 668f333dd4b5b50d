"""What `check` finds among imported copies, restated passages, overlays and exports."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from memjog.delivery.preloaded import EXPORT_FILES
from memjog.errors import InvalidError
from memjog.formats import agents_block
from memjog.index.catalog import Catalog
from memjog.memory import origins
from memjog.memory.record import Memory
from memjog.memory.text import fold, printable
from memjog.sources import LINE_OVERLAYS, copies, overlays
from memjog.sources.existing import Copy
from memjog.store.restated import RestatedFiles
from memjog.store.scope import Scope
from memjog.upkeep import lint
from memjog.upkeep.findings import CheckedMemory, Fault, Finding, Level


def exportable(catalog: Catalog, scope: Scope) -> list[Memory] | None:
    """The scope's own memories; None if the caller may not see them all."""
    cards = [card for card in catalog.cards_in(lambda each: each.key == scope.key) if card.listed]
    return catalog.memories(cards) if all(map(catalog.is_visible, cards)) else None


class SourceChecks:
    """It is shown each batch of memories, and asked for the `rest` when there are no more."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._restated = RestatedFiles(catalog.workspace)
        self._with_copies: dict[Scope, None] = {}
        self._in_use: set[tuple[str, str]] = set()
        self._overlays: dict[str, dict[str, str]] = {}

    def of_batch(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        for subject in subjects:
            scope = subject.card.scope
            if subject.memory.restates and subject.memory.trusted:
                yield from self._passage(subject)
            if scope.source:
                yield from self._overlay(subject)
            elif subject.memory.origin.get("digest"):
                self._with_copies[scope] = None

    def _passage(self, subject: CheckedMemory) -> Iterator[Fault]:
        memory = subject.memory
        why = self._restated.why_lapsed(memory.restates, memory.passage)
        if why and not subject.is_retired:
            off = "It is not delivered, and its rules are off" if memory.rules else "It is not delivered"
            name = shlex.quote(memory.name)
            fix = f"If its rules fit what the file says now, run `memjog edit {name} NEW_PASSAGE`. If not, forget it."
            yield subject.fault("restates", "error" if memory.rules else "warning", f"{off}, because {why}.", fix)

    def _overlay(self, subject: CheckedMemory) -> Iterator[Fault]:
        address, memory = subject.card.scope.address, subject.memory
        file = self._files(address).get(fold(overlays.overlay_name(memory)))
        if not file:
            return
        self._in_use.add((address, file))
        folder = self._catalog.workspace.scope(address).overlays()
        overlay = replace(subject, memory=replace(memory, path=folder.path(file)))
        yield from lint.of_file(overlay, folder.read(file) or b"")
        if overlays.has_lapsed(memory):
            detail = "The rules laid over it are not in force, because its text has changed since they were."
            verify = f"memjog check --verified {shlex.quote(memory.name)}"
            fix = f"If they still fit, run `{verify}`. If not, delete this file."
            yield overlay.fault("overlay", "warning", detail, fix)

    def rest(self, scopes: Sequence[Scope]) -> Iterator[Fault]:
        for scope in self._with_copies:
            yield from self._outdated(scope)
        for scope in (scope for scope in scopes if scope.writable):
            yield from self._orphans(scope)
            if scope.name == "project":
                yield from self._exports(scope)

    def _files(self, address: str) -> dict[str, str]:
        """The files of a scope's overlays, by their folded names."""
        if address not in self._overlays:
            scan = self._catalog.workspace.scope(address).overlays().scan()
            self._overlays[address] = {fold(f.removesuffix(".md")): f for f in scan.stamps if f not in scan.problems}
        return self._overlays[address]

    def _outdated(self, scope: Scope) -> Iterator[Fault]:
        for copy, is_in_source in copies.outdated(self._catalog.workspace, scope):
            cards = [c for c in self._catalog.named(copy.name) if c.scope is scope and self._catalog.is_visible(c)]
            for subject in (CheckedMemory(card, memory) for card in cards for memory in self._catalog.memories([card])):
                if not subject.is_retired:
                    yield subject.fault("outdated", "warning", *_why_outdated(copy, is_in_source=is_in_source))

    def _exports(self, scope: Scope) -> Iterator[Fault]:
        paths = [os.path.join(scope.repository, name) for name in reversed(EXPORT_FILES)]
        distinct = {os.path.realpath(path): path for path in paths}
        exports = list(filter(agents_block.has_block, distinct.values()))
        memories = exportable(self._catalog, scope) if exports else None
        if memories is None:
            return
        for path in exports:
            name = os.path.relpath(path, scope.repository)
            to = "" if name == agents_block.FILE else f" --to {name}"
            fix = f"Run `memjog export agents{to}`, and commit the file."
            try:
                is_current = agents_block.is_current(memories, path, scope.repository)
                detail = "" if is_current else "Its block of the project's memories is out of date."
            except InvalidError as error:
                detail = str(error)
            if detail:
                yield Fault(Finding("", scope.name, path, "export", "error", detail, fix), scope)

    def _orphans(self, scope: Scope) -> Iterator[Fault]:
        """Overlays with nothing under them."""
        folder = scope.overlays()
        files = self._files(scope.address).values()
        unused = [f for f in files if (scope.address, f) not in self._in_use and not f.startswith(LINE_OVERLAYS)]
        for loaded in folder.load(unused, {}):
            if any(getattr(memory, key) for memory in loaded.memories for key in overlays.KEYS if key != "cues"):
                level: Level = "warning"
                detail = "Its surfaces and rules are not in force: the linked text under them has changed or gone."
            else:
                level, detail = "note", "The linked memory that its cues lie over is not here."
            name, path = printable(loaded.file.removesuffix(".md")), printable(folder.path(loaded.file))
            fix = "Link its source on this machine, or give them to the memory that now says it and delete this file."
            yield Fault(Finding(name, scope.name, path, "overlay", level, detail, fix), scope)


def _why_outdated(copy: Copy, *, is_in_source: bool) -> tuple[str, str]:
    """What has happened, and what to do."""
    verify = f"If the copy still holds, run `memjog check --verified {shlex.quote(copy.name)}`."
    if not is_in_source:
        return f"It was imported from {copy.file}, which no longer has it.", f"Forget it. {verify}"
    detail = f"Its source, {copy.file}, has changed since it was imported."
    if copy.added is None:
        return detail, f"It was edited here too, so compare the two. {verify}"
    if origins.is_hashed(copy.file):  # a link leaves the team's copy in place
        return detail, "Import again."
    return detail, f"Import again, or run `memjog link {copy.tool}` to follow the source from now on."
