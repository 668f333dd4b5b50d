"""What memory has done and cost, added up from the receipts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from memjog.delivery import reports
from memjog.delivery.reports import Receipt, Run
from memjog.memory.parsing import timestamp
from memjog.memory.periods import Period, local_date
from memjog.rules.rule import Rule
from memjog.rules.turns import Acted
from memjog.store.project import file_label
from memjog.store.storage import Storage

Place = tuple[str, str]
"""A memory's name and scope."""

_BROKEN = ("blocked", "reminded", "asked", "warned", "sent back")
OVERRIDDEN = ("allowed", "paused")
_SPENT = (*_BROKEN, "delivered", "held")


@dataclass(frozen=True)
class MemoryStats:
    """How often each thing happened. `delivered` is by a surface.

    `broken` counts the breaches that were caught, `kept` those that the agent then put right, and `allowed` those that
    the person let through.
    """

    name: str
    scope: str
    briefed: int = 0
    delivered: int = 0
    jogged: int = 0
    read: int = 0
    broken: int = 0
    kept: int = 0
    tokens: int = 0
    allowed: int = 0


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


def under_todays_names(storage: Storage, rules: Sequence[Rule]) -> Iterator[tuple[Run, list[Receipt], set[Place]]]:
    """Each run with its receipts, in which a memory with rules that has been renamed since has its new name.

    The last part is the memories whose rules spoke in the run, and have not changed since.
    """
    by_key: dict[str, list[Place]] = {}
    for memory in dict.fromkeys(rule.memory for rule in rules):
        by_key.setdefault(memory.rules_key, []).append((memory.name, memory.scope.name))
    acted = {label: Acted.loaded(state).memories for label, _, state in storage.runs.recorded(Acted.key)}
    for run in reports.runs(storage):
        today: dict[Place, Place] = {}
        for scope_and_name, key in (acted.get(run.session) or acted.get(file_label(run.session), {})).items():
            scope, _, name = scope_and_name.partition(" ")
            if places := by_key.get(key):
                today[name, scope] = (name, scope) if (name, scope) in places else places[0]
        receipts = [_renamed(receipt, today) for receipt in reports.receipts(storage, run)]
        yield run, receipts, set(today.values())


def _renamed(receipt: Receipt, today: Mapping[Place, Place]) -> Receipt:
    place = today.get((receipt.name, receipt.scope))
    return replace(receipt, name=place[0], scope=place[1]) if place else receipt


def added_up(runs: Iterable[list[Receipt]], memories: Mapping[Place, bool], period: Period) -> Stats:
    """`memories` tells, by name and scope, whether each memory here has a surface or a rule."""
    by_memory: dict[Place, Counter[str]] = defaultdict(Counter)
    by_day: dict[str, Counter[str]] = defaultdict(Counter)
    count = 0
    for receipts in runs:
        dated = [(timestamp(receipt.at) or 0, receipt) for receipt in receipts]
        dated = [(at, receipt) for at, receipt in dated if period.holds(at)]
        count += bool(dated)
        for at, receipt in dated:
            spent = receipt.tokens if receipt.outcome in _SPENT else 0
            place, heading = (receipt.name, receipt.scope), _heading(receipt)
            if place in memories and heading:
                by_memory[place].update({heading: 1, "tokens": spent})
            if receipt.event == "briefing":  # its own receipt has the cost of the whole
                spent = 0 if receipt.name else receipt.tokens
            by_day[local_date(at)].update(tokens=spent, broken=int(receipt.outcome in _BROKEN))
    rows = [MemoryStats(name, scope, **by_memory[name, scope]) for name, scope in memories]
    rows.sort(key=lambda row: (-row.broken, -row.tokens, row.name))
    silent = (row.name for row in rows if memories[row.name, row.scope] and not _has_fired(row))
    days = tuple(DayStats(day, **counts) for day, counts in sorted(by_day.items()))
    return Stats(count, sum(day.tokens for day in days), tuple(rows), days, tuple(sorted(silent)))


def _heading(receipt: Receipt) -> str:
    if receipt.outcome in ("delivered", "held"):
        return {"briefing": "briefed", "update": "briefed", "jog": "jogged"}.get(receipt.event, "delivered")
    if receipt.outcome in _BROKEN:
        return "broken"
    if receipt.outcome in (*OVERRIDDEN, "approved"):
        return "allowed"
    return receipt.outcome if receipt.outcome in ("read", "kept") else ""


def _has_fired(row: MemoryStats) -> bool:
    return bool(row.delivered or row.broken or row.allowed)
