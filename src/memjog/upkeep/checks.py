"""Every check over a catalog, and the repairs of what they find."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from memjog.errors import InvalidError, MemjogError
from memjog.memory.document import Document
from memjog.memory.text import counted, decode, encode, printable
from memjog.search.catalog import Catalog
from memjog.search.staleness import MISSING, Staleness
from memjog.store.scope import Scope
from memjog.store.tree import Tree
from memjog.store.writer import Batch
from memjog.upkeep import cited, duplicates, links, lint, patterns, usage
from memjog.upkeep.findings import LEVELS, Fault, Finding, Subject
from memjog.upkeep.listings import Drift

_SECONDS = 300.0


def thorough(catalog: Catalog) -> Staleness:
    return Staleness(catalog, seconds=_SECONDS, commits=cited.COMMITS, doubted=MISSING)


class Inspection:
    """One `scope` of the catalog, or all of them. It takes no lock."""

    def __init__(self, catalog: Catalog, scope: str | None) -> None:
        self._catalog, self._reader = catalog, Batch(catalog.workspace)
        address = catalog.workspace.scope(scope).address if scope else None
        self._scopes = [s for s in catalog.scopes if s.address == address or (not scope and s.name != "builtin")]
        cards = [card for card in catalog.cards() if card.scope in self._scopes]
        self._hidden = [card for card in cards if not catalog.is_visible(card)]
        self._subjects = [
            Subject(card, memory) for card in filter(catalog.is_visible, cards) for memory in catalog.memories([card])
        ]
        try:
            faults = list(self._faults())
        except TimeoutError:
            raise MemjogError(f"git and the project's files took over {_SECONDS:.0f} seconds. Check again.") from None
        self.faults = sorted(faults, key=lambda f: (LEVELS.index(f.finding.level), f.finding.path, f.finding.name))

    def _withholds(self, scope: Scope) -> int:
        return sum(card.scope is scope for card in self._hidden)

    def _faults(self) -> Iterator[Fault]:
        catalog, project = self._catalog, self._catalog.workspace.project
        yield from self._unread()
        for subject in self._subjects:
            yield from lint.standing(subject)
            if subject.card.scope.writable:
                with suppress(MemjogError, OSError):  # it has changed since it was indexed a moment ago
                    yield from lint.of_file(subject, self._reader.read(subject.card.scope, subject.card.name) or b"")
        for scope in self._scopes:
            if scope.writable and not self._withholds(scope):
                yield from Drift(self._reader, scope).faults()
        yield from links.broken(self._subjects, catalog)
        live = [subject for subject in self._subjects if not subject.is_retired]
        listed = [subject for subject in live if subject.card.listed]
        yield from duplicates.duplicates(listed)
        yield from usage.unused(listed, catalog.workspace)
        tree = Tree(project.root, time.monotonic() + _SECONDS) if project else None
        yield from patterns.idle(live, [card.name for card in catalog.cards()], tree)
        if tree:
            staleness = thorough(catalog)
            staleness.look(subject.card for subject in live)
            if staleness.ran_out_of_time:
                raise TimeoutError
            for check in (cited.stale, cited.untraceable, cited.changed):
                yield from check(live, staleness, tree)

    def _unread(self) -> Iterator[Fault]:
        """The files that gave no memory, and those that the caller may not see."""
        read = {subject.memory.path for subject in self._subjects}
        read |= {card.scope.path(f"{card.name}.md") for card in self._hidden}
        for scope, path, why in self._catalog.problems():
            if scope in self._scopes and path not in read:
                name = printable(os.path.relpath(path, scope.folder).replace(os.sep, "/").removesuffix(".md"))
                problem = (
                    "oversized" if "larger than" in why else "frontmatter" if "frontmatter" in why else "unreadable"
                )
                detail, fix = f"It cannot be read: {why}.", "Mend or remove it by hand."
                yield Fault(Finding(name, scope.name, printable(path), problem, "error", detail, fix), scope)
        for scope in self._scopes:
            if count := self._withholds(scope):
                detail = f"{counted(count, 'memory')} that came with the repository went unchecked."
                fix = "Ask the person to run `memjog trust`."
                yield Fault(Finding("", scope.name, scope.folder, "untrusted", "warning", detail, fix), scope)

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
