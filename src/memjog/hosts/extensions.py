"""The wire format of memjog's own JavaScript extensions, for hosts that have no command hooks.

An extension passes the host's tool names and arguments on as they are, so that what they mean is
decided here, as for every other host.
"""

from __future__ import annotations

from memjog.delivery.events import Event
from memjog.hosts import payloads
from memjog.hosts.payloads import table, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Delivery, Kind
    from memjog.hosts.payloads import Action

_KINDS: tuple[Kind, ...] = ("start", "prompt", "before", "after", "compact", "stop")


def decode(host: str, payload: Mapping[str, Any], tools: Mapping[str, Action], own_tools: str) -> Event | None:
    if not (kind := next((kind for kind in _KINDS if kind == payload.get("event")), None)):
        return None
    event = Event(
        kind,
        host=host,
        session=text(payload, "session"),
        subagent=text(payload, "subagent"),
        folder=text(payload, "cwd"),
        project=text(payload, "cwd"),
        transcript=text(payload, "transcript"),
        prompt=text(payload, "prompt"),
        output=text(payload, "output"),
        failed=payload.get("failed") is True,
        batch=text(payload, "batch"),
    )
    if kind == "start":
        event.begins = "unless-briefed" if payload.get("resumed") else "always"
    tool, arguments = text(payload, "tool"), table(payload.get("input"))
    if tool.startswith(own_tools):
        payloads.describe_own_call(event, tool.removeprefix(own_tools), arguments)
    else:
        payloads.describe_call(event, tools.get(tool), arguments)
    return event


def reply(payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    return delivery.to_json() if delivery.text or delivery.notice else None
