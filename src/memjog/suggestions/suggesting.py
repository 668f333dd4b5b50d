"""`memjog suggest`: surfaces, cues and rules for saved memories, with no agent at hand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from memjog.approvals import proposals
from memjog.approvals.policy import writing
from memjog.approvals.proposals import Grounds
from memjog.errors import ConflictError, InvalidError, NotFoundError
from memjog.index.catalog import Catalog
from memjog.memory.record import Memory
from memjog.search import lookup
from memjog.sources import overlaying
from memjog.store import saving
from memjog.store.draft import Draft
from memjog.store.outcome import Outcome
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch
from memjog.suggestions import asking, candidates
from memjog.suggestions.suggestion import Suggestion, suggestions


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
    memories = catalog.memories([lookup.find(catalog, name, scope)] if name else candidates.in_use(catalog, scope))
    answers = {}
    if ask:
        asked_about = memories if name else list(candidates.without_cues(candidates.unchanged(catalog, scope)))
        answers = asking.answers(asked_about, ask, warn)
    found = list(suggestions(catalog.workspace, memories, answers))
    if apply and found:
        return _applied(catalog.workspace, found, {(memory.scope, memory.name): memory for memory in memories})
    return found


def _applied(
    workspace: Workspace, found: list[Suggestion], memories: dict[tuple[str, str], Memory]
) -> list[Suggestion]:
    """A memory that cannot be edited, or that has changed meanwhile, is passed over."""
    changed = {}
    with writing(workspace) as batch:
        for suggestion in found:
            if not (suggestion.surfaces or suggestion.cues):
                continue
            key = suggestion.scope, suggestion.name
            memory = memories[key]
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
