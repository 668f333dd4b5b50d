"""The coding agents that memjog plugs into: a module for each, named in `HOSTS`.

These modules are on the hook's path. What only `install` and `doctor` need is in `wiring`.
"""

from __future__ import annotations

import sys

from memjog.errors import InvalidError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, Protocol

    from memjog.delivery.events import Delivery, Event

    class Host(Protocol):
        def decode(self, payload: Mapping[str, Any]) -> Event | None:
            """The event that a hook payload stands for; None if it is none of memjog's business."""

        def reply(self, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
            """What the hook prints."""

        def loads(self, path: str, folder: str) -> bool:
            """Whether the host, working in `folder`, loads this instruction file by itself."""


HOSTS = ("claude", "codex", "gemini", "pi", "opencode", "cursor", "copilot")


def load(name: str) -> Host:
    if name not in HOSTS:
        raise InvalidError(f"There is no host `{name[:40]}`. The hosts are {', '.join(HOSTS)}.")
    module = f"{__name__}.{name}.hook"
    __import__(module)
    host: Any = sys.modules[module]
    return host  # type: ignore[no-any-return]


def in_shell() -> tuple[str, str, str] | None:
    """The host, session and agent whose shell this process runs in, as far as they are known; None for a person's."""
    from memjog.hosts import callers

    return callers.in_shell()
