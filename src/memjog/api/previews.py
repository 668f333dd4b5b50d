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
from memjog.memory.record import Memory
from memjog.memory.rules import described, read_rules
from memjog.memory.surfaces import checked_surfaces
from memjog.rules import examples, explaining
from memjog.rules.calls import call_of
from memjog.rules.compiling import rules_of
from memjog.rules.judge import Judge
from memjog.runs.events import BeforeCall, Event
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
            if outcome.status == "created":
                return None
            cards = lookup.candidates(catalog, outcome.name, outcome.scope)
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
        self,
        drafts: Sequence[Mapping[str, Any]],
        on: str,
        text: str,
        *,
        name: str = "",
        scope: str = "",
        expires: str = "",
    ) -> SurfaceTrial:
        """Try the event `on`, with its path, command or prompt, on the surfaces that a memory is to have.

        `name` is that of the memory, unless it is new. A `command` is tried both before and after it runs.
        """
        workspace, tried = self._access.workspace({}), checked_surfaces(drafts)
        memory, withheld = Memory("", "", "", "", "project", "knowledge", "", "", "", expires=expires), ""
        if name:
            memory, withheld = self._access.run(lambda catalog: _as_saved(catalog, memory, name, scope), {}, also=scope)
        unsaved = [replace(memory, name=str(number), surfaces=(surface,)) for number, surface in enumerate(tried)]
        moments = ["pre-command", "command"] if on == "command" else [on]
        events = [event_for(workspace, moment, Given(text)) for moment in moments]

        def work(catalog: Catalog) -> SurfaceTrial:
            recipient = Recipient(catalog.refresh())
            evidence: dict[str, str] = {}
            for event in events:
                evidence |= _set_off(recipient, unsaved, event)
            reason = withheld or next((recipient.unfit(card) for card in catalog.cards()), "")
            return SurfaceTrial([evidence.get(each.name, "") for each in unsaved], reason)

        return in_memory(workspace, [_Unsaved(unsaved)], work)


def _set_off(recipient: Recipient, memories: Sequence[Memory], event: Event) -> dict[str, str]:
    """By name, what matched. A surface that comes before an action is a rule, and so is the judge's to try."""
    project = recipient.workspace.project
    call = call_of(event, [project.root] if project else [])
    if not isinstance(event, BeforeCall):
        return {pick.card.name: pick.evidence for pick in surfaces.matching(recipient, event, call)}
    rules = [rule for memory in memories for rule in rules_of(memory, recipient.catalog.scopes[0])]
    verdict = Judge([rule for rule in rules if recipient.passes(rule.gate)]).before(call)
    return {breach.rule.memory.name: explaining.match(breach) for breach in verdict.breaches}


def _briefed(catalog: Catalog, subagent: bool) -> Recipient:
    """A context of no host in particular, which so loads no file by itself."""
    return Recipient(catalog, None, int(subagent), LoadedFiles(catalog.workspace, "", lambda _: False))


def _as_saved(catalog: Catalog, memory: Memory, name: str, scope: str) -> tuple[Memory, str]:
    """The memory with the conditions that the saved one has and no form shows, and what else withholds that one."""
    cards = lookup.candidates(catalog, name, scope)[:1]
    for saved in catalog.memories(cards):
        memory = replace(memory, gate=saved.gate, superseded_by=saved.superseded_by)
    if not cards:
        return memory, ""
    if not catalog.is_trusted(cards[0]):
        return memory, UNTRUSTED
    is_active = any(active.name == scope for active in catalog.workspace.scopes)
    shadow = Recipient(catalog).shadow_of(cards[0]) if is_active else None
    return memory, f"it is shadowed by the one in {shadow.scope.name}" if shadow else ""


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
