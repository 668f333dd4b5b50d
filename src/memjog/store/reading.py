"""Reading a scope's files."""

from __future__ import annotations

import os
import posixpath
import re
import stat
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from memjog.errors import InvalidError, MemjogError
from memjog.memory.listing import LISTING, Listing
from memjog.memory.parsing import DESCRIPTION_LENGTH, MAX_FILE_BYTES, parse, revision_of
from memjog.memory.record import Memory, Surface
from memjog.memory.text import counted, printable, shorten
from memjog.memory.values import map_texts
from memjog.redaction import redact

MAX_LISTING_BYTES = 64 << 20
_REGEX_SYNTAX = r"\\.|\[[^\]]*\]|\{[\d,]*\}|[()|*+?^$.]"


@dataclass(frozen=True)
class Loaded:
    """A file's memories, when it was last changed, and what is wrong with it, if anything."""

    file: str
    memories: list[Memory] = field(default_factory=list)
    modified: float = 0
    problem: str = ""


def is_listing(file: str) -> bool:
    return file.rpartition("/")[2] == LISTING


def size_limit(file: str) -> int:
    return MAX_LISTING_BYTES if is_listing(file) else MAX_FILE_BYTES


def read_file(path: str, limit: int = MAX_FILE_BYTES) -> bytes:
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
        raise InvalidError("it is not a regular file")
    if status.st_size > limit:
        raise InvalidError(f"it is larger than the limit of {limit >> 20} MiB")
    with open(path, "rb", buffering=0) as file:
        return file.read()


def hints(read: Callable[[str], bytes | None], files: Iterable[str]) -> dict[str, str]:
    found: dict[str, str] = {}
    for file in sorted(filter(is_listing, files), key=len):  # the nearest MEMORY.md has the last word
        with suppress(MemjogError, OSError):  # reported when the file itself is loaded
            listing = Listing(read(file) or b"")
            folder = posixpath.dirname(file)
            found |= {posixpath.join(folder, name): printable(hint) for name, hint in listing.hints().items()}
    return found


def load(file: str, path: str, hint: str, exists: Callable[[str], bool]) -> Loaded:
    """The file at `path`. `exists` tells whether its scope has some other file."""
    try:
        if printable(file) != file or len(file.splitlines()) > 1:
            raise InvalidError("its name holds a control character or is not valid text")
        modified, data = os.stat(path).st_mtime, read_file(path, size_limit(file))
    except InvalidError as error:
        return Loaded(file, problem=str(error))
    except OSError as error:
        return Loaded(file, problem=(error.strerror or "it cannot be opened").lower())
    return parsed(file, path, hint, exists, data, modified)


def parsed(file: str, path: str, hint: str, exists: Callable[[str], bool], data: bytes, modified: float) -> Loaded:
    try:
        if is_listing(file):
            return Loaded(file, _notes(data, file, path, exists), modified)
        memory = parse(data, file.removesuffix(".md"), path=path, hint=hint)
    except InvalidError as error:
        return Loaded(file, problem=str(error))
    return Loaded(file, [without_secrets(memory)], modified, " ".join(memory.warnings))


def _notes(data: bytes, file: str, path: str, exists: Callable[[str], bool]) -> list[Memory]:
    """The person's own text in a MEMORY.md, as a memory that is searched and briefed but not listed."""
    text = Listing(data).notes(lambda named: exists(posixpath.join(posixpath.dirname(file), named)))
    if not text:
        return []
    if len(text) > MAX_FILE_BYTES:
        raise InvalidError("its text apart from the entries is larger than the limit of 1 MiB")
    preview = shorten(text, DESCRIPTION_LENGTH)
    name, revision = file.removesuffix(".md"), revision_of(text.encode())
    memory = Memory(name, f"Notes in {file}", "", preview, "project", "knowledge", path, revision, preview, text)
    return [without_secrets(memory)]


def without_secrets(memory: Memory) -> Memory:
    """The memory as a model may see it. The writer lets no secret in, but an editor does."""
    texts = {key: redact(getattr(memory, key)) for key in ("title", "description", "when", "index_line", "body")}
    surfaces = [surface.to_json() for surface in memory.surfaces]
    (surfaces, origin, gate, cues), in_fields = map_texts([surfaces, memory.origin, memory.gate, memory.cues], redact)
    rules, in_rules = rules_without_secrets(memory.rules)
    # The title and the description often repeat the body, and with it the same secret.
    count = max(found for _, found in texts.values()) + in_fields + in_rules
    if not count:
        return memory
    clean: dict[str, Any] = {key: text for key, (text, _) in texts.items()}
    return replace(
        memory,
        **clean,
        preview=clean["when"] or clean["description"],
        surfaces=tuple(map(Surface.from_json, surfaces)),
        origin=origin,
        gate=gate,
        cues=tuple(cues),
        rules=tuple(rules),
        warnings=(*memory.warnings, f"{counted(count, 'secret')} in the file shown as [redacted]."),
    )


def rules_without_secrets(rules: Iterable[Any]) -> tuple[list[Any], int]:
    """A regular expression that only describes a secret, as `password\\s*=\\S+` does, stays as it is."""
    cleaned, total = [], 0
    for rule in rules:
        keys = rule.keys() & {"content", "lacks"} if isinstance(rule, Mapping) else ()
        shapes = {key: rule[key] for key in keys if not redact(re.sub(_REGEX_SYNTAX, "\n\n", str(rule[key])))[1]}
        clean, count = map_texts({**rule, **dict.fromkeys(shapes)} if shapes else rule, redact)
        cleaned.append(clean | shapes if shapes else clean)
        total += count
    return cleaned, total
