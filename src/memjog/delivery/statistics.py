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
from memjog.rules.rule import Rule, RuleMemory
from memjog.rules.turns import spoken_in_each_run
from memjog.runs.state import About
from memjog.store.trails import Trail, Trails
from memjog.store.workspace import Workspace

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


@dataclass(frozen=True)
class PastRun:
    """A run's receipts, in which a memory with rules that has been renamed since has its new name.

    Of the memories that spoke in it, the `unchanged` still have those rules, and the `own` are this project's.
    """

    run: Run
    here: bool
    receipts: list[Receipt]
    unchanged: set[Place]
    own: set[Place]

    @property
    def in_this_project(self) -> list[Receipt]:
        """A run that was not `here` may still have reached in."""
        return [receipt for receipt in self.receipts if self.here or (receipt.name, receipt.scope) in self.own]


def past_runs(workspace: Workspace, rules: Sequence[Rule]) -> Iterator[PastRun]:
    storage, today = workspace.storage, list(dict.fromkeys(rule.memory for rule in rules))
    spoken, keys = spoken_in_each_run(storage.runs), {_place(memory): memory.rules_key for memory in today}
    abouts = {label: About.loaded(state) for label, _, state in storage.runs.recorded(About.key)}
    labels = {about.session or label: label for label, about in abouts.items()}
    for run in reports.runs(storage):
        label = labels.get(run.session, "")
        ours = [m for m in spoken.get(label, []) if m.scope.project in ("", workspace.project and workspace.project.id)]
        names = {_place(memory): _todays_place(memory, keys, workspace) for memory in ours}
        receipts = [_renamed(receipt, names) for receipt in reports.receipts(storage, run)]
        unchanged = {names[_place(memory)] for memory in ours if keys.get(names[_place(memory)]) == memory.rules_key}
        own = {names[_place(memory)] for memory in ours if memory.scope.project}
        yield PastRun(run, abouts.get(label, About()).is_in(workspace), receipts, unchanged, own)


def _place(memory: RuleMemory) -> Place:
    return memory.name, memory.scope.name


def _todays_place(memory: RuleMemory, keys: Mapping[Place, str], workspace: Workspace) -> Place:
    """By the rules that it had, or if those have changed too, by the moves that history has."""
    same_rules = [place for place, key in keys.items() if key == memory.rules_key]
    if _place(memory) in same_rules or (_place(memory) in keys and not same_rules):
        return _place(memory)
    if same_rules:
        return same_rules[0]
    with workspace.storage.history() as history:
        trail = Trails(history).follow(Trail(memory.scope, memory.name, None), 0)
    return trail.name, trail.scope.name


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
