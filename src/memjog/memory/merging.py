"""Taking one change out of a memory's file while keeping those that came after it."""

from __future__ import annotations

from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple

from memjog.errors import InvalidError
from memjog.memory.document import Document

_BOOKKEEPING = ("updated", "verified", "origin")
"""Keys that any edit may set. The latest one's stand."""


class _Hunk(NamedTuple):
    """`lines` take the place of those from `start` up to `end`."""

    start: int
    end: int
    lines: tuple[str, ...]


def reverted(current: bytes, before: bytes, after: bytes) -> bytes | None:
    """`current` without the change from `before` to `after`. None if a later change touched the same key or line."""
    if current in (before, after):
        return before
    try:
        now, old, new = Document(current), Document(before), Document(after)
        fields = {}
        for key in old.fields | new.fields:
            wanted, value = old.fields.get(key), now.fields.get(key)
            if key in _BOOKKEEPING or wanted in (value, new.fields.get(key)):
                continue
            if value != new.fields.get(key):
                return None
            fields[key] = wanted
        lines = _merged(new.body.split("\n"), old.body.split("\n"), now.body.split("\n"))
        if lines is None or old.faults or new.faults:
            return None
        body = "\n".join(lines)
        return now.edited(fields, body) if fields or body != now.body else current
    except InvalidError:
        return None


def _merged(base: list[str], one: list[str], other: list[str]) -> list[str] | None:
    """Unlike git, this lets changes to neighbouring lines stand together, since each is often a fact of its own."""
    hunks = sorted(_hunks(base, one) | _hunks(base, other))
    if any(second.start < first.end or first[:2] == second[:2] for first, second in pairwise(hunks)):
        return None
    lines, position = [], 0
    for hunk in hunks:
        lines += [*base[position : hunk.start], *hunk.lines]
        position = hunk.end
    return lines + base[position:]


def _hunks(old: list[str], new: list[str]) -> set[_Hunk]:
    changes = SequenceMatcher(None, old, new).get_opcodes()
    return {_Hunk(start, end, tuple(new[first:last])) for kind, start, end, first, last in changes if kind != "equal"}
