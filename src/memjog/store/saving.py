"""From a draft to a change in a batch: redaction, the name, duplicates, conflicts and limits."""

from __future__ import annotations

import itertools
import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

from memjog.errors import ConflictError, InvalidError, NotFoundError
from memjog.memory import rules
from memjog.memory.document import Document
from memjog.memory.listing import LISTING
from memjog.memory.names import checked_name, slug
from memjog.memory.parsing import expiry, fingerprint, first_line, headline, parse, revision_of
from memjog.memory.record import Memory, Surface
from memjog.memory.text import shorten
from memjog.redaction import redact
from memjog.store import hidden_values, restated
from memjog.store.draft import Draft
from memjog.store.outcome import Outcome, Status
from memjog.store.reading import is_listing, without_secrets
from memjog.store.scope import Scope
from memjog.store.writer import Batch

MAX_AGENT_BODY_BYTES = 16_384
MAX_AGENT_LINE = 1_000

_KEEPS_ITS_EXPIRY = "That memory was not given the expiry. To make it end sooner, edit it by its name."


def save(batch: Batch, scope: Scope, draft: Draft, twins: Iterable[str] = ()) -> Outcome:
    """`twins` are names in the scope that may already hold the same text."""
    typed = draft.content
    draft, redactions = draft.cleaned()
    name = _given_name(batch, scope, draft) if draft.name else _made_name(batch, scope, draft, twins)
    old = batch.read(scope, name)
    spared: tuple[str, ...] = ()
    if old is not None and not draft.name:  # a duplicate keeps its own spacing and provenance
        draft = replace(draft, content=None, extra={})
        if _ends_sooner(draft, parse(old, name)):
            draft, spared = replace(draft, expires=None), (_KEEPS_ITS_EXPIRY,)
    check_revision(name, old, draft.revision)
    if old is None and draft.content is None:
        raise NotFoundError(f"There is no memory {name} in {scope.name} to change.")
    draft = _with_passage_checked(batch, scope, draft, old)
    caller = batch.workspace.caller
    origin = {"by": caller.role, "host": caller.host, "agent": batch.workspace.agent}
    before, merged = None, hidden_values.MergedText("")
    try:
        if old:
            before = parse(old, name)
            draft, merged = hidden_values.kept_in(draft, typed, old, before, by_person=caller.role == "person")
        hint = _hint(scope, name, old) if old and draft.content is None else ""
        new = draft.applied_to(old, name, {key: value for key, value in origin.items() if value}, hint)
    except InvalidError as error:
        path = scope.path(f"{name}.md")
        raise InvalidError(f"{path} is left as it is, because {error}. Mend it by hand first.") from None
    if caller.is_model or caller.relays:
        _check_size(draft, before.body if before else "")
    memory = parse(new, name, scope=scope.name, path=scope.path(f"{name}.md"))
    if old is not None:  # a new file holds only the draft, which is clean
        memory = without_secrets(memory)
    batch.put(scope, name, new, memory=memory)
    status: Status = "created" if old is None else "unchanged" if new == old else "updated"
    notes = (*spared, *merged.notes, *_surprises(draft, memory, before))
    return Outcome(status, memory, redactions - merged.spared, notes=notes, kept_rules=kept_rules(old, memory))


def supersede(batch: Batch, scope: Scope, name: str, *, by: str) -> None:
    successor = parse(batch.read(scope, name) or b"", name).superseded_by
    if successor not in ("", by):
        raise ConflictError(f"{name} is already superseded by {successor}. Replace that one, if it is still there.")
    save(batch, scope, Draft(name=name, superseded_by=by))


def rules_in_words(written: Iterable[object], surfaces: Iterable[Surface]) -> list[str]:
    """A sentence for each rule, and for each surface that stops an action."""
    sentences = list(rules.described(written))
    for surface in surfaces:
        if surface.holds:
            rule = {"on": surface.on, "do": "block" if surface.block else "remind"}
            sentences += rules.described([rule | {"match": list(surface.match or "*")}])
    return sentences


def kept_rules(old: bytes | None, memory: Memory) -> tuple[str, ...]:
    """A rule does not follow its memory's text, which may now say the opposite. So whoever changes the text is told."""
    if not (old and (memory.rules or memory.surfaces)):
        return ()
    try:
        before = without_secrets(parse(old, memory.name))
    except InvalidError:
        return ()
    if before.body == memory.body:
        return ()
    had = rules_in_words(before.rules, before.surfaces)
    return tuple(sentence for sentence in rules_in_words(memory.rules, memory.surfaces) if sentence in had)


def _with_passage_checked(batch: Batch, scope: Scope, draft: Draft, old: bytes | None) -> Draft:
    """Refuse a new text or a new `restates` unless the one is a passage of the other."""
    if not draft.restates and (draft.restates == "" or draft.content is None):
        return draft
    before = Document(old or b"")
    file, text = draft.restates or before.fields.get("restates"), draft.content or before.body
    if not file or (not draft.restates and text == before.body):
        return draft
    if file == before.fields.get("restates"):
        if restated.RestatedFiles(batch.workspace).why_lapsed(str(file), text):
            raise restated.not_a_passage(str(file))
        return draft
    return replace(draft, restates=restated.checked_file(batch.workspace, scope.name, str(file), text))


def _ends_sooner(draft: Draft, twin: Memory) -> bool:
    """Saying a thing again can renew its memory. To cut that short, the memory must be named."""
    return (expiry(draft.expires or "") or math.inf) < (expiry(twin.expires) or math.inf)


def _hint(scope: Scope, name: str, data: bytes) -> str:
    """What MEMORY.md says of a file that has no description, and which would be lost once it gets one."""
    if Document(data).fields.get("description"):
        return ""
    folders = ["", *itertools.accumulate(f"{folder}/" for folder in name.split("/")[:-1])]
    return redact(scope.hints(folder + LISTING for folder in folders).get(f"{name}.md", ""))[0]


def _surprises(draft: Draft, memory: Memory, before: Memory | None) -> Iterator[str]:
    """What the file keeps from before that could keep the saved text from an agent."""
    if memory.superseded_by and draft.superseded_by is None:
        yield f"It is not delivered, being superseded by {memory.superseded_by}; an empty `superseded_by` undoes that."
    end = expiry(memory.expires)
    if end is not None and end <= time.time():
        yield f"It is not delivered, having expired on {memory.expires}; an empty `expires` undoes that."
    if before and memory.preview in (before.preview, before.description):
        key, given = ("when", draft.when) if memory.when else ("description", draft.description)
        if given is None and first_line(before.body) != first_line(memory.body):
            yield f'Its `{key}` is still "{shorten(memory.preview, 80)}"; change that too if it no longer fits.'


def described(scope: Scope, name: str, data: bytes) -> Memory:
    return without_secrets(parse(data, name, scope=scope.name, path=scope.path(f"{name}.md")))


def check_revision(name: str, data: bytes | None, revision: str | None) -> None:
    if revision and (data is None or revision_of(data) != revision):
        state = "no longer exists" if data is None else "has changed"
        raise ConflictError(f"Conflict: {name} {state} since that revision was read. Read it again, then retry.")


def _given_name(batch: Batch, scope: Scope, draft: Draft) -> str:
    """A file that someone named by hand can be changed even if memjog would not have named it so."""
    name = draft.name or ""
    is_plain_path = all(part and part[0] != "." and "\\" not in part for part in name.split("/"))
    could_exist = is_plain_path and name.isprintable() and len(name.encode()) < 250 and not is_listing(f"{name}.md")
    if could_exist and not draft.category and batch.read(scope, name) is not None:
        return batch.spelling(scope, name)  # the disk may have found it under another
    return batch.spelling(scope, draft.full_name or "")


def _made_name(batch: Batch, scope: Scope, draft: Draft, twins: Iterable[str]) -> str:
    if draft.content is None:
        raise InvalidError("There is no text to save.")
    for name in twins:
        if _says_the_same(batch.read(scope, name), name, draft):
            return name
    stem = f"{draft.folder}/{slug(draft.title or headline(draft.content))}"
    # A hash comes after the first few numbers, so that many like texts do not each try every number.
    suffixes = itertools.chain(
        ["", "-2", "-3"], (f"-{fingerprint(f'{n} {draft.content}')[:6]}" for n in itertools.count())
    )
    for suffix in suffixes:
        name = batch.spelling(scope, checked_name(stem + suffix))
        try:
            data = batch.read(scope, name)
        except InvalidError:
            continue
        if data is None or _says_the_same(data, name, draft):
            return name
    raise AssertionError


def _says_the_same(data: bytes | None, name: str, draft: Draft) -> bool:
    try:
        memory = data and parse(data, name)
    except InvalidError:
        return False
    if not memory or (draft.title and draft.title != memory.title):
        return False
    return fingerprint(memory.body) == fingerprint(draft.content or "")


def _check_size(draft: Draft, old_body: str) -> None:
    size = len((draft.content or "").encode())
    if size > MAX_AGENT_BODY_BYTES and size >= len(old_body.encode()):
        raise InvalidError(
            f"The text is {size:,} bytes, past the limit of 16 KB for an agent's memory. Shorten or split it."
        )
    for key in ("title", "description", "when"):
        if len(getattr(draft, key) or "") > MAX_AGENT_LINE:
            raise InvalidError(f"`{key}` is past the limit of {MAX_AGENT_LINE:,} characters. Keep it to a line.")
