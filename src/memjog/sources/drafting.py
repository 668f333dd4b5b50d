"""From a source's files to clean drafts with stable names, for an import or a link."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from memjog import formats
from memjog.errors import InvalidError
from memjog.formats.entry import SourceEntry, SourceFile
from memjog.formats.source import TOPICS, Source, reason_of
from memjog.memory.document import Document
from memjog.memory.names import checked_name, slug
from memjog.memory.origins import digest_of
from memjog.memory.parsing import TITLE_LENGTH, fingerprint, first_line, headline, parse
from memjog.memory.record import Memory
from memjog.memory.text import counted, fold, printable, shorten
from memjog.redaction import redact
from memjog.sources.relinking import relinked
from memjog.store.draft import Draft
from memjog.store.reading import Loaded

_MOST_ADDED = 36


@dataclass
class Incoming:
    """An entry, validated and redacted. `position` counts the entries of its file from 0."""

    entry: SourceEntry
    draft: Draft
    name: str
    key: str
    position: int
    redactions: int

    def rendered(self) -> bytes:
        """As a memory's file, without what would differ from one run to the next."""
        draft = replace(self.draft, extra={**self.draft.extra, "origin": None, "created": None, "updated": None})
        return draft.applied_to(None, self.name, {})

    @cached_property
    def document(self) -> Document:
        return Document(self.rendered())

    @cached_property
    def digest(self) -> str:
        return digest_of(self.document)

    @cached_property
    def digests(self) -> tuple[str, ...]:
        """Each that a stored copy of it can have: some have its first line, cut short, for a title."""
        cut = shorten(first_line(self.document.body), TITLE_LENGTH)
        if self.draft.title or cut == self.document.fields["name"]:
            return (self.digest,)
        return self.digest, digest_of(Document(self.document.edited({"name": cut})))

    def other_names(self, file: str) -> Iterator[str]:
        """What to call it if another memory has its name."""
        mark = fingerprint(f"{file} {self.key or self.digest}")
        return islice(_names_from(self.name, self.entry, self.draft, mark), 1, None)

    def release(self) -> None:
        """Let go of the parsed file, which a source of many entries cannot afford to keep for each."""
        vars(self).pop("document", None)


def read(file: SourceFile) -> list[Incoming]:
    """All of the file or none of it: raises InvalidError with a clause that says what is wrong."""
    if printable(file.name) != file.name or "\n" in file.name:
        raise InvalidError("its name holds a control character or is not valid text")
    try:
        entries = list(formats.module(file.source.grammar).read(file))
    except OSError as error:
        raise InvalidError(reason_of(error)) from None
    return list(_cleaned(file, entries))


def read_to_copy(file: SourceFile) -> list[Incoming]:
    """Like `read`, with the links in each text as they must be once it is a file of memjog's."""
    found = read(file)
    for incoming in found:
        text = incoming.draft.content or ""
        incoming.draft = replace(incoming.draft, content=relinked(text, file, incoming.name, _name_of))
    return found


def _name_of(file: SourceFile) -> str:
    key = f"name of {file.name}"
    if key not in file.shared:
        try:
            file.shared[key] = next((incoming.name for incoming in read(file) if incoming.entry.name), "")
        except InvalidError:  # reported when the file itself is read
            file.shared[key] = ""
    return str(file.shared[key])


def _cleaned(file: SourceFile, entries: Iterable[SourceEntry]) -> Iterator[Incoming]:
    marks: dict[str, str] = {}
    keys: Counter[str] = Counter()
    contexts: dict[str, str | None] = {}
    for position, entry in enumerate(entries):
        if not entry.content.strip():
            continue
        try:
            draft, redactions = Draft(entry.content, **entry.fields).cleaned()
        except InvalidError as error:
            raise InvalidError(f"its entry {position + 1} cannot be a memory ({str(error).rstrip('.')})") from None
        if not entry.key and contexts.setdefault(entry.content, draft.description) != draft.description:
            entry.key = draft.description or ""  # the same words under another heading are another fact
        if key := printable(redact(entry.key)[0]) if entry.key else "":
            keys[key] += 1
            key = key if keys[key] == 1 else f"{key} ({keys[key]})"
        name, mark = _name(file.source.prefix, entry, draft), fingerprint(key or draft.content or "")
        for candidate in _names_from(name, entry, draft, mark):
            if marks.setdefault(f"{entry.scope} {fold(candidate)}", mark) == mark:
                break
        entry.warnings += file.warnings
        file.warnings = []  # said once for the file
        yield Incoming(entry, draft, candidate, key, position, redactions)


def _names_from(name: str, entry: SourceEntry, draft: Draft, mark: str) -> Iterator[str]:
    """The name, and those to try if it is taken: with more of the text's words, and at last with the `mark`."""
    yield name
    if not entry.name:
        said = f"{(draft.content or '')[:400]} {draft.description or ''}"
        words = [slug(word) for word in said.split() if any(map(str.isalnum, word))]
        further = [word for word in dict.fromkeys(words) if f"-{word}-" not in f"-{name.rpartition('/')[2]}-"]
        for count in (3, 6):
            if more := "-".join(further[:count])[:_MOST_ADDED].rstrip("-"):
                yield f"{name[:180]}-{more}"
    yield f"{name[:180]}-{mark[:8]}"


def _name(prefix: str, entry: SourceEntry, draft: Draft) -> str:
    if not entry.name:
        text = redact(entry.gist)[0] if entry.gist and entry.gist != entry.content else draft.content or ""
        return f"{prefix}{_category(entry.category)}/{slug(draft.title or headline(text))}"
    wanted, secrets = redact(prefix + entry.name)
    with suppress(InvalidError):
        if not secrets and not wanted.endswith(".md"):
            return checked_name(wanted)
    return "/".join(map(slug, wanted.split("/")[-8:])) + f"-{fingerprint(entry.name)[:6]}"


@lru_cache(maxsize=256)
def _category(heading: str) -> str:
    return slug(redact(heading)[0])


def as_linked(source: Source, files: Iterable[str]) -> Iterator[Loaded]:
    reader = SourceFile(source, "")
    for file in map(reader.other, files):
        try:
            modified = os.stat(file.path).st_mtime
            memories = {incoming.name: linked_memory(file, incoming) for incoming in reversed(read(file))}
        except InvalidError as error:
            yield Loaded(file.name, problem=str(error))
        except OSError as error:
            yield Loaded(file.name, problem=reason_of(error))
        else:
            yield Loaded(file.name, list(reversed(memories.values())), modified)


def linked_memory(file: SourceFile, incoming: Incoming, scope: str = "") -> Memory:
    memory, extra = parse(incoming.rendered(), incoming.name, scope=scope, path=file.path), incoming.draft.extra
    warnings = list(incoming.entry.warnings)
    if incoming.redactions:
        warnings.append(f"{counted(incoming.redactions, 'secret')} in the file shown as [redacted].")
    if file.source.host and incoming.entry.is_instruction:  # that host applies its own rules
        host, others = file.source.host, file.source.other_hosts
        elsewhere = {"host": {"nin": [host, *others]} if others else {"ne": host}}
        memory = replace(memory, surfaces=tuple(replace(surface, gate=elsewhere) for surface in memory.surfaces))
    return replace(
        memory,
        source=file.source.tool,
        origin=origin_of(file, incoming, file.path) | {"by": "link"},
        created=str(extra.get("created") or ""),
        updated=str(extra.get("updated") or ""),
        warnings=tuple(warnings),
    )


def origin_of(file: SourceFile, incoming: Incoming, shown: str) -> dict[str, Any]:
    was = "instruction" if incoming.entry.is_instruction else "memory"
    return {"by": "import", "tool": file.source.tool, "file": shown, "position": incoming.position, "was": was}


def loaded_by_host(source: Source) -> set[str]:
    """The names of the memories that the source's own host puts before its model at the start."""
    reader = SourceFile(source, "")
    if source.grammar == TOPICS:
        from memjog.formats.grammars import indexes

        listed, notes = indexes.start_of(reader.other("MEMORY.md"), formats.load(source.host).INDEX_LIMITS)
        with suppress(InvalidError):
            return {source.prefix + name for name in listed} | {note.name for note in _cleaned(reader, notes)}
    names = set()
    for name, status in source.walk():
        with suppress(InvalidError):
            entries = [] if isinstance(status, str) or name.endswith("/") else read(reader.other(name))
            names |= {incoming.name for incoming in entries}
    return names
