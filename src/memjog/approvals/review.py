"""Showing a proposal against the files as they are now, and settling it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

from memjog.approvals import proposals
from memjog.approvals.proposals import Proposal, Request, Wish
from memjog.errors import ConflictError, InvalidError, MemjogError
from memjog.memory.names import checked_name, slug
from memjog.memory.parsing import first_line, parse, revision_of
from memjog.memory.text import counted, fold
from memjog.store import files, saving
from memjog.store.draft import Draft
from memjog.store.edits import Edit
from memjog.store.history import diff
from memjog.store.outcome import Outcome, Status
from memjog.store.reading import without_secrets
from memjog.store.writer import Batch


def shown(batch: Batch, request: Request) -> Proposal:
    """A proposal whose target cannot be read any more is shown all the same, as a conflict."""
    wish = _principal(request)
    bare = Proposal(
        request.id,
        request.action,
        wish.name,
        "session" if wish.scope.startswith("session:") else wish.scope,
        quote=request.quote,
        by=str(request.author),
        reason=request.reason,
        at=request.at,
        removes=wish.data is None,
        others=tuple(other.name for other in request.wishes if other is not wish),
    )
    try:
        edits, stale = _planned(batch, request.wishes)
    except (MemjogError, OSError):
        edits, stale = [], [wish]
    edit = edits[request.wishes.index(wish)] if edits else None
    before = edit.before if edit else None
    with suppress(InvalidError):
        memory = without_secrets(parse(wish.data or before or b"", wish.name))
        known = {key: getattr(memory, key) for key in ("title", "description", "type", "when", "surfaces")}
        bare = replace(bare, text=memory.body, **known)
    return replace(
        bare,
        name=edit.name if edit else wish.name,
        diff="\n".join(filter(None, (diff(e.name, e.before, e.after) for e in edits))),
        conflict=bool(stale),
        replaces=before is not None and not bare.removes,
    )


def accept(batch: Batch, request: Request, draft: Draft, scope: str | None, *, force: bool) -> Outcome:
    """Land the proposal, changed by what the draft sets and moved to `scope` if one is given."""
    wish = _principal(request)
    is_amended = draft != Draft()
    if wish.data is None and (is_amended or scope):
        raise InvalidError(f"{request.id} removes {wish.name}, so it has no text or scope to change.")
    place = batch.scope(scope or wish.scope)
    name = checked_name(draft.name) if draft.name else wish.name
    moved = wish
    if (place.address, name) != (wish.scope, wish.name):
        moved = Wish(place.address, batch.spelling(place, name), None, wish.data)
    edits, stale = _planned(batch, tuple(moved if other is wish else other for other in request.wishes))
    if stale and not force:
        raise ConflictError(
            f"Conflict: {stale[0].name} in {stale[0].scope} is not as it was when {request.id} was proposed, so nothing"
            " was changed. `memjog review` shows the difference; reject it, or accept it with --force."
        )
    edit = edits[request.wishes.index(wish)]
    for each in sorted(edits, key=lambda each: each is edit):
        batch.put(batch.scope(each.scope.address), each.name, each.after)
    redactions = saving.save(batch, place, replace(draft, name=edit.name)).redactions if is_amended else 0
    outcome = _outcome(request, replace(edit, after=batch.read(place, edit.name)), redactions)
    batch.commit(request.action, by=None if is_amended else request.author)
    files.remove(request.path)
    return outcome


def reject(batch: Batch, request: Request, *, for_good: bool) -> None:
    """Keeping this machine's version of a synced memory says nothing against the other's text."""
    assert batch.history
    with suppress(InvalidError):  # a target that cannot be read must not keep its proposal in the inbox
        if request.action != "sync":
            proposals.refuse(batch.history, _planned(batch, request.wishes)[0], for_good=for_good)
    files.remove(request.path)


def _principal(request: Request) -> Wish:
    return next((wish for wish in request.wishes if wish.data is not None), request.wishes[0])


def _planned(batch: Batch, wishes: tuple[Wish, ...]) -> tuple[list[Edit], list[Wish]]:
    """An edit for each wish, and the wishes that would overwrite something that their author never saw."""
    edits, stale = [], []
    for wish in wishes:
        edit = _edit(batch, wish)
        if edit.before is not None and edit.after is not None and _is_same(edit.before, edit.after):
            edit = replace(edit, after=edit.before)
        elif wish.base is None and edit.before is not None and (stem := made_stem(wish.name, wish.data)):
            edit = _beside(batch, wish, stem)
        elif edit.before != edit.after and wish.base != (None if edit.before is None else revision_of(edit.before)):
            stale.append(wish)
        edits.append(edit)
    return edits, stale


def _edit(batch: Batch, wish: Wish) -> Edit:
    scope = batch.workspace.scope(wish.scope)
    name, before = wish.name, batch.read(scope, wish.name)
    if before is None and wish.base is None:
        name = batch.spelling(scope, name)
        before = batch.read(scope, name)
    return Edit(scope, name, before, wish.data)


def _is_same(one: bytes, other: bytes) -> bool:
    return proposals.essence(one) == proposals.essence(other)


def made_stem(name: str, data: bytes | None) -> str:
    """The name without its number, if it was made from the text; empty if someone chose it."""
    memory = parse(data or b"", name)
    folder, _, leaf = name.rpartition("/")
    stems = (slug(first_line(memory.body)), slug(memory.title))
    made = (stem for stem in stems if re.fullmatch(rf"{re.escape(stem)}(-[0-9a-f]{{1,6}})?", fold(leaf)))
    return next((f"{folder}/{stem}" for stem in made if folder), "")


def _beside(batch: Batch, wish: Wish, stem: str) -> Edit:
    """Another text has taken the made name meanwhile. Both survive."""
    number = 2
    while (edit := _edit(batch, replace(wish, name=f"{stem}-{number}"))).before is not None:
        if wish.data and _is_same(edit.before, wish.data):
            return replace(edit, after=edit.before)
        number += 1
    return edit


def _outcome(request: Request, edit: Edit, redactions: int) -> Outcome:
    status: Status = "created" if edit.before is None else "unchanged" if edit.before == edit.after else "updated"
    if edit.after is None or request.action == "move":
        status = "deleted" if edit.after is None else "moved"
    others = len(request.wishes) - 1 if status != "moved" else 0
    notes = (f"With it, {counted(others, 'other memory')} {'went' if edit.after is None else 'changed'}.",)
    memory = saving.described(edit.scope, edit.name, edit.after or edit.before or b"")
    return Outcome(status, memory, redactions, notes=notes if others else ())
