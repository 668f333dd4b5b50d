"""Showing a proposal against the files as they are now, and settling it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from memjog.approvals import accepted, proposals
from memjog.approvals.proposals import KeptProposal, Proposal, ProposedFile
from memjog.errors import ConflictError, InvalidError, MemjogError
from memjog.memory.document import Document
from memjog.memory.names import checked_name, slug
from memjog.memory.parsing import headline, parse, revision_of
from memjog.memory.record import Memory
from memjog.memory.rules import described, plain
from memjog.memory.text import counted, fold
from memjog.store import inbox, saving, trial
from memjog.store.draft import Draft
from memjog.store.edits import FileEdit
from memjog.store.history import diff
from memjog.store.outcome import Outcome, Status
from memjog.store.reading import without_secrets
from memjog.store.scope import Scope
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch


@dataclass(frozen=True)
class Rejection:
    """All that it takes to put a rejected proposal back. Nothing of its text is kept on disk."""

    key: str
    record: bytes
    marks: tuple[str, ...]


def shown(batch: Batch, kept: KeptProposal) -> Proposal:
    """A proposal whose target cannot be read any more is shown all the same, as a conflict."""
    file = principal(kept)
    try:
        edits, stale = _planned(batch, kept.files)
    except (MemjogError, OSError):
        edits, stale = [], [file]
    if _successor_has_gone(batch, kept):
        stale = [file]
    edit = edits[kept.files.index(file)] if edits else None
    before = edit.before if edit else None
    others = tuple(other.name for other in kept.files if other is not file)
    removes_any = any(other.data is None for other in kept.files)
    proposal = Proposal(
        kept.id,
        kept.action,
        edit.name if edit else file.name,
        _scope_name(file.scope),
        diff="\n".join(filter(None, (diff(e.name, e.before, e.after) for e in edits))),
        quote=kept.quote,
        by=str(kept.author),
        reason=kept.reason,
        conflict=bool(stale),
        at=kept.at,
        replaces=before is not None and file.data is not None,
        removes=file.data is None,
        others=others,
        on_trial=_is_on_trial(batch.workspace, kept),
        supersedes=others[0] if others and kept.action == inbox.REPLACE else "",
        successor=_successor(kept),
        said=kept.grounds.said,
        suggested=kept.grounds.is_suggested,
        routine=not (stale or removes_any or kept.action == "sync" or kept.author.role == "application"),
    )
    with suppress(InvalidError):
        proposal = _with_memory(proposal, without_secrets(parse(file.data or before or b"", file.name)))
        if before is not None:
            proposal = _with_losses(proposal, without_secrets(parse(before, file.name)))
    return proposal


def _with_losses(proposal: Proposal, former: Memory) -> Proposal:
    kept = [] if proposal.removes else saving.rules_in_words(proposal.rules, proposal.surfaces)
    return replace(
        proposal,
        former_text="" if former.body == proposal.text else former.body,
        dropped_rules=tuple(rule for rule in saving.rules_in_words(former.rules, former.surfaces) if rule not in kept),
    )


def _with_memory(proposal: Proposal, memory: Memory) -> Proposal:
    known = {key: getattr(memory, key) for key in ("title", "description", "type", "when", "surfaces", "rules")}
    return replace(
        proposal,
        text=memory.body,
        rules_in_words=tuple(described(memory.rules)),
        blocks=not proposal.removes and _as_reminders(memory) != Draft(),
        **known,
    )


def _scope_name(address: str) -> str:
    """Cues and rules that lie over a linked note are, to the person, a change to that note."""
    address = address.removeprefix("overlays:")
    return "session" if address.startswith("session:") else address


def _successor(kept: KeptProposal) -> str:
    """For a proposal that only supersedes a memory, since the one that replaces it needed no change."""
    file = kept.files[0]
    return file.successor if kept.action == inbox.REPLACE and len(kept.files) == 1 and file.base else ""


def _successor_has_gone(batch: Batch, kept: KeptProposal) -> bool:
    """Accepting would then leave neither in force."""
    successor, name = _successor(kept), kept.files[0].name
    if not successor:
        return False
    for scope in batch.workspace.every_scope():
        with suppress(MemjogError, OSError):
            data = scope.read(f"{successor}.md")
            if data is not None and parse(data, successor).superseded_by != name:
                return False
    return True


def _is_on_trial(workspace: Workspace, kept: KeptProposal) -> bool:
    if not workspace.project or workspace.settings.approval == "always":
        return False
    return kept.key in trial.on_record(workspace.storage, workspace.project.id)


def accept(
    batch: Batch, kept: KeptProposal, draft: Draft, scope: str | None, *, force: bool, remind: bool = False
) -> Outcome:
    """Land the proposal, changed by what the draft sets and moved to `scope` if one is given.

    With `remind`, each of its rules that would refuse or ask only reminds.
    """
    file = principal(kept)
    if file.data is None and (draft != Draft() or scope):
        raise InvalidError(f"{kept.id} removes {file.name}, so it has no text or scope to change.")
    if remind:
        if draft.rules is not None or draft.surfaces is not None:
            raise InvalidError("Give either `remind`, or rules and surfaces of your own.")
        softer = _as_reminders(parse(file.data or b"", file.name))
        draft = replace(draft, rules=softer.rules, surfaces=softer.surfaces)
    place = batch.scope(scope or file.scope)
    edits = _accepted_edits(batch, kept, place, checked_name(draft.name) if draft.name else file.name, force=force)
    edit = edits[kept.files.index(file)]
    for each in sorted(edits, key=lambda each: each is edit):
        batch.put(batch.scope(each.scope.address), each.name, each.after)
    if draft.content and edit.after:
        batch.put(place, edit.name, _without_outdated_lines(edit, draft))
    is_amended = draft != Draft()
    redactions = saving.save(batch, place, replace(draft, name=edit.name)).redactions if is_amended else 0
    if kept.action == inbox.REPLACE and edit.name != file.name:
        for superseded in edits[1:]:
            saving.save(batch, superseded.scope, Draft(name=superseded.name, superseded_by=edit.name))
    outcome = _outcome(kept, replace(edit, after=batch.read(place, edit.name)), redactions)
    if (place.address, edit.name) != (file.scope, file.name) and file.base:
        spared = f"{file.name} in {_scope_name(file.scope)}, which it was to change, stays as it was."
        outcome = replace(outcome, notes=(*outcome.notes, spared))
    if step := batch.commit(kept.action, by=None if is_amended else kept.author).step:
        accepted.keep(batch, kept, step)
    batch.workspace.storage.remove(kept.key)
    return outcome


def _accepted_edits(batch: Batch, kept: KeptProposal, place: Scope, name: str, *, force: bool) -> list[FileEdit]:
    """The proposal's edits, with its memory under that name in that place. A conflict is refused, short of `force`."""
    file = moved = principal(kept)
    if (place.address, name) != (file.scope, file.name):
        moved = ProposedFile(place.address, batch.spelling(place, name), None, file.data)
    edits, stale = _planned(batch, tuple(moved if other is file else other for other in kept.files))
    if moved is not file and moved in stale and (not force or _planned(batch, kept.files)[1]):
        # Given for a proposal that has a conflict, `force` is about that, and says nothing of another memory.
        raise ConflictError(
            f"Conflict: {moved.name} in {place.name} is another memory, so nothing was changed. Choose another name."
        )
    if len({(edit.scope.key, edit.name) for edit in edits}) < len(edits):
        raise ConflictError(f"Conflict: {kept.id} already changes {name} in {place.name}. Choose another name.")
    if _successor_has_gone(batch, kept) and not force:
        raise ConflictError(
            f"Conflict: {file.successor}, which was to replace {file.name}, is no longer in force, so nothing was"
            " changed. Reject the proposal, or accept it with --force."
        )
    if stale and not force:
        raise ConflictError(
            f"Conflict: {stale[0].name} in {_scope_name(stale[0].scope)} has changed since {kept.id} was proposed, so"
            " nothing was changed. `memjog review` shows the difference; reject it, or accept it with --force."
        )
    return edits


def _as_reminders(memory: Memory) -> Draft:
    """The change that turns what refuses or asks into reminders; an empty one if there is nothing of the kind."""
    rules = [_as_reminder(rule) for rule in memory.rules]
    surfaces = [replace(surface, block=False) for surface in memory.surfaces]
    return Draft(
        rules=rules if rules != list(memory.rules) else None,
        surfaces=surfaces if surfaces != list(memory.surfaces) else None,
    )


def _as_reminder(rule: Any) -> Any:
    with suppress(InvalidError):
        if plain(rule)["do"] in ("block", "ask"):
            return {key: value for key, value in rule.items() if str(key).lower() != "do"} | {"do": "remind"}
    return rule


def _without_outdated_lines(edit: FileEdit, draft: Draft) -> bytes | None:
    """The proposed file without what its author wrote to sum up a text that the person has now corrected.

    Agents are briefed with those lines, and not with the text. The description is then made from the new text. The
    title and `when` go if they have a word that the correction took out.
    """
    proposed, text = parse(edit.after or b"", edit.name), draft.content or ""
    if proposals.wording(text) == proposals.wording(proposed.body):
        return edit.after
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


def principal(kept: KeptProposal) -> ProposedFile:
    """The file that it is about. Any others change because that one does."""
    return next((file for file in kept.files if file.data is not None), kept.files[0])


def _planned(batch: Batch, files: tuple[ProposedFile, ...]) -> tuple[list[FileEdit], list[ProposedFile]]:
    """An edit for each file, and the files that would overwrite something that their author never saw."""
    edits, stale = [], []
    for file in files:
        edit = _edit(batch, file)
        if edit.before is not None and edit.after is not None and _is_same(edit.before, edit.after):
            edit = replace(edit, after=edit.before)
        elif file.base is None and edit.before is not None and made_stem(file.name, file.data):
            edit = _beside(batch, file)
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
    stems = (slug(headline(memory.body)), slug(memory.title))
    made = (stem for stem in stems if re.fullmatch(rf"{re.escape(stem)}(-[0-9a-f]{{1,6}})?", fold(leaf)))
    return next((f"{folder}/{stem}" for stem in made if folder), "")


def _beside(batch: Batch, file: ProposedFile) -> FileEdit:
    """Another text has taken the made name meanwhile. Both survive."""
    stem, number = made_stem(file.name, file.data), 2
    while True:
        edit = _edit(batch, replace(file, name=f"{stem}-{number}"))
        if edit.before is None:
            return edit
        if file.data and _is_same(edit.before, file.data):
            return replace(edit, after=edit.before)
        number += 1


def _outcome(kept: KeptProposal, edit: FileEdit, redactions: int) -> Outcome:
    memory = saving.described(edit.scope, edit.name, edit.after or edit.before or b"")
    outcome = Outcome(_status(kept, edit), memory, redactions, kept_rules=saving.kept_rules(edit.before, memory))
    others = [file.name for file in kept.files[1:]]
    if successor := _successor(kept):
        return replace(outcome, notes=(f"It is superseded by {successor}, so agents are no longer given it.",))
    if not others or outcome.status == "moved":
        return outcome
    if kept.action == inbox.REPLACE:
        note = f"It replaces {' and '.join(others)}, which agents are no longer given."
    else:
        note = f"With it, {counted(len(others), 'other memory')} {'went' if edit.after is None else 'changed'}."
    return replace(outcome, notes=(note,))


def _status(kept: KeptProposal, edit: FileEdit) -> Status:
    if edit.after is None:
        return "deleted"
    if kept.action == "move":
        return "moved"
    if edit.before is None:
        return "created"
    return "unchanged" if edit.before == edit.after else "updated"
