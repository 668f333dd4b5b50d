"""Showing a proposal against the files as they are now, and settling it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace

from memjog.approvals import accepted, proposals
from memjog.approvals.proposals import KeptProposal, Proposal, ProposedFile
from memjog.errors import ConflictError, InvalidError, MemjogError
from memjog.memory.document import Document
from memjog.memory.names import checked_name, slug
from memjog.memory.parsing import first_line, parse, revision_of
from memjog.memory.rules import described
from memjog.memory.text import counted, fold
from memjog.store import saving
from memjog.store.draft import Draft
from memjog.store.edits import FileEdit
from memjog.store.history import diff
from memjog.store.outcome import Outcome, Status
from memjog.store.reading import without_secrets
from memjog.store.writer import Batch


@dataclass(frozen=True)
class Rejection:
    """All that it takes to put a rejected proposal back. Nothing of its text is kept on disk."""

    key: str
    record: bytes
    marks: tuple[str, ...]


def shown(batch: Batch, kept: KeptProposal) -> Proposal:
    """A proposal whose target cannot be read any more is shown all the same, as a conflict."""
    file = _principal(kept)
    bare = Proposal(
        kept.id,
        kept.action,
        file.name,
        "session" if file.scope.startswith("session:") else file.scope,
        quote=kept.quote,
        by=str(kept.author),
        reason=kept.reason,
        at=kept.at,
        removes=file.data is None,
        others=tuple(other.name for other in kept.files if other is not file),
    )
    try:
        edits, stale = _planned(batch, kept.files)
    except (MemjogError, OSError):
        edits, stale = [], [file]
    edit = edits[kept.files.index(file)] if edits else None
    before = edit.before if edit else None
    with suppress(InvalidError):
        memory = without_secrets(parse(file.data or before or b"", file.name))
        known = {key: getattr(memory, key) for key in ("title", "description", "type", "when", "surfaces", "rules")}
        bare = replace(bare, text=memory.body, rules_in_words=tuple(described(memory.rules)), **known)
    return replace(
        bare,
        name=edit.name if edit else file.name,
        diff="\n".join(filter(None, (diff(e.name, e.before, e.after) for e in edits))),
        conflict=bool(stale),
        replaces=before is not None and not bare.removes,
    )


def accept(batch: Batch, kept: KeptProposal, draft: Draft, scope: str | None, *, force: bool) -> Outcome:
    """Land the proposal, changed by what the draft sets and moved to `scope` if one is given."""
    file = _principal(kept)
    is_amended = draft != Draft()
    if file.data is None and (is_amended or scope):
        raise InvalidError(f"{kept.id} removes {file.name}, so it has no text or scope to change.")
    place = batch.scope(scope or file.scope)
    name = checked_name(draft.name) if draft.name else file.name
    moved = file
    if (place.address, name) != (file.scope, file.name):
        moved = ProposedFile(place.address, batch.spelling(place, name), None, file.data)
    edits, stale = _planned(batch, tuple(moved if other is file else other for other in kept.files))
    if moved is not file and moved in stale and (not force or _planned(batch, kept.files)[1]):
        # Given for a proposal that has a conflict, `force` is about that, and says nothing of another memory.
        raise ConflictError(
            f"Conflict: {moved.name} in {place.name} is another memory, so nothing was changed. Choose another name."
        )
    if stale and not force:
        raise ConflictError(
            f"Conflict: {stale[0].name} in {stale[0].scope} is not as it was when {kept.id} was proposed, so nothing"
            " was changed. `memjog review` shows the difference; reject it, or accept it with --force."
        )
    edit = edits[kept.files.index(file)]
    for each in sorted(edits, key=lambda each: each is edit):
        batch.put(batch.scope(each.scope.address), each.name, each.after)
    if draft.content and edit.after and (corrected := _without_outdated_lines(edit, draft)):
        batch.put(place, edit.name, corrected)
    redactions = saving.save(batch, place, replace(draft, name=edit.name)).redactions if is_amended else 0
    outcome = _outcome(kept, replace(edit, after=batch.read(place, edit.name)), redactions)
    if step := batch.commit(kept.action, by=None if is_amended else kept.author).step:
        accepted.keep(batch, kept, step)
    batch.workspace.storage.remove(kept.key)
    return outcome


def _without_outdated_lines(edit: FileEdit, draft: Draft) -> bytes | None:
    """The proposed file without what its author wrote to sum up a text that the person has now corrected.

    Agents are briefed with those lines, and not with the text. The description is then made from the new text. The
    title and `when` go if they have a word that the correction took out.
    """
    proposed, text = parse(edit.after or b"", edit.name), draft.content or ""
    if proposals.wording(text) == proposals.wording(proposed.body):
        return None
    document, dropped = Document(edit.after or b""), _words(proposed.body) - _words(text)
    outdated = [key for key in ("name", "when") if _words(str(document.fields.get(key, ""))) & dropped]
    was = Document(edit.before or b"").fields.get("description")
    if draft.description == "" or was != proposed.description or _words(proposed.description) & dropped:
        outdated.append("description")
    return document.edited(dict.fromkeys(outdated))


def _words(text: str) -> set[str]:
    """Without the short and common ones, which many a correction drops that changes no fact."""
    return set(re.findall(r"\w{3,}", fold(text))) - {"the", "and", "for", "with"}


def reject(batch: Batch, kept: KeptProposal, *, for_good: bool) -> Rejection:
    """Keeping this machine's version of a synced memory says nothing against the other's text."""
    assert batch.history
    storage, marks = batch.workspace.storage, []
    with suppress(InvalidError):  # a target that cannot be read must not keep its proposal in the inbox
        if kept.action != "sync":
            marks = proposals.refuse(batch.history, _planned(batch, kept.files)[0], for_good=for_good)
    rejection = Rejection(kept.key, storage.read(kept.key) or b"", tuple(marks))
    storage.remove(kept.key)
    return rejection


def take_back(batch: Batch, rejection: Rejection) -> None:
    assert batch.history
    batch.workspace.storage.write(rejection.key, rejection.record)
    batch.history.forgive(rejection.marks)


def _principal(kept: KeptProposal) -> ProposedFile:
    return next((file for file in kept.files if file.data is not None), kept.files[0])


def _planned(batch: Batch, files: tuple[ProposedFile, ...]) -> tuple[list[FileEdit], list[ProposedFile]]:
    """An edit for each file, and the files that would overwrite something that their author never saw."""
    edits, stale = [], []
    for file in files:
        edit = _edit(batch, file)
        if edit.before is not None and edit.after is not None and _is_same(edit.before, edit.after):
            edit = replace(edit, after=edit.before)
        elif file.base is None and edit.before is not None and (stem := made_stem(file.name, file.data)):
            edit = _beside(batch, file, stem)
        elif edit.before != edit.after and file.base != (None if edit.before is None else revision_of(edit.before)):
            stale.append(file)
        edits.append(edit)
    return edits, stale


def _edit(batch: Batch, file: ProposedFile) -> FileEdit:
    scope = batch.workspace.scope(file.scope)
    name, before = file.name, batch.read(scope, file.name)
    if before is None and file.base is None:
        name = batch.spelling(scope, name)
        before = batch.read(scope, name)
    return FileEdit(scope, name, before, file.data)


def _is_same(one: bytes, other: bytes) -> bool:
    return proposals.essence(one) == proposals.essence(other)


def made_stem(name: str, data: bytes | None) -> str:
    """The name without its number, if it was made from the text; empty if someone chose it."""
    memory = parse(data or b"", name)
    folder, _, leaf = name.rpartition("/")
    stems = (slug(first_line(memory.body)), slug(memory.title))
    made = (stem for stem in stems if re.fullmatch(rf"{re.escape(stem)}(-[0-9a-f]{{1,6}})?", fold(leaf)))
    return next((f"{folder}/{stem}" for stem in made if folder), "")


def _beside(batch: Batch, file: ProposedFile, stem: str) -> FileEdit:
    """Another text has taken the made name meanwhile. Both survive."""
    number = 2
    while (edit := _edit(batch, replace(file, name=f"{stem}-{number}"))).before is not None:
        if file.data and _is_same(edit.before, file.data):
            return replace(edit, after=edit.before)
        number += 1
    return edit


def _outcome(kept: KeptProposal, edit: FileEdit, redactions: int) -> Outcome:
    status: Status = "created" if edit.before is None else "unchanged" if edit.before == edit.after else "updated"
    if edit.after is None or kept.action == "move":
        status = "deleted" if edit.after is None else "moved"
    others = len(kept.files) - 1 if status != "moved" else 0
    notes = (f"With it, {counted(others, 'other memory')} {'went' if edit.after is None else 'changed'}.",)
    memory = saving.described(edit.scope, edit.name, edit.after or edit.before or b"")
    return Outcome(status, memory, redactions, notes=notes if others else ())
