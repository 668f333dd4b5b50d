"""What `check` reports, and what its checks share."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from memjog.index.cards import Card
from memjog.memory.record import Memory
from memjog.memory.text import counted, printable
from memjog.redaction import redact
from memjog.store.scope import Scope

Level = Literal["error", "warning", "note"]
LEVELS: tuple[Level, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    """`detail` says what is wrong and `fix` what to do about it. If it is `fixable`, `check --fix` does that.

    For a stale memory, `cites` is the path or name that is gone.
    """

    name: str
    scope: str
    path: str
    problem: str
    level: Level
    detail: str
    fix: str
    fixable: bool = False
    cites: str = ""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Finding:
        return cls(**{field.name: data[field.name] for field in fields(cls) if field.name in data})


@dataclass(frozen=True)
class Fixes:
    """The findings that were repaired, and the step in history that did it or the proposal that would."""

    fixed: tuple[Finding, ...] = ()
    step: int | None = None
    proposal: str = ""

    @property
    def message(self) -> str:
        if self.proposal:
            return "Nothing has changed yet: the repairs wait for the person's approval in `memjog review`."
        if not self.fixed:
            return "Nothing was repaired."
        made = f"Made {counted(len(self.fixed), 'repair')}."
        if not any(finding.problem == "secret" for finding in self.fixed):
            return f"{made} `memjog undo` takes that back."
        made += " The secret is gone from memjog's history too. Revoke it, since git or a backup may still have it."
        return f"{made} `memjog undo` takes back the rest." if self.step else made

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"fixed": [finding.to_json() for finding in self.fixed], "message": self.message}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Fixes:
        return cls(tuple(map(Finding.from_json, data["fixed"])), data["step"], data["proposal"])


@dataclass(frozen=True)
class Fault:
    """A finding and, if it can be repaired safely, the way from the text of its file to the repaired text."""

    finding: Finding
    scope: Scope
    repair: Callable[[str], str] | None = None


@dataclass(frozen=True, slots=True)
class CheckedMemory:
    """A memory under inspection."""

    card: Card
    memory: Memory

    @property
    def has_expired(self) -> bool:
        return self.card.expires is not None and self.card.expires <= time.time()

    @property
    def is_retired(self) -> bool:
        """Such a memory is kept for the record, and need not be true."""
        return bool(self.card.superseded) or self.has_expired

    def fault(
        self,
        problem: str,
        level: Level,
        detail: str,
        fix: str,
        repair: Callable[[str], str] | None = None,
        *,
        cites: str = "",
    ) -> Fault:
        scope = self.card.scope
        repair = repair if scope.writable else None
        detail = printable(redact(detail)[0])
        finding = Finding(
            self.card.name, scope.name, self.memory.path, problem, level, detail, fix, bool(repair), cites
        )
        return Fault(finding, scope, repair)
