"""Saving and editing: choosing the scope, and telling the caller what the save means for other memories."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

from memjog.approvals.policy import writing
from memjog.citations.staleness import MISSING, Staleness
from memjog.errors import InvalidError
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory import origins
from memjog.memory.parsing import fingerprint, parse
from memjog.memory.record import Memory, default_type
from memjog.memory.text import decode, fold
from memjog.redaction import redact
from memjog.search import lookup
from memjog.sources import overlaying
from memjog.sources.line_scope import LineScope
from memjog.store import saving
from memjog.store.draft import Draft
from memjog.store.outcome import Outcome
from memjog.store.scope import Scope
from memjog.store.unshown import with_real_values
from memjog.store.writer import Batch
from memjog.upkeep import duplicates

_SECONDS_FOR_CITATIONS = 0.5
_EVERYWHERE = "There is no project here, so its rules hold in all of your projects."


def save(
    catalog: Catalog, draft: Draft, scope: str | None, *, action: str = "save", quote: str = "", dry_run: bool = False
) -> Outcome:
    clean, _ = draft.cleaned()
    _verify(clean.rules)
    existing = _existing(catalog, clean, scope)
    if existing and draft.revision:
        draft = replace(draft, name=existing.name, category=None)
    is_adrift = bool(clean.rules and not (scope or existing or catalog.workspace.project))
    scope = scope or _default_scope(catalog, clean, existing)
    twins = [c.name for c in catalog.with_fingerprint(fingerprint(clean.content or "")) if c.scope.name == scope]
    close = duplicates.similar(catalog, clean.content) if clean.content else ()
    lines = existing.scope if existing and isinstance(existing.scope, LineScope) else None
    adopted = catalog.memories([existing]) if existing and existing.scope.source and not lines else []
    if adopted and adopted[0].scope == scope and overlaying.is_overlay(clean, adopted[0]):
        return _lay_over(catalog, adopted[0], draft, action, dry_run=dry_run)
    with nullcontext(Batch(catalog.workspace)) if dry_run else writing(catalog.workspace) as batch:
        place = batch.scope(scope)
        if existing and lines:
            lines.convert(batch, existing.name)
        for memory in adopted:
            draft = _adopt(batch, place, memory, draft)
        outcome = saving.save(batch, place, draft, sorted(twins))
        similar = tuple(name for name in close if name != outcome.name and outcome.status != "unchanged")
        outcome = replace(outcome, similar=similar, notes=(*outcome.notes, *_notes(catalog, outcome, adopted)))
        if is_adrift and scope == "user":
            outcome = replace(outcome, notes=(*outcome.notes, _EVERYWHERE))
        linked = catalog.memories(c for c in catalog.named(outcome.name) if c.scope.source)
        outcome = outcome if dry_run else batch.commit(action, quote=quote, linked=linked).told(outcome)
    return outcome if dry_run else _with_citations_noted(catalog, outcome)


def edit(catalog: Catalog, name: str, draft: Draft) -> Outcome:
    card = lookup.find(catalog, name)
    return save(catalog, replace(draft, name=card.name), card.scope.name)


def _lay_over(catalog: Catalog, memory: Memory, draft: Draft, action: str, *, dry_run: bool = False) -> Outcome:
    with nullcontext(Batch(catalog.workspace)) if dry_run else writing(catalog.workspace) as batch:
        outcome = overlaying.lay_over(batch, memory, draft)
        return outcome if dry_run else batch.commit(action).told(outcome)


def rewrite(catalog: Catalog, name: str, text: str, revision: str | None) -> Outcome:
    """Replace a memory's whole file, frontmatter included."""
    card = lookup.find(catalog, name)
    clean, redactions = redact(text)
    try:
        flaws = parse(clean.encode(), card.name).warnings
    except (InvalidError, UnicodeEncodeError) as error:
        flaws = (f"{error}.",)
    if flaws or not text.strip():
        raise InvalidError(f"The edit of {card.name} was not saved. {' '.join(flaws) or 'It is empty.'}")
    _verify(parse(clean.encode(), card.name).rules)
    with writing(catalog.workspace) as batch:
        place = batch.scope(card.scope.address)
        old = batch.read(place, card.name)
        if not card.scope.source:
            saving.check_revision(card.name, old, revision)
        merged = with_real_values(text, decode(old or b"")[0], by_person=catalog.workspace.caller.role == "person")
        batch.put(place, card.name, data := merged.text.encode())
        outcome = Outcome(
            "unchanged" if old == data else "updated",
            saving.described(place, card.name, data),
            redactions - merged.spared,
            notes=merged.notes,
        )
        outcome = batch.commit("edit").told(outcome)
    return _with_citations_noted(catalog, outcome)


def _verify(rules: Sequence[object] | None) -> None:
    if rules:
        from memjog.rules import examples

        examples.verify(rules)


def _with_citations_noted(catalog: Catalog, outcome: Outcome) -> Outcome:
    """Note where the things that it cites are now, which is how their going is noticed later."""
    if outcome.status not in ("created", "updated", "unchanged"):
        return outcome
    warning = Staleness(catalog, seconds=_SECONDS_FOR_CITATIONS, doubted=MISSING).saved(outcome.memory)
    return replace(outcome, notes=(*outcome.notes, warning)) if warning else outcome


def _existing(catalog: Catalog, draft: Draft, scope: str | None) -> Card | None:
    """The memory that the draft names. With a revision it is one that was read, so any name for it will do."""
    if not draft.name:
        return None
    name = draft.name if not draft.category else draft.full_name or ""
    cards = [card for card in lookup.candidates(catalog, name) if card.listed and scope in (None, card.scope.name)]
    named = [card for card in cards if card.key == fold(name.removesuffix(".md"))]
    return next((card for card in cards if card.revision == draft.revision), named[0] if named else None)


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
            return existing.scope.name
    return usual.name


def _adopt(batch: Batch, scope: Scope, memory: Memory, draft: Draft) -> Draft:
    """Copy a linked memory into the scope, where it shadows its source, for the draft to change."""
    overlaying.check_revision(memory, draft)
    origin = {"by": "import", "tool": memory.source, "file": memory.path}
    origin = origins.shareable(origin, scope.repository) if scope.repository else origin
    saving.save(batch, scope, replace(Draft.of(memory), extra={"origin": origin}))
    return replace(draft, revision=None)


def _notes(catalog: Catalog, outcome: Outcome, adopted: list[Memory]) -> tuple[str, ...]:
    if adopted:
        return (f"This copy now shadows the one linked from {adopted[0].source}.",)
    order = [scope.name for scope in catalog.scopes]
    others = [card.scope.name for card in catalog.named(outcome.name) if catalog.is_visible(card)]
    return tuple(
        f"The one in {other} shadows it."
        if order.index(other) < order.index(outcome.scope)
        else f"It shadows the one in {other}."
        for other in dict.fromkeys(others)
        if other != outcome.scope and outcome.scope in order
    )
