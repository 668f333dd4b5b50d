"""What an agent would get, and what would come of a change that is not saved yet. Nothing here writes anything."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from memjog.api import saves
from memjog.api.access import Access
from memjog.api.delivery import event_for
from memjog.delivery import room, surfaces
from memjog.delivery.occasions import Given
from memjog.delivery.recipient import Recipient
from memjog.index.catalog import Catalog, in_memory
from memjog.memory.record import OPENING_EVENTS, Memory
from memjog.memory.rules import described, read_rules
from memjog.memory.surfaces import checked_surfaces
from memjog.rules import examples
from memjog.rules.calls import call_of
from memjog.search import lookup
from memjog.sources.host_files import LoadedFiles
from memjog.store.audience import UNTRUSTED
from memjog.store.draft import Draft
from memjog.store.reading import Loaded
from memjog.store.scope import Scan, Scope


@dataclass(frozen=True)
class SurfaceTrial:
    """`evidence` says for each surface how the text sets it off, if it does. `withheld` is why nothing would come."""

    evidence: list[str]
    withheld: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class RuleReading:
    """A rule in plain words, which for one that `is_off` say why. `failures` are those of its examples."""

    words: str
    is_off: bool
    failures: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def readings(rules: Iterable[object]) -> list[RuleReading]:
    return [
        RuleReading(
            next(described([rule])),
            is_off=not read_rules([rule])[0],
            failures=[failure.removeprefix("Rule 1: ") for failure in examples.failures([rule])],
        )
        for rule in rules
    ]


class Previews:
    def __init__(self, access: Access) -> None:
        self._access = access

    def in_the_way(self, draft: Draft, scope: str) -> Memory | None:
        """The memory that saving the draft would change, by having its name or its text, instead of making one."""

        def work(catalog: Catalog) -> Memory | None:
            outcome = saves.save(catalog, draft, scope, dry_run=True)
            cards = [] if outcome.status == "created" else lookup.candidates(catalog, outcome.name, outcome.scope)
            return next(iter(catalog.memories(cards[:1])), None)

        return self._access.run(work, {}, also=scope)

    def left_out(self, limit: int, *, subagent: bool = False, prompt: str = "") -> list[Memory]:
        """The first of the memories that the briefing has no room for."""
        return self._access.run(lambda c: c.memories(room.left_out(_briefed(c, subagent), prompt, limit)), {})

    def pinning(self, name: str, scope: str, *, subagent: bool = False) -> room.Pinning:
        def work(catalog: Catalog) -> room.Pinning:
            return room.pinning(_briefed(catalog, subagent), lookup.find(catalog, name, scope))

        return self._access.run(work, {})

    def try_surfaces(
        self, drafts: Sequence[Mapping[str, Any]], text: str, *, name: str = "", scope: str = "", expires: str = ""
    ) -> SurfaceTrial:
        """Try a path, command or prompt on the surfaces and expiry that a new memory, or the one named, is to have."""
        workspace, tried = self._access.workspace({}), checked_surfaces(drafts)
        saved, withheld = self._access.run(lambda c: _standing(c, name, scope), {}, also=scope) if name else (None, "")
        blank = Memory("", "", "", "", "project", "knowledge", "", "", "", expires=expires)
        if saved:
            blank = replace(blank, gate=saved.gate, superseded_by=saved.superseded_by)
        unsaved = [replace(blank, name=str(number), surfaces=(surface,)) for number, surface in enumerate(tried)]

        def work(catalog: Catalog) -> SurfaceTrial:
            recipient = Recipient(catalog.refresh())
            roots = [workspace.project.root] if workspace.project else []
            picks = []
            for on in {surface.on for surface in tried} - set(OPENING_EVENTS):
                events = [event_for(workspace, on, Given(text))]
                if on in ("read", "write"):  # a command reads and writes files too
                    events.append(event_for(workspace, "command" if on == "read" else "pre-command", Given(text)))
                picks += [p for event in events for p in surfaces.matching(recipient, event, call_of(event, roots))]
            evidence = {pick.card.name: pick.evidence for pick in picks}
            reason = withheld or (recipient.unfit(picks[0].card) if picks else "")
            return SurfaceTrial([evidence.get(memory.name, "") for memory in unsaved], reason)

        return in_memory(workspace, [_Unsaved(unsaved)], work)


def _briefed(catalog: Catalog, subagent: bool) -> Recipient:
    """A context of no host in particular, which so loads no file by itself."""
    return Recipient(catalog, None, int(subagent), LoadedFiles(catalog.workspace, "", lambda _: False))


def _standing(catalog: Catalog, name: str, scope: str) -> tuple[Memory | None, str]:
    """The saved memory, and what withholds it that does not lie in its own keys."""
    recipient = Recipient(catalog)
    for card in lookup.candidates(catalog, name, scope):
        is_active = any(active.name == scope for active in catalog.workspace.scopes)
        shadow = recipient.shadow_of(card) if is_active else None
        reason = f"it is shadowed by the one in {shadow.scope.name}" if shadow else ""
        return next(iter(catalog.memories([card])), None), reason if catalog.is_trusted(card) else UNTRUSTED
    return None, ""


class _Unsaved(Scope):
    """A memory for each surface, named by its number, so that the hook's own matching can be tried on them."""

    def __init__(self, memories: Sequence[Memory]) -> None:
        super().__init__("unsaved", "unsaved")
        self._memories = {f"{memory.name}.md": memory for memory in memories}

    def scan(self) -> Scan:
        scan = Scan()
        scan.stamps = dict.fromkeys(self._memories, 1)
        return scan

    def load(self, files: Iterable[str], hints: dict[str, str]) -> Iterator[Loaded]:
        return (Loaded(file, [self._memories[file]]) for file in files)
