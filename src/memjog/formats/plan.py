"""What an import does, or would do, with each memory."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, fields
from typing import Any, Literal

from memjog.memory.record import Surface

Action = Literal["create", "update", "unchanged", "duplicate", "conflict", "gone", "skipped", "failed"]


@dataclass(frozen=True, slots=True)
class PlanItem:
    """A memory of the file `source`, or with no `name` the file as a whole. `reason` explains the action.

    A memory that is `gone` from its source is kept here. `failed` means that the source is at fault.
    """

    action: Action
    format: str
    source: str
    scope: str
    name: str = ""
    position: int | None = None
    title: str = ""
    description: str = ""
    type: str = ""
    kind: str = ""
    surfaces: tuple[Surface, ...] = ()
    redactions: int = 0
    reason: str = ""
    warnings: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    """In plain words."""

    def to_json(self) -> dict[str, Any]:
        data = {field.name: getattr(self, field.name) for field in fields(self)}
        surfaces = [surface.to_json() for surface in self.surfaces]
        return data | {"surfaces": surfaces, "warnings": list(self.warnings), "rules": list(self.rules)}


@dataclass(frozen=True)
class Plan:
    """`status` is `planned` for a dry run, and `proposed` while an agent's import waits for approval."""

    status: Literal["planned", "applied", "proposed", "declined"]
    items: tuple[PlanItem, ...]
    proposal: str = ""

    @property
    def counts(self) -> Counter[str]:
        return Counter(item.action for item in self.items)

    @property
    def failures(self) -> list[str]:
        return [f"{item.source}: {item.reason}" for item in self.items if item.action == "failed"]

    def to_json(self) -> dict[str, Any]:
        items = [item.to_json() for item in self.items]
        return {"status": self.status, "proposal": self.proposal, "counts": dict(self.counts), "items": items}
