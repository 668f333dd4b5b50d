"""Whether memjog works here, found by trying it, and for each fault its fix."""

from __future__ import annotations

from collections.abc import Iterator

from memjog.api.access import Access
from memjog.doctor import agents, memory
from memjog.doctor.checks import Check, attempt
from memjog.store.caller import Caller

__all__ = ["Check", "examine"]


def examine(home: str, folder: str | None) -> Iterator[Check]:
    """The memory in `home` as it is seen from `folder`, then each host, then the log that trying them adds to."""
    access = Access(home, Caller(), {"project": folder})
    yield from memory.examine(access)
    yield from agents.examine(access)
    yield from attempt("log", lambda: [memory.log(home)])
