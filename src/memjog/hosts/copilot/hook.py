"""GitHub Copilot CLI, by its documentation alone. Its payloads do not name their event, so their fields tell it."""

from __future__ import annotations

import os

from memjog.delivery.events import AfterCall, BeforeCall, Compact, Origin, Prompt, Start
from memjog.hosts import payloads
from memjog.hosts.payloads import table, text
from memjog.memory.actions import RunCommand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Delivery, Event
    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action

_TOOLS: dict[str, ToolKind] = {
    "bash": "shell",
    "powershell": "shell",
    "view": "read",
    "create": "write",
    "edit": "edit",
    "apply_patch": "patch",
}
_GENERIC = ("general-purpose", "explore", "task", "code-review", "research")

complete = payloads.as_decoded


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    return payloads.joined_action(_TOOLS.get(tool), tool, "-", arguments)


def decode(payload: Mapping[str, Any]) -> Event | None:
    origin = Origin("copilot", text(payload, "sessionId"), folder=text(payload, "cwd"))
    if "hook_event_name" in payload:
        return None
    if "toolName" in payload:
        return _call(origin, payload)
    if "transformedPrompt" in payload:
        return Prompt(origin, text(payload, "prompt"))
    if "trigger" in payload:
        return Compact(origin, restarts=False)
    if "source" in payload:
        return Start(origin, resumed=payload["source"] == "resume")
    if name := text(payload, "agentName"):  # only its start names a subagent: its calls pass for its parent's
        return Start(origin.but(subagent=name, agent=payloads.role(name, _GENERIC)))
    return None


def _call(origin: Origin, payload: Mapping[str, Any]) -> Event:
    patch = text(payload, "toolArgs") if payload["toolName"] == "apply_patch" else ""
    arguments = table(payload.get("toolArgs")) or ({"patch": patch} if patch else {})
    origin, act = payloads.placed(origin, action(text(payload, "toolName"), arguments))
    if "toolResult" not in payload and "error" not in payload:
        return BeforeCall(origin, act)
    output = text(payload, "error") or text(table(payload.get("toolResult")), "textResultForLlm")
    _, told, code = output[-60:].rpartition("with exit code ")
    failed = "error" in payload or (isinstance(act, RunCommand) and bool(told) and not code.startswith("0"))
    return AfterCall(origin, act, failed=failed, output=output)


def reply(event: Event, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    if not delivery.text:
        return None
    if delivery.hold:
        return {"permissionDecision": "deny", "permissionDecisionReason": delivery.text}
    if "transformedPrompt" in payload:
        return {"modifiedTransformedPrompt": f"{text(payload, 'transformedPrompt')}\n\n{delivery.text}"}
    return {"additionalContext": delivery.text}


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    name = os.path.basename(path)
    return name == "copilot-instructions.md" or (name == "AGENTS.md" and folders.is_in_the_repository(path, folder))
