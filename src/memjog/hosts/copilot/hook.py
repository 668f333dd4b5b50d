"""GitHub Copilot CLI. Its payloads do not name their event, so their fields tell it."""

from __future__ import annotations

import os
import time

from memjog.hosts import payloads, tails, tasks
from memjog.hosts.payloads import given_text, table, text
from memjog.memory.actions import RunCommand
from memjog.runs.events import AfterCall, BeforeCall, Compact, Origin, Prompt, Start, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action
    from memjog.runs.events import Delivery, Event

_TOOLS: dict[str, ToolKind] = {
    "bash": "posix",
    "powershell": "powershell",
    "view": "read",
    "create": "write",
    "edit": "edit",
    "str_replace": "edit",
    "insert": "edit",
    "apply_patch": "patch",
}
_GENERIC = ("general-purpose", "explore", "task", "code-review", "research", "security-review")
_FLUSH_SECONDS = 1
"""Copilot writes its transcript in the background, so a turn's answer may get there after the turn's end is told."""


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    if tool == "str_replace_editor":  # some models get the file tools as the commands of this one
        command = text(arguments, "command")
        return payloads.action_of(_TOOLS[command] if command in ("view", "create") else "edit", tool, arguments)
    if tool in ("grep", "rg") and arguments.get("output_mode") == "content":
        return payloads.action_of("search", tool, arguments)
    if tool in ("write_bash", "write_powershell"):  # it types into a shell that is open
        line = text(arguments, "input").replace("{enter}", "\n")
        return payloads.action_of(_TOOLS[tool.removeprefix("write_")], tool, {"command": line, "background": True})
    act = payloads.joined_action(_TOOLS.get(tool), tool, "-", arguments)
    return act.but(background=arguments.get("mode") == "async") if isinstance(act, RunCommand) else act


def decode(payload: Mapping[str, Any]) -> Event | None:
    if "hook_event_name" in payload:
        return None
    origin = _origin(payload)
    if "toolName" in payload:
        return _call(origin, payload)
    if "agentName" in payload or "source" in payload:  # a resumed run is not given its earlier briefing again
        return Start(origin, task=text(payload, "initialPrompt"))  # the prompt's own event has come before this one
    if "trigger" in payload:
        return None if origin.subagent else Compact(origin, restarts=False)
    if origin.subagent:  # its task, which begins with its briefing, is not the person speaking
        return None
    if "transformedPrompt" in payload:
        return Prompt(origin, text(payload, "prompt"))
    return Stop(origin) if "stopReason" in payload else None


def _origin(payload: Mapping[str, Any]) -> Origin:
    """A subagent's events have a session of their own, and name their parent's."""
    return Origin(
        "copilot",
        session=text(payload, "parentAgentId", "sessionId"),
        subagent=text(payload, "agentId", "agentName"),
        agent=payloads.role(text(payload, "agentType", "agentName"), _GENERIC),
        folder=text(payload, "cwd"),
        project=os.environ.get("COPILOT_PROJECT_DIR", ""),
        transcript=text(payload, "transcriptPath"),
    )


def _call(origin: Origin, payload: Mapping[str, Any]) -> Event:
    tool = text(payload, "toolName")
    origin, act = payloads.placed(origin, action(tool, arguments_of(tool, payload.get("toolArgs"))))
    if "toolResult" not in payload and "error" not in payload:
        return BeforeCall(origin, act, can_ask=True)
    output = text(payload, "error") or text(table(payload.get("toolResult")), "textResultForLlm")
    if "error" in payload or not isinstance(act, RunCommand):
        return AfterCall(origin, act, failed="error" in payload, output=output)
    printed, code = ending(output)
    is_running = code is None and (act.background or "still running" in output[-300:])
    return AfterCall(origin, act, failed=bool(code), output=printed, finished=not is_running)


def arguments_of(tool: str, given: object) -> Mapping[str, Any]:
    """They come as an object or as JSON text, and a patch as bare text."""
    return table(given) or ({"patch": given} if tool == "apply_patch" and isinstance(given, str) else {})


def ending(result: str) -> tuple[str, int | None]:
    """What a command printed, and the exit code that Copilot gives in a last line of its own, if it does."""
    printed, _, last = result.rpartition("\n")
    code = last.partition("with exit code ")[2].removesuffix(">")
    return (printed, int(code)) if last.startswith("<") and code.isdecimal() and len(code) < 11 else (result, None)


def complete(event: Event, payload: Mapping[str, Any], home: str) -> Event:
    if not isinstance(event, Stop):
        return tasks.follow(event, home, _GENERIC)
    transcript, deadline = event.origin.transcript, time.monotonic() + _FLUSH_SECONDS
    answer = _answer(transcript)
    while answer is None and os.path.isfile(transcript) and time.monotonic() < deadline:
        time.sleep(0.02)
        answer = _answer(transcript)
    return event.but(answer=answer)


def _answer(transcript: str) -> str | None:
    """None unless the latest message is one of the agent's that calls no tool."""
    said = (record for record in tails.latest(transcript, '.message"') if "agentId" not in record)
    last = next((record for record in said if record.get("type") in ("user.message", "assistant.message")), {})
    data = table(last.get("data"))
    is_answer = last.get("type") == "assistant.message" and not data.get("toolRequests")
    return given_text(data, "content") if is_answer else None


def reply(event: Event, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    if not delivery.text:
        return None
    if isinstance(event, Stop):
        return {"decision": "block", "reason": delivery.text} if delivery.hold else None
    if delivery.hold:
        return {"permissionDecision": "ask" if delivery.ask else "deny", "permissionDecisionReason": delivery.text}
    if isinstance(event, Prompt):
        return {"modifiedTransformedPrompt": f"{text(payload, 'transformedPrompt')}\n\n{delivery.text}"}
    return {"additionalContext": delivery.text}


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    name = os.path.basename(path)
    if name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md"):
        return folders.is_in_the_repository(path, folder)
    return name == "copilot-instructions.md"
