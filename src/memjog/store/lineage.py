"""Which changes in history belong to one memory, through its moves and the reuse of its names."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from memjog.memory.text import fold, printable

_COLUMNS = "c.rowid, step, action, scope, name, key, before IS NULL, after IS NULL"
_MOVING = "action IN ('move', 'undo')"


class _Row(NamedTuple):
    id: int
    step: int
    action: str
    scope: str
    name: str
    key: str
    creates: bool
    removes: bool


@dataclass
class Lineage:
    """`places` are each scope's address and name that the memory has had, the latest last. `rows` are its changes."""

    places: list[tuple[str, str]] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)


def lineages(select: Callable[..., list[Any]], name: str) -> list[Lineage]:
    """The memories that have gone by this name, or else by a name with this last part.

    A name saved anew after it was forgotten continues its lineage. One that was left by a move starts another.
    `select` takes the columns, a condition and its parameters, and looks among the changes that the caller may see.
    """
    wanted = fold(printable(name)).removesuffix(".md")
    keys = {key for (key,) in select("key", "key = ? LIMIT 1", wanted)}
    by_ending = "substr(key, length(key) - length(?)) = ?"
    keys = keys or {key for (key,) in select("DISTINCT key", by_ending, wanted, f"/{wanted}")}
    rows: dict[int, _Row] = {}
    moves: dict[int, tuple[_Row, _Row] | None] = {}
    pending, reached = list(keys), set(keys)
    while pending:
        for row in map(_Row._make, select(_COLUMNS, "key = ?", pending.pop())):
            rows[row.id] = row
            if row.step not in moves and (row.creates or row.removes):
                moves[row.step] = move = _move(select, row.step)
                pending += {end.key for end in move or ()} - reached
                reached.update(pending)
    found = _traced((rows[id] for id in sorted(rows)), moves)
    return [lineage for lineage in found if any(fold(name) in keys for _, name in lineage.places)]


def _move(select: Callable[..., list[Any]], step: int) -> tuple[_Row, _Row] | None:
    """The two ends of the step, if it is a move or the undoing of one."""
    test = f"step = ? AND {_MOVING} AND (before IS NULL OR after IS NULL) LIMIT 3"
    ends = sorted(map(_Row._make, select(_COLUMNS, test, step)), key=lambda row: row.creates)
    return (ends[0], ends[1]) if len(ends) == 2 and ends[0].removes and ends[1].creates else None


def _traced(rows: Iterable[_Row], moves: dict[int, tuple[_Row, _Row] | None]) -> list[Lineage]:
    found: list[Lineage] = []
    holder: dict[tuple[str, str], Lineage] = {}
    for step, of_step in groupby(rows, lambda row: row.step):
        source, target = moves.get(step) or (None, None)
        for row in sorted(of_step, key=lambda row: row == target):
            if source and row == target:
                holder[row.scope, row.key] = holder.pop((source.scope, source.key))
            elif (row.scope, row.key) not in holder:
                found.append(holder.setdefault((row.scope, row.key), Lineage()))
            lineage = holder[row.scope, row.key]
            lineage.rows.append(row.id)
            lineage.places = [*(p for p in lineage.places if p != (row.scope, row.name)), (row.scope, row.name)]
    return found
