"""Moving, forgetting and clearing."""

from __future__ import annotations

from memjog.api.access import with_every_scope
from memjog.approvals import proposals
from memjog.approvals.policy import writing
from memjog.citations.staleness import note_move
from memjog.errors import ConflictError, DeniedError, InvalidError, NotFoundError
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.names import checked_name
from memjog.memory.record import CATEGORIES
from memjog.memory.text import counted, fold, shorten
from memjog.redaction import redact
from memjog.search import lookup
from memjog.search.eligibility import Eligibility
from memjog.sources.line_scope import LineScope
from memjog.store import saving
from memjog.store.outcome import Outcome
from memjog.store.scope import Scope
from memjog.store.undo import fit_for
from memjog.store.writer import Batch, Commit
from memjog.upkeep.moves import MovedMemory


def move(catalog: Catalog, card: Card, to: str | None, to_scope: str | None, revision: str | None) -> Outcome:
    """`to` is a new name, or a category if it ends in a slash. Links follow, also those of other agents."""
    wanted = card.name if to is None else checked_name(to + card.name.rpartition("/")[2] if to.endswith("/") else to)
    if redact(wanted)[1]:
        raise InvalidError("The name looks like a secret. Choose another.")

    def work(wider: Catalog) -> Outcome:
        return _move(wider, lookup.find(wider, card.name, card.scope.address), wanted, to_scope, revision)

    return with_every_scope(catalog.workspace, (scope for scope in catalog.scopes if not scope.source), work)


def _move(catalog: Catalog, card: Card, wanted: str, to_scope: str | None, revision: str | None) -> Outcome:
    with writing(catalog.workspace) as batch:
        source, data = _own(batch, card, revision)
        target = batch.scope(to_scope or source.address)
        name = batch.spelling(target, wanted)
        if (target.key, name) == (source.key, card.name):
            # Only its letter case changes, if anything. The folder may hold others, and stays as it is spelt.
            name = "/".join([*name.split("/")[:-1], wanted.rpartition("/")[2]])
        elif batch.read(target, name) is not None:
            raise ConflictError(f"{target.name} already has a memory named {name}. Choose another name.")
        change = MovedMemory(catalog, card, target, name)
        data, redactions = fit_for(target, change.followed(data, card))
        if card.restates and target.name not in (source.name, "local", "project"):
            raise InvalidError(f"{card.name} restates {card.restates}, so it stays in `local` or `project`.")
        batch.put(source, card.name, None)
        batch.put(target, name, data)
        memory, notes = saving.described(target, name, data), _relink(batch, change, change.pointing())
        outcome = Outcome("moved" if batch.edits else "unchanged", memory, redactions, notes=notes)
        commit = batch.commit("move")
        if commit.step:
            note_move(catalog.workspace.home, card, target, name)
        return commit.told(outcome)


def _relink(batch: Batch, change: MovedMemory, pointing: list[Card]) -> tuple[str, ...]:
    """Bring the memories that point at the moved one up to date, and say which could not be."""
    followed, left = 0, []
    for card in pointing:
        try:
            scope = batch.scope(card.scope.address)
            old = None if card.scope.source or not card.listed else batch.read(scope, card.name)
            new = old and change.followed(old, card)
            if new != old:
                batch.put(scope, card.name, new)
                followed += 1
                continue
        except (DeniedError, InvalidError):
            pass
        left.append(card.name)
    notes = [f"Updated the links to it in {counted(followed, 'memory')}."] if followed else []
    return (*notes, *([f"The links to it in {', '.join(left[:10])} must be updated by hand."] if left else []))


def forget(catalog: Catalog, cards: list[Card], action: str, revision: str | None = None) -> list[Outcome]:
    memories = Eligibility(catalog).memories(cards)
    with writing(catalog.workspace) as batch:
        for card in cards:
            batch.put(_own(batch, card, revision)[0], card.name, None)
        commit = _commit_as_unwanted(batch, action)
    return [commit.told(Outcome("deleted", memory)) for memory in memories]


def to_clear(catalog: Catalog, category: str | None, scope: str) -> list[Card]:
    """A category that the scope lacks is an error, so that a slip of the finger clears nothing."""
    everywhere = [card for card in catalog.cards() if card.listed and catalog.is_visible(card)]
    cards = sorted((c for c in everywhere if c.scope.name == scope and not c.scope.source), key=lambda c: c.name)
    if category is None:
        return cards
    if chosen := [card for card in cards if lookup.in_category(card, category)]:
        return chosen
    others = sorted({card.scope.name for card in everywhere if lookup.in_category(card, category)} - {scope})
    if fold(category) in CATEGORIES and not others:
        return []
    known = ", ".join(sorted({card.name.rpartition("/")[0] for card in cards} - {""})[:20]) or "none"
    hint = f"It is in {', '.join(others)}: name that scope." if others else f"Its categories: {known}."
    raise NotFoundError(f"{scope} has no category `{shorten(category, 60)}`, so nothing was cleared. {hint}")


def _commit_as_unwanted(batch: Batch, action: str) -> Commit:
    """What the person forgets is not proposed again."""
    unwanted = [proposals.text_fingerprint(edit.before, edit.name) for edit in batch.edits if edit.before]
    commit = batch.commit(action)
    if commit.step and batch.history:
        batch.history.refuse(unwanted)
    return commit


def _own(batch: Batch, card: Card, revision: str | None) -> tuple[Scope, bytes]:
    if isinstance(card.scope, LineScope):
        card.scope.convert(batch, card.name)
    elif card.scope.source:
        raise DeniedError(f"{card.name} is linked from {card.scope.source}: change it there, or `memjog unlink` that.")
    if not card.listed:
        raise DeniedError(f"{card.scope.path(card.name + '.md')} is the person's own file. Edit it by hand.")
    scope = batch.scope(card.scope.address)
    data = batch.read(scope, card.name)
    if data is None:
        raise NotFoundError(f"{card.name} is no longer in {scope.name}.")
    saving.check_revision(card.name, data, revision)
    return scope, data
