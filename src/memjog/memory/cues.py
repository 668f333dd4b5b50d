"""Cues: the phrases, paths and commands that should bring a memory to mind. They are searched and never delivered."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memjog.errors import InvalidError
from memjog.memory.document import Document
from memjog.memory.text import one_line, shorten

MAX_CUES = 50
MAX_CUE_LENGTH = 300
SUGGEST_PAGE = "memjog-suggest"
"""The name under which an agent reads the next page of `/memjog suggest`."""

_BETWEEN_COMMAS = re.compile(r"(?:\{[^{}]*+\}|[^,])+")  # a glob's braces keep their commas


def read_cues(value: object) -> tuple[tuple[str, ...], list[str]]:
    """The cues that a file's `cues` key holds, however it was typed, and a sentence for each flaw."""
    if isinstance(value, str):
        listed = value[1:-1] if value.startswith("[") and value.endswith("]") else value
        value = [part.strip().strip("\"'") for line in listed.splitlines() for part in _BETWEEN_COMMAS.findall(line)]
    cues = _distinct(list(_texts(value)))
    flaws = []
    if len(cues) > MAX_CUES:
        flaws.append(f"Only the first {MAX_CUES} of its {len(cues)} cues are used.")
    if any(len(cue) > MAX_CUE_LENGTH for cue in cues):
        flaws.append(f"Only the first {MAX_CUE_LENGTH} characters of a cue are used.")
    return tuple(cue[:MAX_CUE_LENGTH] for cue in cues[:MAX_CUES]), flaws


def checked_cues(given: object) -> list[str]:
    """Cues that someone asks to save, tidied. Raises InvalidError for what a file would be forgiven."""
    items = [given] if isinstance(given, str) else given
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise InvalidError('`cues` is a list of short texts, like ["the build is slow", "src/db/**"].')
    cues = _distinct(list(items))
    if len(cues) > MAX_CUES:
        raise InvalidError(f"There are {len(cues)} cues, past the limit of {MAX_CUES}. Keep the likeliest.")
    if long := next((cue for cue in cues if len(cue) > MAX_CUE_LENGTH), None):
        raise InvalidError(f"The cue `{shorten(long, 40)}` is past the limit of {MAX_CUE_LENGTH} characters.")
    return cues


def differ_only_in_cues(before: bytes | None, after: bytes | None) -> bool:
    """Whether two versions of a file have different cues, and otherwise say the same."""
    if before is None or after is None:
        return False
    try:
        old, new = Document(before), Document(after)
    except InvalidError:
        return False
    if old.faults or new.faults or old.fields.pop("cues", None) == new.fields.pop("cues", None):
        return False
    return (old.fields, old.body) == (new.fields, new.body)


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        for key, item in value.items():
            # Either cues in groups, as in `paths: [...]`, or one with a colon, which YAML took for a key's.
            yield from _texts(item) if isinstance(item, list) else [": ".join([key, *_texts(item)])]
    elif value is not None:
        yield str(value)


def _distinct(texts: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(one_line, texts))))
