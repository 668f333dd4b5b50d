"""Saving and editing, and telling the caller what the save means for other memories."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

from memjog.api import rule_costs
from memjog.api.save_plans import SavePlan, plan_for, replaces_itself
from memjog.approvals import revising
from memjog.approvals.policy import writing
from memjog.citations.staleness import MISSING, Staleness
from memjog.errors import InvalidError
from memjog.hosts.commands import review_command
from memjog.index import uses
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory import origins
from memjog.memory.parsing import fingerprint, parse
from memjog.memory.record import Memory
from memjog.memory.text import decode, shorten
from memjog.redaction import redact
from memjog.search import lookup
from memjog.search.nearest import nearest
from memjog.sources import overlaying
from memjog.sources.line_scope import LineScope
from memjog.store import inbox, saving
from memjog.store.draft import Draft
from memjog.store.hidden_values import with_real_values
from memjog.store.outcome import Neighbour, Outcome
from memjog.store.scope import Scope
from memjog.store.trial import TRIAL
from memjog.store.writer import Batch
from memjog.upkeep import duplicates

_SECONDS_FOR_CITATIONS = 0.5
_SECONDS_FOR_A_REPLAY = 3
_NEIGHBOURS, _PREVIEW_LENGTH = 3, 160
_EVERYWHERE = "There is no project here, so its rules hold in all of your projects."


def save(catalog: Catalog, draft: Draft, scope: str | None, *, action: str = "save", dry_run: bool = False) -> Outcome:
    clean, _ = draft.cleaned()
    _verify(clean.rules)
    plan = plan_for(catalog, draft, scope)
    is_linked = plan.existing and plan.existing.scope.source and not isinstance(plan.existing.scope, LineScope)
    adopted = catalog.memories([plan.existing]) if plan.existing and is_linked else []
    if adopted and adopted[0].scope == plan.scope and not draft.replaces and overlaying.is_overlay(clean, adopted[0]):
        return _with_replay(catalog, _lay_over(catalog, adopted[0], plan.draft, action, dry_run=dry_run), draft)
    near = nearest(catalog, clean.content) if clean.content else []
    twins = catalog.with_fingerprint(fingerprint(clean.content or ""))
    with nullcontext(Batch(catalog.workspace)) if dry_run else writing(catalog.workspace) as batch:
        outcome = _gather(batch, plan, adopted, sorted(card.name for card in twins if card.scope.address == plan.scope))
        outcome = _with_neighbours(catalog, outcome, near, plan)
        notes = [*outcome.notes, *_notes(catalog, outcome, adopted)]
        if clean.rules and plan.scope == "user" and not (scope or plan.existing or catalog.workspace.project):
            notes.append(_EVERYWHERE)
        outcome = replace(outcome, notes=tuple(notes))
        if dry_run:
            return outcome
        uses.note(catalog, twins)  # it has been said again
        linked = catalog.memories(card for card in catalog.named(outcome.name) if card.scope.source)
        outcome = _commit(batch, plan, outcome, action, linked)
    return _with_replay(catalog, _with_citations_noted(catalog, outcome), draft)


def _gather(batch: Batch, plan: SavePlan, adopted: list[Memory], twins: list[str]) -> Outcome:
    """Put the save's changes in the batch: the memory first, and then any that it supersedes."""
    place, draft = batch.scope(plan.scope), plan.draft
    for kept in filter(None, [plan.revised, plan.replaced]):
        revising.check_waiting(batch.workspace, kept)
    if plan.revised:
        batch.put(place, plan.revised.files[0].name, plan.revised.files[0].data)
    if plan.existing and isinstance(plan.existing.scope, LineScope):
        plan.existing.scope.convert(batch, plan.existing.name)
    for memory in adopted:
        draft = _adopt(batch, place, memory, draft)
    outcome = saving.save(batch, place, draft, twins)
    for scope, name in plan.superseded:
        if (scope, name) != (plan.scope, outcome.name):
            saving.supersede(batch, batch.scope(scope), name, by=outcome.name)
        elif not plan.replaced:  # with a proposal between, this only goes back to what is saved
            raise replaces_itself(outcome.name)
    return outcome


def _commit(batch: Batch, plan: SavePlan, outcome: Outcome, action: str, linked: list[Memory]) -> Outcome:
    superseded = " and ".join(name for scope, name in plan.superseded if (scope, name) != (plan.scope, outcome.name))
    successor, edits = outcome.name, batch.edits
    commit = batch.commit(inbox.REPLACE if superseded else action, said=plan.draft.said or 0, linked=linked)
    if commit.declined:
        return replace(commit.told(outcome), nearest=())
    if commit.proposal and edits[0].name != successor:  # that one is saved already, so only the other's end waits
        outcome = replace(outcome, memory=saving.described(edits[0].scope, edits[0].name, edits[0].after or b""))
    outcome = commit.told(outcome)
    for kept in filter(None, [plan.revised, plan.replaced]):
        if kept.id != commit.proposal:
            revising.withdraw(batch, kept, commit.step)
    notes = list(outcome.notes)
    if superseded and commit.proposal:
        notes.append(f"Until then {superseded} stays in force, marked as being replaced by {successor}.")
    elif superseded:
        notes.append(f"It replaces {superseded}, which agents are no longer given.")
    if plan.replaced:
        notes.append(f"The proposal {plan.replaced.files[0].name}, which it replaces, is withdrawn.")
    if commit.on_trial:
        notes += _on_trial(outcome.memory, batch.workspace.caller.host)
    return replace(outcome, notes=tuple(notes))


def _on_trial(memory: Memory, host: str) -> Iterator[str]:
    if memory.rules:
        yield "Meanwhile its rules only remind."
    if command := review_command(host):
        yield f"The person can settle it here, by typing `{command}`."


def _with_neighbours(catalog: Catalog, outcome: Outcome, near: list[Card], plan: SavePlan) -> Outcome:
    if outcome.status == "unchanged":
        return outcome
    known = {(plan.scope, outcome.name), (TRIAL, outcome.name), *plan.superseded}
    if plan.replaced:
        known.add((TRIAL, plan.replaced.files[0].name))
    others = [card for card in near if (card.scope.address, card.name) not in known][:_NEIGHBOURS]
    similar = [card.name for card in others if duplicates.is_close(outcome.memory.body, catalog.body(card))]
    outcome = replace(outcome, similar=tuple(name for name in dict.fromkeys(similar) if name != outcome.name))
    if outcome.status != "created":
        return outcome
    lines = (Neighbour(card.name, card.scope.name, shorten(card.preview, _PREVIEW_LENGTH)) for card in others)
    return replace(outcome, nearest=tuple(lines))


def edit(catalog: Catalog, name: str, draft: Draft, scope: str | None) -> Outcome:
    """An agent may name a memory that is on trial with the scope that it proposed it for."""
    is_saved = lookup.candidates(catalog, name, scope)
    on_trial = [] if is_saved else lookup.candidates(catalog, name, TRIAL)
    if on_trial and catalog.workspace.caller.role == "agent":
        return save(catalog, replace(draft, name=on_trial[0].name), scope)
    card = lookup.find(catalog, name, scope)
    return save(catalog, replace(draft, name=card.name), card.scope.address)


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
        data = merged.text.encode()
        batch.put(place, card.name, data)
        memory = saving.described(place, card.name, data)
        outcome = Outcome(
            "unchanged" if old == data else "updated",
            memory,
            redactions - merged.spared,
            notes=merged.notes,
            kept_rules=saving.kept_rules(old, memory),
        )
        outcome = batch.commit("edit").told(outcome)
    return _with_citations_noted(catalog, outcome)


def _verify(rules: Sequence[object] | None) -> None:
    if rules:
        from memjog.rules import examples

        examples.verify(rules)


def _with_replay(catalog: Catalog, outcome: Outcome, draft: Draft) -> Outcome:
    """An agent that saves a rule is shown what that would cost, while it can still narrow it."""
    workspace = catalog.workspace
    if workspace.caller.role != "agent" or not (draft.rules or draft.surfaces) or outcome.status == "declined":
        return outcome
    saved = {outcome.name: (outcome.memory, workspace.scope(outcome.scope))}
    replay = rule_costs.replays(workspace, saved, _SECONDS_FOR_A_REPLAY).get(outcome.name)
    if not replay or not replay.conversations:
        return outcome
    return replace(outcome, replay=tuple(rule_costs.lines(replay)))


def _with_citations_noted(catalog: Catalog, outcome: Outcome) -> Outcome:
    """Note where the things that it cites are now, which is how their going is noticed later."""
    if outcome.status not in ("created", "updated", "unchanged"):
        return outcome
    warning = Staleness(catalog, seconds=_SECONDS_FOR_CITATIONS, doubted=MISSING).saved(outcome.memory)
    return replace(outcome, notes=(*outcome.notes, warning)) if warning else outcome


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
    others = [name for name in others if name != TRIAL]
    return tuple(
        f"The one in {other} shadows it."
        if order.index(other) < order.index(outcome.scope)
        else f"It shadows the one in {other}."
        for other in dict.fromkeys(others)
        if other != outcome.scope and outcome.scope in order
    )
