"""Changes that wait for the person's approval, and how they are kept."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from typing import Any

from memjog.errors import InvalidError, MemjogError
from memjog.memory.document import Document
from memjog.memory.parsing import fingerprint, now, parse, revision_of
from memjog.memory.record import Surface
from memjog.memory.text import decode, encode
from memjog.redaction import redact
from memjog.store import inbox
from memjog.store.caller import Caller
from memjog.store.edits import FileEdit
from memjog.store.history import History
from memjog.store.proposal_records import PROPOSAL, id_of
from memjog.store.storage import Storage
from memjog.store.workspace import Workspace

_PROVENANCE = ("created", "updated", "origin")
_LISTS = ("others", "rules", "rules_in_words", "dropped_rules")
_DECLINED = "declined:"
_OPENERS, _CLOSERS = "`*\"'“‘(", "`*\"'”’).,;:!。"
_FILLERS = ("", "-", "–", "—", "a", "an", "the")


@dataclass(frozen=True)
class Proposal:
    """A change as the person sees it. `text` is the body that the memory would have, or for a removal has."""

    id: str
    action: str
    name: str
    scope: str
    description: str = ""
    type: str = ""
    text: str = ""
    diff: str = ""
    """From the files as they are now."""
    quote: str = ""
    """The person's words that led to it."""
    by: str = ""
    reason: str = ""
    conflict: bool = False
    """Its target has changed since it was proposed."""
    at: str = ""
    title: str = ""
    when: str = ""
    surfaces: tuple[Surface, ...] = ()
    replaces: bool = False
    removes: bool = False
    others: tuple[str, ...] = ()
    """The other memories that it touches, as a move or a clear does."""
    rules: tuple[Any, ...] = ()
    rules_in_words: tuple[str, ...] = ()
    """A plain sentence for each of the rules that the memory would have."""
    on_trial: bool = False
    """It reaches this project's agents while it waits."""
    supersedes: str = ""
    """The memory that it would take the place of, if that is another. If there are several, `others` has all."""
    successor: str = ""
    """If all that it does is to supersede its memory, the one that takes its place."""
    said: int = 0
    """How many times the person said it, by the count of the agent that proposed it; 0 if that gave none."""
    suggested: bool = False
    """It came of `suggest`."""
    blocks: bool = False
    """It has a rule that refuses or asks, and so can be accepted with reminders instead."""
    routine: bool = False
    """Accepting all takes it too. That passes over removals, conflicts, and what came by sync or a token."""

    former_text: str = ""
    """The text that the memory has now, if it would have another."""
    dropped_rules: tuple[str, ...] = ()
    """A plain sentence for each rule that the memory has now, and would lose."""

    def to_json(self) -> dict[str, Any]:
        lists = {key: list(getattr(self, key)) for key in _LISTS}
        return vars(self) | {"surfaces": [surface.to_json() for surface in self.surfaces], **lists}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Proposal:
        known = {f.name: data[f.name] for f in fields(cls) if f.name in data}
        known["surfaces"] = tuple(map(Surface.from_json, data.get("surfaces", ())))
        known |= {key: tuple(data.get(key, ())) for key in _LISTS}
        return cls(**known)


@dataclass(frozen=True)
class ProposedFile:
    """What a proposal wants of one file. `base` is the revision that it was made against; None for no file."""

    scope: str
    name: str
    base: str | None
    data: bytes | None
    successor: str = ""
    """The memory by which it is to be superseded."""


@dataclass(frozen=True)
class Grounds:
    """What led to a proposal: the person's words, how often they said so, and whether it was `/memjog suggest`."""

    quote: str = ""
    said: int = 0
    is_suggested: bool = False


@dataclass(frozen=True)
class KeptProposal:
    """A proposal as the inbox keeps it."""

    id: str
    key: str
    action: str
    at: str
    author: Caller
    reason: str
    grounds: Grounds
    files: tuple[ProposedFile, ...]

    @property
    def quote(self) -> str:
        return self.grounds.quote


def essence(data: bytes) -> str:
    """Equal for two files that differ only in when and by whom they were written."""
    with suppress(InvalidError):
        keys = {str(key): value for key, value in Document(data).fields.items() if key not in _PROVENANCE}
        memory = parse(data, "memory")
        if not memory.warnings:
            return revision_of(repr([sorted(keys.items()), memory.body]).encode(errors="replace"))
    return revision_of(data)


def wording(text: str) -> str:
    """Equal for two texts that differ only in letter case, spacing, punctuation, emphasis and English articles."""
    words = (word.lstrip(_OPENERS).rstrip(_CLOSERS) for word in text.casefold().split())
    return fingerprint(" ".join(word for word in words if word not in _FILLERS) or text)


def text_fingerprint(data: bytes, name: str) -> str:
    try:
        return wording(parse(data, name).body)
    except InvalidError:
        return revision_of(data)


def fingerprint_of(edit: FileEdit) -> str:
    """What the edit asks for, whenever and under whatever name it is asked."""
    if edit.after is None:
        return revision_of(b"remove " + (edit.before or b""))
    text = text_fingerprint(edit.after, edit.name)
    only_frontmatter = edit.before is not None and text_fingerprint(edit.before, edit.name) == text
    return essence(edit.after) if only_frontmatter else text


def refuse(history: History, edits: Sequence[FileEdit], *, for_good: bool) -> list[str]:
    """Returns the marks that this has added to history."""
    marks = [("" if for_good else _DECLINED) + fingerprint_of(edit) for edit in edits]
    added = [mark for mark in marks if not history.is_refused(mark)]
    history.refuse(added)
    return added


def is_refused(history: History, mark: str, *, declined: bool) -> bool:
    """Whether the person refused it for good or, with `declined`, at all."""
    return history.is_refused(mark) or (declined and history.is_refused(_DECLINED + mark))


def is_unwanted(caller: Caller, history: History, edits: Sequence[FileEdit]) -> bool:
    """Whether the person has turned all of this down before.

    A no in the host's dialog binds only extraction: the person may well tell their agent to try again.
    """
    return all(is_refused(history, fingerprint_of(edit), declined=caller.role == "extraction") for edit in edits)


def propose(
    workspace: Workspace, action: str, edits: Sequence[FileEdit], reason: str, grounds: Grounds | None = None
) -> str:
    """Put the edits in the inbox and return the proposal's id. The caller holds the write lock.

    The id's first part stands for the request, which waits only once. The rest covers every detail,
    so that what the person accepts by id is what they were shown.
    """
    project, files = _project_of(edits), [_file_json(edit) for edit in edits]
    grounds = grounds or Grounds()
    request = _digest([project, *((edit.scope.address, edit.name, _request(edit, grounds)) for edit in edits)])[:8]
    details = [(file["base"], edit.after and essence(edit.after)) for file, edit in zip(files, edits, strict=True)]
    id = request + _digest(details)[:4]
    storage, folder = workspace.storage, inbox.folder_for(project)
    earlier = [name for name in storage.children(folder) if name.startswith(request)]
    if f"{id}.json" not in earlier or grounds.quote or grounds.said:
        record = {
            "action": action,
            "at": now(),
            "role": workspace.caller.role,
            "host": workspace.caller.host,
            "reason": reason,
            "quote": redact(grounds.quote)[0],
            "said": grounds.said,
            "suggested": grounds.is_suggested,
            "only_cues": all(edit.only_cues for edit in edits),
            "edits": files,
        }
        storage.keep(PROPOSAL, key_of(id, edits), record)
    for name in set(earlier) - {f"{id}.json"}:
        storage.remove(f"{folder}/{name}")
    return id


def _request(edit: FileEdit, grounds: Grounds) -> str:
    """`suggest` has an agent narrow a rule by asking again, so all its rules for one memory are one request."""
    if grounds.is_suggested and edit.before is not None and edit.after is not None:
        with suppress(InvalidError):
            before, after = parse(edit.before, edit.name), parse(edit.after, edit.name)
            if before.body == after.body and before.rules != after.rules:
                return "rules"
    return fingerprint_of(edit)


def key_of(id: str, edits: Sequence[FileEdit]) -> str:
    return f"{inbox.folder_for(_project_of(edits))}/{id}.json"


def _project_of(edits: Sequence[FileEdit]) -> str:
    return next((edit.scope.project for edit in edits if edit.scope.project), "")


def load(storage: Storage, key: str) -> KeptProposal | None:
    """None if it was settled just now."""
    record = storage.record(PROPOSAL, key)
    if not record:
        return None
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        files = tuple(map(_file, record["edits"]))
        action, at, reason, quote = (str(record[field]) for field in ("action", "at", "reason", "quote"))
        author = Caller(record["role"], record["host"])
        grounds = Grounds(quote, int(record.get("said", 0)), bool(record.get("suggested")))
        if files:
            return KeptProposal(id_of(key), key, action, at, author, reason, grounds, files)
    raise PROPOSAL.damaged(storage.path(key))


def waiting(workspace: Workspace) -> Iterator[KeptProposal]:
    """Those that concern this place and can be read."""
    for key in inbox.waiting(workspace):
        with suppress(MemjogError, OSError):
            if proposal := load(workspace.storage, key):
                yield proposal


def _file_json(edit: FileEdit) -> dict[str, str | None]:
    text, encoding = (None, None) if edit.after is None else decode(edit.after)
    base = None if edit.before is None else revision_of(edit.before)
    file = {"scope": edit.scope.address, "name": edit.name, "base": base, "text": text, "encoding": encoding}
    return file | {"successor": _successor(edit)}


def _successor(edit: FileEdit) -> str:
    """The memory by which the edit supersedes this one. The hook reads it from here, since it cannot afford YAML."""
    with suppress(InvalidError):
        before, after = (parse(data or b"", edit.name).superseded_by for data in (edit.before, edit.after))
        if not before:
            return after
    return ""


def _file(data: Mapping[str, Any]) -> ProposedFile:
    content = None if data["text"] is None else encode(data["text"], data.get("encoding") or "utf-8")
    return ProposedFile(str(data["scope"]), str(data["name"]), data["base"], content, str(data.get("successor", "")))


def _digest(value: object) -> str:
    return revision_of(json.dumps(value).encode())
