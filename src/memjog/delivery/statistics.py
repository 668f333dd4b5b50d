"""What memory has done and cost, added up from the receipts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

from memjog.delivery.reports import Receipt
from memjog.memory.parsing import timestamp
from memjog.memory.periods import Period, local_date

_BROKEN = ("blocked", "asked", "warned", "sent back", "allowed")
_SPENT = (*_BROKEN, "delivered", "held")


@dataclass(frozen=True)
class MemoryStats:
    """How often each thing happened. `delivered` is by a surface, and `kept` is a broken rule being kept after all."""

    name: str
    scope: str
    briefed: int = 0
    delivered: int = 0
    jogged: int = 0
    read: int = 0
    broken: int = 0
    kept: int = 0
    tokens: int = 0


@dataclass(frozen=True)
class DayStats:
    day: str
    broken: int = 0
    tokens: int = 0


@dataclass(frozen=True)
class Stats:
    """`never_fired` names the memories whose surfaces and rules were not once set off."""

    runs: int
    tokens: int
    memories: tuple[MemoryStats, ...]
    days: tuple[DayStats, ...]
    never_fired: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {key: list(value) if isinstance(value, tuple) else value for key, value in asdict(self).items()}


def added_up(runs: Iterable[list[Receipt]], memories: Mapping[tuple[str, str], bool], period: Period) -> Stats:
    """`memories` tells, by name and scope, whether each memory here has a surface or a rule."""
    by_memory: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    by_day: dict[str, Counter[str]] = defaultdict(Counter)
    count = 0
    for receipts in runs:
        dated = [(at, receipt) for receipt in receipts if period.holds(at := timestamp(receipt.at) or 0)]
        count += bool(dated)
        for at, receipt in dated:
            spent = receipt.tokens if receipt.outcome in _SPENT else 0
            if (name := (receipt.name, receipt.scope)) in memories and (heading := _heading(receipt)):
                by_memory[name].update({heading: 1, "tokens": spent})
            if receipt.event == "briefing":  # its own receipt has the cost of the whole
                spent = 0 if receipt.name else receipt.tokens
            by_day[local_date(at)].update(tokens=spent, broken=int(receipt.outcome in _BROKEN))
    rows = [MemoryStats(name, scope, **by_memory[name, scope]) for name, scope in memories]
    rows.sort(key=lambda row: (-row.broken, -row.tokens, row.name))
    silent = (row.name for row in rows if memories[row.name, row.scope] and not (row.delivered or row.broken))
    days = tuple(DayStats(day, **counts) for day, counts in sorted(by_day.items()))
    return Stats(count, sum(day.tokens for day in days), tuple(rows), days, tuple(sorted(silent)))


def _heading(receipt: Receipt) -> str:
    if receipt.outcome in ("delivered", "held"):
        return {"briefing": "briefed", "update": "briefed", "jog": "jogged"}.get(receipt.event, "delivered")
    return "broken" if receipt.outcome in _BROKEN else receipt.outcome if receipt.outcome in ("read", "kept") else ""
