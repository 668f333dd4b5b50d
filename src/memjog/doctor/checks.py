"""One line of what `doctor` reports."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Literal

from memjog.errors import MemjogError


@dataclass(frozen=True)
class Check:
    """A `fault` keeps something from working; a `warning` is worth a look."""

    name: str
    status: Literal["ok", "warning", "fault"]
    detail: str
    fix: str = ""

    def to_json(self) -> dict[str, str | bool]:
        return {**asdict(self), "ok": self.status != "fault"}


def attempt(name: str, check: Callable[[], list[Check]]) -> list[Check]:
    """A check that cannot be made is a fault itself, and holds up no other."""
    try:
        return check()
    except (MemjogError, OSError, sqlite3.Error) as error:
        return [Check(name, "fault", str(error), "Mend that, and run `memjog doctor` again.")]
