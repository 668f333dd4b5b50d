"""Every check over a catalog, and the repairs of what they find."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from memjog.citations.project_files import ProjectFiles
from memjog.citations.staleness import MISSING, Staleness
from memjog.citations.whereabouts import COMMITS
from memjog.errors import InvalidError, MemjogError
from memjog.index.batches import oldest_first
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.document import Document
from memjog.memory.parsing import MAX_FILE_BYTES
from memjog.memory.text import counted, decode, encode, printable
from memjog.memory.values import TooDeepError
from memjog.search.eligibility import Eligibility
from memjog.store.reading import read_file
from memjog.store.scope import Scope
from memjog.store.writer import Batch
from memjog.upkeep import links, lint
from memjog.upkeep.citation_checks import CitationChecks
from memjog.upkeep.duplicates import Duplicates
from memjog.upkeep.findings import LEVELS, CheckedMemory, Fault, Finding, Level
from memjog.upkeep.listings import Drift
from memjog.upkeep.patterns import PatternChecks
from memjog.upkeep.usage import Usage

_SECONDS = 300.0
_BATCH = 2_000


class AddedCheck(Protocol):
    """A check that a higher layer adds."""

    def of_batch(self, subjects: Sequence[CheckedMemory]) -> Iterable[Fault]:
        """Of some of the memories that the caller may see."""

    def rest(self, scopes: Sequence[Scope]) -> Iterable[Fault]:
        """Once it has been given them all."""


def thorough(catalog: Catalog) -> Staleness:
    return Staleness(catalog, seconds=_SECONDS, commits=COMMITS, doubted=MISSING)


class Inspection:
    """One `scope` of the catalog, or all of them. It takes no lock, and holds one batch of memories at a time."""

    def __init__(self, catalog: Catalog, scope: str | None, more: Sequence[AddedCheck] = ()) -> None:
        self._catalog, self._more = catalog, more
        address = catalog.workspace.scope(scope).address if scope else None
        self._scopes = [s for s in catalog.scopes if s.address == address or (not scope and s.name != "builtin")]
        project = catalog.workspace.project
        self._tree = tree = ProjectFiles(project.root, time.monotonic() + _SECONDS) if project else None
        self._citations = CitationChecks(thorough(catalog), tree) if tree else None
        self._patterns, self._alike = PatternChecks(self._names, tree), links.alike_among(self._names)
        self._usage, self._duplicates = Usage(catalog), Duplicates()
        self._unread = {path: (place, why) for place, path, why in catalog.problems() if place in self._scopes}
        """The files with a problem, until a memory is found to have come of them."""
        try:
            faults = list(self._faults())
        except TimeoutError:
            raise MemjogError(f"git and the project's files took over {_SECONDS:.0f} seconds. Check again.") from None
        self.faults = sorted(faults, key=lambda f: (LEVELS.index(f.finding.level), f.finding.path, f.finding.name))

    def _faults(self) -> Iterator[Fault]:
        catalog = self._catalog
        hidden: Counter[Scope] = Counter()
        hidden_errors: Counter[Scope] = Counter()
        for cards in oldest_first(catalog, _BATCH):
            subjects = self._subjects(card for card in cards if card.scope in self._scopes)
            yield from self._of_batch([subject for subject in subjects if catalog.is_visible(subject.card)])
            # An agent may not see these, but its commit must not pass a check that the person's would fail.
            withheld = [subject for subject in subjects if not catalog.is_visible(subject.card)]
            hidden.update(subject.card.scope for subject in withheld)
            hidden_errors.update(f.scope for f in self._of_texts(withheld) if f.finding.level == "error")
        yield from self._duplicates.faults(catalog)
        for check in self._more:
            yield from check.rest([scope for scope in self._scopes if scope not in hidden])
        yield from (_unreadable(scope, path, why) for path, (scope, why) in self._unread.items())
        for scope in self._scopes:
            if scope in hidden:
                yield _untrusted(scope, hidden[scope], hidden_errors[scope])
            elif scope.writable:
                yield from Drift(Batch(catalog.workspace), scope).faults()

    def _of_batch(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        live = [subject for subject in subjects if not subject.is_retired]
        listed = [subject for subject in live if subject.card.listed]
        for subject in listed:
            self._duplicates.add(subject)
        yield from self._of_texts(subjects)
        yield from links.broken(subjects, self._alike, self._catalog, self._tree)
        yield from self._usage.unused(listed)
        yield from self._usage.overridden(listed)
        for check in self._more:
            yield from check.of_batch(subjects)

    def _of_texts(self, subjects: Sequence[CheckedMemory]) -> Iterator[Fault]:
        live = [subject for subject in subjects if not subject.is_retired]
        yield from _flaws(subjects, may_erase=not self._catalog.workspace.caller.is_model)
        yield from self._patterns.faults(live)
        if self._citations and live:
            yield from self._citations.faults(live)

    def _subjects(self, cards: Iterable[Card]) -> list[CheckedMemory]:
        memories = Eligibility(self._catalog).memories
        subjects = [CheckedMemory(card, memory) for card in cards for memory in memories([card])]
        for subject in subjects:
            for path in (subject.memory.path, subject.card.scope.path(f"{subject.card.name}.md")):
                self._unread.pop(path, None)
        return subjects

    def _names(self) -> list[str]:
        """Of all the memories that could be read here."""
        batches = oldest_first(self._catalog, _BATCH)
        return [card.name for cards in batches for card in cards if self._catalog.is_visible(card)]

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


def _untrusted(scope: Scope, count: int, errors: int) -> Fault:
    detail = f"An agent may not see the {counted(count, 'memory')} that came with the repository."
    detail += f" The check found {counted(errors, 'error')} there." if errors else ""
    fix = "Ask the person to run `memjog trust`, or to check for themselves."
    level: Level = "error" if errors else "warning"
    return Fault(Finding("", scope.name, scope.folder, "untrusted", level, detail, fix), scope)


def _unreadable(scope: Scope, path: str, why: str) -> Fault:
    """For a file that gave no memory."""
    problem = "unreadable"
    try:
        if os.path.getsize(path) > MAX_FILE_BYTES:
            problem = "oversized"
        elif Document(read_file(path)).faults:
            problem = "frontmatter"
    except TooDeepError:
        problem = "frontmatter"
    except (OSError, InvalidError):
        pass
    name = printable(os.path.relpath(path, scope.folder).replace(os.sep, "/").removesuffix(".md"))
    detail, fix = f"It cannot be read: {why}.", "Mend or remove it by hand."
    return Fault(Finding(name, scope.name, printable(path), problem, "error", detail, fix), scope)


def _flaws(subjects: Iterable[CheckedMemory], *, may_erase: bool) -> Iterator[Fault]:
    for subject in subjects:
        yield from lint.standing(subject)
        if subject.card.scope.writable:
            with suppress(MemjogError, OSError):  # it has changed since it was indexed a moment ago
                data = subject.card.scope.read(f"{subject.card.name}.md") or b""
                yield from lint.of_file(subject, data, may_erase=may_erase)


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
