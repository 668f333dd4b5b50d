"""`suggest`: which memories want cues or surfaces, and giving them what was suggested."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from memjog.approvals import proposals
from memjog.approvals.policy import writing
from memjog.approvals.proposals import Grounds
from memjog.errors import ConflictError, InvalidError, NotFoundError
from memjog.formats.source import INSTRUCTIONS
from memjog.index.catalog import Catalog
from memjog.memory.record import Memory
from memjog.search import lookup
from memjog.sources import overlaying
from memjog.store import saving
from memjog.store.draft import Draft
from memjog.store.outcome import Outcome
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch
from memjog.suggestions import asking, batches
from memjog.suggestions.suggestion import Suggestion, suggestions
from memjog.upkeep.findings import CheckedMemory


def suggest(
    catalog: Catalog,
    name: str | None,
    scope: str | None,
    *,
    apply: bool,
    ask: asking.Ask | None,
    warn: Callable[[str], None],
) -> list[Suggestion]:
    """The model is asked about the memory that is named, or else about those that have no cues."""
    workspace = catalog.workspace
    memories = [_named(catalog, name, scope)] if name else _in_use(catalog, scope)
    answers = asking.answers(memories if name else _without_cues(workspace, memories), ask, warn) if ask else {}
    asked = [(m, answers.get((m.scope, m.name), asking.Advice()), _wants_surfaces(m)) for m in memories]
    found = list(suggestions(workspace, asked))
    return _applied(workspace, found, {(m.scope, m.name): m for m in memories}) if apply and found else found


def next_batch(catalog: Catalog) -> Memory:
    """The page that `/memjog suggest` gives an agent. What is not trusted is never on it."""
    memories = [memory for memory in _in_use(catalog, None) if memory.trusted]
    return batches.page(_without_cues(catalog.workspace, memories))


def _named(catalog: Catalog, name: str, scope: str | None) -> Memory:
    return catalog.memories([lookup.find(catalog, name, scope)])[0]


def _in_use(catalog: Catalog, scope: str | None) -> list[Memory]:
    """Newest first."""
    address = catalog.workspace.scope(scope).address if scope else None
    cards = [
        card
        for card in catalog.cards()
        if card.listed and catalog.is_visible(card) and card.scope.name != "builtin" and not card.scope.on_trial
        if (card.scope.name == scope if scope and card.scope.source else address in (None, card.scope.address))
    ]
    cards.sort(key=lambda card: (-card.updated, card.name))
    memories = [m for card in cards for m in catalog.memories([card]) if not CheckedMemory(card, m).is_retired]
    # Of two with one name in one scope, only the first can be named: the other is linked, and hidden by it.
    return list({(memory.scope, memory.name): memory for memory in reversed(memories)}.values())[::-1]


def _without_cues(workspace: Workspace, memories: Sequence[Memory]) -> list[Memory]:
    """Less those whose file has a flaw, and those for which a change already waits: neither would ever be done."""
    waiting = {file.name for kept in proposals.waiting(workspace) for file in kept.files}
    return [m for m in memories if not (m.cues or m.warnings or m.name in waiting)]


def _wants_surfaces(memory: Memory) -> bool:
    """One that is not ambient and has none was set to be read on request only. A host loads its instructions itself."""
    return memory.ambient and not (memory.surfaces or memory.rules) and memory.source != INSTRUCTIONS


def _applied(
    workspace: Workspace, found: list[Suggestion], memories: dict[tuple[str, str], Memory]
) -> list[Suggestion]:
    """A memory that cannot be edited, or that has changed meanwhile, is passed over."""
    changed = {}
    with writing(workspace) as batch:
        for suggestion in (each for each in found if each.surfaces or each.cues):
            memory = memories[key := (suggestion.scope, suggestion.name)]
            cues = (*memory.cues, *suggestion.cues) if suggestion.cues else None
            if outcome := _changed(batch, memory, Draft(surfaces=suggestion.surfaces or None, cues=cues)):
                changed[key] = outcome.memory
        if not batch.commit("suggest").step:
            changed = {}
    now = memories | changed
    return [
        replace(
            each,
            applied=(each.scope, each.name) in changed,
            proposal=_proposed(workspace, now[each.scope, each.name], each.rules) if each.rules else "",
        )
        for each in found
    ]


def _proposed(workspace: Workspace, memory: Memory, rules: Sequence[dict[str, Any]]) -> str:
    """Put the rules in the inbox, whoever asks and whatever `approval` is, unless the person has rejected them."""
    with writing(workspace) as batch:
        assert batch.history
        if not _changed(batch, memory, Draft(rules=[*memory.rules, *rules])) or not batch.edits:
            return ""
        if proposals.is_unwanted(workspace.caller, batch.history, batch.edits):
            return ""
        return proposals.propose(
            workspace, "suggest", batch.edits, "a model wrote these rules", Grounds(is_suggested=True)
        )


def _changed(batch: Batch, memory: Memory, draft: Draft) -> Outcome | None:
    draft = replace(draft, revision=memory.revision)
    try:
        if memory.source:
            return overlaying.lay_over(batch, memory, draft)
        return saving.save(batch, batch.scope(memory.scope), replace(draft, name=memory.name))
    except (InvalidError, ConflictError, NotFoundError):
        return None
