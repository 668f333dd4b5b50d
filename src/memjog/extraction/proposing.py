"""From candidates to proposals or memories, through the one writer."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

from memjog.approvals import proposals
from memjog.approvals.policy import writing
from memjog.approvals.proposals import wording
from memjog.errors import ConflictError, InvalidError
from memjog.extraction import quotes, related
from memjog.extraction.candidates import Candidate, Dropped
from memjog.extraction.prompt import WHOLE_CHARACTERS
from memjog.extraction.quotes import Marks
from memjog.index.catalog import Catalog
from memjog.memory.names import slug
from memjog.memory.parsing import DESCRIPTION_LENGTH
from memjog.memory.record import Memory
from memjog.memory.text import fold, shorten
from memjog.store import saving
from memjog.store.draft import Draft
from memjog.store.outcome import Outcome
from memjog.store.trial import TRIAL
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch

_UNWANTED = "it was rejected or forgotten before"


@dataclass(frozen=True)
class Lesson:
    """A memory drawn from the person's words, or from an error's. In a dry run, `outcome` is what would be."""

    outcome: Outcome
    quote: str
    is_pitfall: bool = False

    def to_json(self) -> dict[str, Any]:
        return self.outcome.to_json() | {"quote": self.quote, "pitfall": self.is_pitfall}


def keep(catalog: Catalog, candidate: Candidate, shown: Sequence[Memory], *, dry_run: bool) -> Lesson | Dropped:
    """`shown` is the memories as the model saw them. It can revise no other, and none that has changed since."""
    workspace, waiting = catalog.workspace, related.waiting(catalog.workspace)
    if reason := _why_not_new(catalog, candidate, shown, waiting):
        return _dropped(candidate, reason)
    name = fold(f"{candidate.category}/{slug(candidate.title)}")
    if catalog.named(name) or any(fold(memory.name) == name for memory in waiting):
        candidate = replace(candidate, title="")  # named by its text, it shadows no memory and rivals no proposal
    named = fold(candidate.revises.removesuffix(".md"))
    target = next((memory for memory in shown if fold(memory.name) == named and _can_revise(workspace, memory)), None)
    try:
        try:
            return _save(workspace, candidate, target, dry_run)
        except ConflictError:
            return _save(workspace, candidate, None, dry_run)
    except InvalidError as error:
        return _dropped(candidate, str(error).removesuffix("."))


def _why_not_new(catalog: Catalog, candidate: Candidate, shown: Sequence[Memory], waiting: Sequence[Memory]) -> str:
    """What became of this text, or of another that was drawn from the same words; empty if nothing did."""
    home = catalog.workspace.home
    earlier = quotes.earlier(home, candidate.quote, candidate.text)
    for marks in [Marks.of(candidate.text), *earlier]:
        twins = [card.name for card in catalog.with_fingerprint(marks.exact) if catalog.is_trusted(card)]
        if same := twins + [memory.name for memory in shown if wording(memory.body) == marks.wording]:
            return f"it is already saved as {same[0]}"
        if any(wording(memory.body) == marks.wording for memory in waiting):
            return "it is already waiting for review"
    if not earlier:
        return ""
    with catalog.workspace.storage.history() as history:
        is_refused = any(proposals.is_refused(history, marks.wording, declined=True) for marks in earlier)
    return _UNWANTED if is_refused else ""


def _dropped(candidate: Candidate, reason: str) -> Dropped:
    return Dropped(shorten(candidate.text, 200), reason)


def _can_revise(workspace: Workspace, memory: Memory) -> bool:
    is_guard = memory.rules or any(surface.block for surface in memory.surfaces)
    if memory.source or memory.scope == TRIAL or len(memory.body) > WHOLE_CHARACTERS or is_guard:
        return False
    return not workspace.agent or workspace.owns(workspace.scope(memory.scope))


def _save(workspace: Workspace, candidate: Candidate, target: Memory | None, dry_run: bool) -> Lesson | Dropped:
    draft = Draft(
        candidate.text, title=candidate.title or None, cues=candidate.cues or None, rules=candidate.rules or None
    )
    if target:
        description = shorten(candidate.text, DESCRIPTION_LENGTH)
        scope, draft = target.scope, replace(draft, name=target.name, revision=target.revision, description=description)
    else:
        scope = workspace.default_scope(personal=candidate.category == "preferences" or candidate.type == "user").name
        draft = replace(draft, category=candidate.category, type=candidate.type or None, surfaces=candidate.surfaces)
    with nullcontext(Batch(workspace)) if dry_run else writing(workspace) as batch:
        outcome = saving.save(batch, batch.scope(scope), draft)
        # The writer looks at refusals only when it would ask, and here `approval = "never"` must not undo them.
        with nullcontext(batch.history) if batch.history else workspace.storage.history() as history:
            if batch.edits and proposals.is_unwanted(workspace.caller, history, batch.edits):
                return _dropped(candidate, _UNWANTED)
        if not dry_run:
            outcome = batch.commit("extract", quote="" if candidate.is_pitfall else candidate.quote).told(outcome)
    return Lesson(outcome, candidate.quote, candidate.is_pitfall)
