"""GitHub Copilot CLI, by its documentation alone. Its payloads do not name their event, so their fields tell it."""

from __future__ import annotations

import os

from memjog.delivery.events import Event
from memjog.delivery.receipts import note_compaction
from memjog.hosts import payloads
from memjog.hosts.payloads import table, text
from memjog.store.files import memjog_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Delivery, Kind
    from memjog.hosts.payloads import Action

EVENTS = (
    "sessionStart",
    "subagentStart",
    "userPromptTransformed",
    "preToolUse",
    "postToolUse",
    "postToolUseFailure",
    "preCompact",
)
_KIND_BY_FIELD: dict[str, Kind] = {
    "toolResult": "after",
    "error": "after",
    "toolName": "before",
    "transformedPrompt": "prompt",
    "trigger": "compact",
    "source": "start",
    "agentName": "start",
}
_TOOLS: dict[str, Action] = {
    "bash": "shell",
    "powershell": "shell",
    "view": "read",
    "create": "write",
    "edit": "write",
    "apply_patch": "patch",
}
_OWN_TOOLS = "memjog-"
_GENERIC = ("general-purpose", "explore", "task", "code-review", "research")


def decode(payload: Mapping[str, Any]) -> Event | None:
    kind = next((kind for field, kind in _KIND_BY_FIELD.items() if field in payload), None)
    if not kind or "hook_event_name" in payload:
        return None
    event = Event(
        kind,
        host="copilot",
        session=text(payload, "sessionId"),
        folder=text(payload, "cwd"),
        prompt=text(payload, "prompt"),
        output=text(payload, "error") or text(table(payload.get("toolResult")), "textResultForLlm"),
        failed="error" in payload,
    )
    tool = text(payload, "toolName")
    arguments = table(payload.get("toolArgs")) or {"patch": text(payload, "toolArgs")}
    if tool.startswith(_OWN_TOOLS):
        payloads.describe_own_call(event, tool.removeprefix(_OWN_TOOLS), table(payload.get("toolArgs")))
    else:
        payloads.describe_call(event, _TOOLS.get(tool), arguments)
    _, told, code = event.output[-60:].rpartition("with exit code ")
    event.failed |= bool(event.command and told and not code.startswith("0"))
    if kind == "start":
        event.begins = "unless-briefed" if payload.get("source") == "resume" else "always"
        if "source" not in payload:  # only its start names a subagent: its calls pass for its parent's
            event.subagent = text(payload, "agentName")
            event.agent = payloads.role(event.subagent, _GENERIC)
    elif kind == "compact":
        note_compaction(memjog_home(), event.session)
    return event


def reply(payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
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
