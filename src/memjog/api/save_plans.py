"""What a save is aimed at: its scope, the memory that it changes, and the one that it replaces."""

from __future__ import annotations

from dataclasses import dataclass, replace

from memjog.approvals import revising
from memjog.approvals.proposals import KeptProposal
from memjog.errors import DeniedError, InvalidError
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.parsing import fingerprint
from memjog.memory.record import default_type
from memjog.memory.text import fold
from memjog.search import lookup
from memjog.store import inbox
from memjog.store.draft import Draft
from memjog.store.trial import TRIAL


@dataclass(frozen=True)
class SavePlan:
    """Scopes are given by their addresses."""

    draft: Draft
    scope: str
    existing: Card | None = None
    """The saved or linked memory that has the draft's name, in that scope or another."""
    superseded: tuple[tuple[str, str], ...] = ()
    """The scope and name of each saved memory that it replaces. A revised proposal may have several."""
    revised: KeptProposal | None = None
    """The proposal on trial whose memory it changes."""
    replaced: KeptProposal | None = None
    """The proposal on trial whose memory it replaces."""


def plan_for(catalog: Catalog, draft: Draft, scope: str | None) -> SavePlan:
    scope = catalog.workspace.scope(scope).address if scope else None
    if draft.replaces:
        return _replacing(catalog, draft, scope)
    return _plain(catalog, draft, scope)


def _plain(catalog: Catalog, draft: Draft, scope: str | None) -> SavePlan:
    existing = _named(catalog, draft, scope, on_trial=False)
    if existing and draft.revision:
        draft = replace(draft, name=existing.name, category=None)
    if existing and not scope:
        scope = _default_scope(catalog, draft, existing)
    if not draft.name:
        scope = scope or _default_scope(catalog, draft, None)
    revised = None if existing and existing.scope.address == scope else _revised(catalog, draft, scope)
    if revised:
        new = revised.files[0]
        draft = replace(draft, name=new.name, category=None)
        return SavePlan(draft, new.scope, superseded=_superseded_by(revised), revised=revised)
    return SavePlan(draft, scope or _default_scope(catalog, draft, None), existing)


def _replacing(catalog: Catalog, draft: Draft, scope: str | None) -> SavePlan:
    """What the draft leaves open, the new memory takes from the old: its scope, its category and its type."""
    old = lookup.find(catalog, draft.replaces or "")
    if old.scope.source:
        raise DeniedError(f"{old.name} is linked from {old.scope.source}. Change it there, and leave `replaces` out.")
    if not old.listed:
        raise DeniedError(f"{old.scope.path(old.name + '.md')} is the person's own file. Edit it by hand.")
    if not (draft.name or draft.category):
        draft = replace(draft, category=old.category or None, type=draft.type or old.type)
    draft = replace(draft, superseded_by=draft.superseded_by or "")  # it may be one that was itself replaced
    if old.scope.on_trial:
        return _replacing_a_proposal(catalog, draft, scope, old)
    plan = _plain(catalog, draft, scope or old.scope.address)
    # An agent that learns of the old memory from the reply to its save may send the text again, now to another scope.
    earlier = None if plan.revised or draft.name else _revised(catalog, draft, None)
    superseded = (*plan.superseded, *_superseded_by(earlier), (old.scope.address, old.name))
    return replace(plan, superseded=tuple(dict.fromkeys(superseded)), replaced=earlier)


def _replacing_a_proposal(catalog: Catalog, draft: Draft, scope: str | None, old: Card) -> SavePlan:
    """The proposal is withdrawn, and the new memory supersedes whatever that would have."""
    if catalog.workspace.caller.role == "application":
        catalog.workspace.check_writable(old.scope)
    replaced = revising.proposal_behind(catalog.workspace, old.name, old.revision)
    plan = _plain(catalog, draft, scope or replaced.files[0].scope)
    if plan.revised == replaced:
        raise replaces_itself(old.name)
    superseded = (*plan.superseded, *_superseded_by(replaced))
    return replace(plan, superseded=tuple(dict.fromkeys(superseded)), replaced=replaced)


def replaces_itself(name: str) -> InvalidError:
    return InvalidError(
        f"{name} cannot replace itself. Give the new memory another text and name, or leave `replaces` out to change"
        " this one."
    )


def _named(catalog: Catalog, draft: Draft, scope: str | None, *, on_trial: bool) -> Card | None:
    """The memory that the draft names. With a revision it is one that was read, so any name for it will do."""
    if not draft.name:
        return None
    name = (draft.full_name or "") if draft.category else draft.name
    cards = lookup.candidates(catalog, name, scope)
    cards = [card for card in cards if card.listed and card.scope.on_trial == on_trial]
    read = [card for card in cards if card.revision == draft.revision]
    named = [card for card in cards if card.key == fold(name.removesuffix(".md"))]
    return next(iter(read + named), None)


def _revised(catalog: Catalog, draft: Draft, scope: str | None) -> KeptProposal | None:
    """An agent changes a memory that is on trial as it would one that had landed: by its name, or by its very text."""
    if catalog.workspace.caller.role != "agent":
        return None
    if draft.name:
        cards = list(filter(None, [_named(catalog, draft, TRIAL, on_trial=True)]))
    else:
        cards = [card for card in catalog.with_fingerprint(fingerprint(draft.content or "")) if card.scope.on_trial]
    for card in cards:
        kept = revising.proposal_behind(catalog.workspace, card.name, card.revision)
        if scope in (None, TRIAL, kept.files[0].scope):
            return kept
    return None


def _superseded_by(kept: KeptProposal | None) -> tuple[tuple[str, str], ...]:
    if not kept or kept.action != inbox.REPLACE:
        return ()
    return tuple((file.scope, file.name) for file in kept.files[1:])


def _default_scope(catalog: Catalog, draft: Draft, existing: Card | None) -> str:
    workspace = catalog.workspace
    name = existing.name if existing else draft.full_name or f"{draft.folder}/"
    type = draft.type or (existing.type if existing else default_type(name))
    is_personal = type == "user" or fold(name).startswith("preferences/")
    usual = workspace.default_scope(personal=is_personal and not draft.restates)
    if existing and (not workspace.agent or workspace.owns(existing.scope)):
        order = [scope.name for scope in catalog.scopes]
        would_be_hidden = usual.name in order and order.index(existing.scope.name) < order.index(usual.name)
        if draft.revision or existing.scope.source or would_be_hidden:
            return existing.scope.address
    return usual.address
