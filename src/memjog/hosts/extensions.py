"""The payloads of memjog's own JavaScript extensions, for hosts that have no command hooks.

An extension passes the host's tool names and arguments on as they are, so that what they mean is
decided here, as for every other host.
"""

from __future__ import annotations

from memjog.hosts import payloads
from memjog.hosts.payloads import given_text, table, text
from memjog.runs.events import AfterCall, BeforeCall, Compact, Origin, Prompt, Start, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

    from memjog.memory.actions import Action
    from memjog.runs.events import Delivery, Event


def origin(host: str, payload: Mapping[str, Any]) -> Origin:
    folder, session, subagent = text(payload, "cwd"), text(payload, "session"), text(payload, "subagent")
    return Origin(host, session, subagent, folder=folder, project=folder, transcript=text(payload, "transcript"))


def decode(
    origin: Origin, payload: Mapping[str, Any], action: Callable[[str, Mapping[str, Any]], Action]
) -> Event | None:
    name = text(payload, "event")
    match name:
        case "start":
            resumed, prompt_follows = payload.get("resumed") is True, payload.get("promptFollows") is True
            return Start(origin, resumed, text(payload, "task"), prompt_follows)
        case "prompt":
            return Prompt(origin, text(payload, "prompt"))
        case "before" | "after":
            origin, act = payloads.placed(origin, action(text(payload, "tool"), table(payload.get("input"))))
            id = text(payload, "id")
            if name == "before":
                return BeforeCall(origin, act, id, text(payload, "batch"), can_ask=payload.get("canAsk") is True)
            failed, finished = payload.get("failed") is True, payload.get("finished") is not False
            return AfterCall(origin, act, id, failed, text(payload, "output"), finished)
        case "compact":
            return Compact(origin)
        case "stop":
            return Stop(origin, given_text(payload, "answer"), can_send_back=payload.get("canSendBack") is True)
    return None


def reply(event: Event, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    if delivery.for_person:
        return {"forPerson": delivery.for_person}
    return delivery.to_json() if delivery.text or delivery.notice else None
