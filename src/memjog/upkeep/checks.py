"""Every check over a catalog, and the repairs of what they find."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from memjog.citations.project_files import ProjectFiles
from memjog.citations.staleness import MISSING, Staleness
from memjog.citations.whereabouts import COMMITS
from memjog.errors import InvalidError, MemjogError
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.document import Document
from memjog.memory.text import counted, decode, encode, printable
from memjog.search.eligibility import Eligibility
from memjog.store.reading import read_file, size_limit
from memjog.store.scope import Scope
from memjog.store.writer import Batch
from memjog.upkeep import cited, duplicates, links, lint, patterns, usage
from memjog.upkeep.findings import LEVELS, Fault, Finding, Level, Subject
from memjog.upkeep.listings import Drift

_SECONDS = 300.0


def thorough(catalog: Catalog) -> Staleness:
    return Staleness(catalog, seconds=_SECONDS, commits=COMMITS, doubted=MISSING)


class Inspection:
    """One `scope` of the catalog, or all of them. It takes no lock."""

    def __init__(self, catalog: Catalog, scope: str | None) -> None:
        self._catalog = catalog
        address = catalog.workspace.scope(scope).address if scope else None
        self._scopes = [s for s in catalog.scopes if s.address == address or (not scope and s.name != "builtin")]
        try:
            faults = list(self._faults())
        except TimeoutError:
            raise MemjogError(f"git and the project's files took over {_SECONDS:.0f} seconds. Check again.") from None
        self.faults = sorted(faults, key=lambda f: (LEVELS.index(f.finding.level), f.finding.path, f.finding.name))

    def _faults(self) -> Iterator[Fault]:
        catalog, cards = self._catalog, self._catalog.cards()
        names = [card.name for card in filter(catalog.is_visible, cards)]
        cards = [card for card in cards if card.scope in self._scopes]
        for scope in self._scopes:
            if hidden := [card for card in cards if card.scope is scope and not catalog.is_visible(card)]:
                yield self._withheld(scope, self._subjects(hidden))
            elif scope.writable:
                yield from Drift(Batch(catalog.workspace), scope).faults()
        subjects = self._subjects(filter(catalog.is_visible, cards))
        yield from self._unread(subjects, cards)
        yield from _flaws(subjects)
        yield from links.broken(subjects, names, catalog)
        live = [subject for subject in subjects if not subject.is_retired]
        listed = [subject for subject in live if subject.card.listed]
        yield from duplicates.duplicates(listed)
        yield from usage.unused(listed, catalog.workspace)
        yield from patterns.idle(live, names, self._tree)
        yield from self._citations(live)

    @cached_property
    def _tree(self) -> ProjectFiles | None:
        project = self._catalog.workspace.project
        return ProjectFiles(project.root, time.monotonic() + _SECONDS) if project else None

    def _subjects(self, cards: Iterable[Card]) -> list[Subject]:
        memories = Eligibility(self._catalog).memories
        return [Subject(card, memory) for card in cards for memory in memories([card])]

    def _citations(self, subjects: Sequence[Subject]) -> Iterator[Fault]:
        if self._tree:
            staleness = thorough(self._catalog)
            staleness.look(subject.card for subject in subjects)
            if staleness.ran_out_of_time:
                raise TimeoutError
            for check in (cited.stale, cited.untraceable, cited.changed):
                yield from check(subjects, staleness, self._tree)

    def _withheld(self, scope: Scope, subjects: Sequence[Subject]) -> Fault:
        """An agent may not see these, but its commit must not pass a check that the person's would fail."""
        faults = [*_flaws(subjects), *self._citations([subject for subject in subjects if not subject.is_retired])]
        errors = sum(fault.finding.level == "error" for fault in faults)
        detail = f"An agent may not see the {counted(len(subjects), 'memory')} that came with the repository."
        detail += f" The check found {counted(errors, 'error')} there." if errors else ""
        fix = "Ask the person to run `memjog trust`, or to check for themselves."
        level: Level = "error" if errors else "warning"
        return Fault(Finding("", scope.name, scope.folder, "untrusted", level, detail, fix), scope)

    def _unread(self, subjects: Iterable[Subject], cards: Iterable[Card]) -> Iterator[Fault]:
        """The files that gave no memory."""
        read = {subject.memory.path for subject in subjects}
        read |= {card.scope.path(f"{card.name}.md") for card in cards if not self._catalog.is_visible(card)}
        for scope, path, why in self._catalog.problems():
            if scope in self._scopes and path not in read:
                name = printable(os.path.relpath(path, scope.folder).replace(os.sep, "/").removesuffix(".md"))
                problem = (
                    "oversized" if "larger than" in why else "frontmatter" if "frontmatter" in why else "unreadable"
                )
                detail, fix = f"It cannot be read: {why}.", "Mend or remove it by hand."
                yield Fault(Finding(name, scope.name, printable(path), problem, "error", detail, fix), scope)

    def repair(self, batch: Batch) -> list[Finding]:
        """Put the safe repairs in the batch, and return the findings that they settle."""
        workspace = batch.workspace
        faults = [f for f in self.faults if f.finding.fixable and (not workspace.agent or workspace.owns(f.scope))]
        places = {scope.key: batch.scope(scope.address) for scope in {fault.scope for fault in faults}}
        settled = [f.finding for f in faults if f.repair and _repair(batch, places[f.scope.key], f)]
        for scope in {fault.scope for fault in faults if fault.finding.problem == "drift"}:
            drift = Drift(batch, places[scope.key])
            drift.repair()
            settled += [fault.finding for fault in drift.faults()]
        return settled


def _flaws(subjects: Iterable[Subject]) -> Iterator[Fault]:
    for subject in subjects:
        yield from lint.standing(subject)
        if subject.card.scope.writable:
            with suppress(MemjogError, OSError):  # it has changed since it was indexed a moment ago
                yield from lint.of_file(subject, read_file(subject.memory.path, size_limit(f"{subject.card.name}.md")))


def _repair(batch: Batch, scope: Scope, fault: Fault) -> bool:
    """A file that cannot be parsed is never rewritten, and no repair may leave one so."""
    with suppress(InvalidError):
        old = batch.read(scope, fault.finding.name) or b""
        text, encoding = decode(old)
        if fault.repair and encoding and not Document(old).faults:
            new = encode(fault.repair(text), encoding)
            if new != old and not Document(new).faults:
                batch.put(scope, fault.finding.name, new)
                return True
    return False
