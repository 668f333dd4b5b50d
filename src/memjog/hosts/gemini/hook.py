"""Gemini CLI, which announces neither compaction nor subagents: both are followed here, from event to event.

The briefing goes with the first prompt. Given at SessionStart it would be glued to that prompt, and
Gemini would then drop both on resuming, so `install` does not register that event.
"""

from __future__ import annotations

import os

from memjog.delivery.events import Event
from memjog.delivery.receipts import note_compaction, open_context
from memjog.hosts import payloads
from memjog.hosts.payloads import table, text
from memjog.store.files import memjog_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Delivery, Kind
    from memjog.hosts.payloads import Action

_KINDS: dict[str, Kind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before",
    "AfterTool": "after",
    "PreCompress": "compact",
    "AfterAgent": "stop",
}
TOOLS: dict[str, Action] = {
    "run_shell_command": "shell",
    "read_file": "read",
    "replace": "write",
    "write_file": "write",
}
OWN_TOOLS, DELEGATION = "mcp_memjog_", "invoke_agent"
_GENERIC = ("generalist", "codebase_investigator", "cli_help", "browser_agent")
_NOT_FOR_THE_MODEL = ("info", "warning", "error")


def decode(payload: Mapping[str, Any]) -> Event | None:
    if not (kind := _KINDS.get(text(payload, "hook_event_name"))):
        return None
    if kind == "compact" and payload.get("trigger") != "manual":
        kind = "turn"  # it comes before every request to the model, whether or not anything is compressed
    event = Event(
        kind,
        host="gemini",
        session=text(payload, "session_id"),
        folder=text(payload, "cwd"),
        project=os.environ.get("GEMINI_PROJECT_DIR", ""),
        transcript=text(payload, "transcript_path"),
        turns="GEMINI_SESSION_ID" in os.environ,  # the real program, rather than a replay of some payloads
    )
    if kind == "prompt":
        prompt = text(payload, "prompt").partition("--- Content from referenced files ---")[0]
        event.prompt = prompt.partition("</hook_context>")[2].strip() if prompt.startswith("<hook_context>") else prompt
        event.reads = payloads.mentioned_files(event.prompt, event.folder)
    elif kind in ("before", "after"):
        _describe_call(event, payload)
    with open_context(memjog_home(), event.session, "(gemini)") as notes:
        _follow_subagents(event, payload, notes.state("subagents"))
        compacted = not event.subagent and _was_compacted(event.transcript, notes.state("transcript"))
    if compacted:
        note_compaction(memjog_home(), event.session)
    if kind == "start" and payload.get("source") != "resume":
        event.begins = "always"
    elif kind in ("start", "prompt") or (kind == "after" and event.subagent):
        event.begins = "unless-briefed"
    return event


def _describe_call(event: Event, payload: Mapping[str, Any]) -> None:
    tool, arguments = text(payload, "tool_name"), table(payload.get("tool_input"))
    response = table(payload.get("tool_response"))
    event.output = text(response, "llmContent")
    event.failed = bool(response.get("error")) or (TOOLS.get(tool) == "shell" and _exit_code(event.output) != "0")
    if tool.startswith(OWN_TOOLS):
        arguments = {key: value for key, value in arguments.items() if key != "wait_for_previous"}
        payloads.describe_own_call(event, tool.removeprefix(OWN_TOOLS), arguments)
    else:
        payloads.describe_call(event, TOOLS.get(tool), arguments)


def _exit_code(output: str) -> str:
    """It is among the few lines that Gemini puts after what the command printed."""
    codes = [line for line in output[-300:].splitlines()[-4:] if line.startswith("Exit Code: ")]
    return codes[-1].removeprefix("Exit Code: ").strip() if codes else "0"


def _follow_subagents(event: Event, payload: Mapping[str, Any], notes: dict[str, Any]) -> None:
    """What happens between the start and the end of a delegation is taken to be the subagent's doing."""
    running: list[list[str]] = notes.get("running", [])
    if event.kind in ("start", "prompt", "stop"):
        notes.pop("running", None)  # a cancelled delegation has no end
    elif text(payload, "tool_name") == DELEGATION:
        name = text(table(payload.get("tool_input")), "agent_name")
        if event.kind == "before":
            notes["count"] = notes.get("count", 0) + 1
            notes["running"] = [*running, [name, f"{name}-{notes['count']}"]]
        elif ended := [entry for entry in running if entry[0] == name]:
            running.remove(ended[-1])
    elif running:
        roles = {payloads.role(name, _GENERIC) for name, _ in running}
        event.subagent = "+".join(label for _, label in running)
        event.agent = roles.pop() if len(roles) == 1 else ""  # side by side, they cannot be told apart


def _was_compacted(path: str, notes: dict[str, Any]) -> bool:
    """Whether the transcript has dropped messages that the model saw since the last look. Only new lines are read."""
    dropped = notes.get("dropped")
    if os.path.isfile(path) and os.access(path, os.R_OK):
        if notes.get("path") != path or os.path.getsize(path) < notes["offset"]:
            notes.update(path=path, offset=0, unseen=[])
        with open(path, "rb") as file:
            file.seek(notes["offset"])
            for line in file:
                if line.endswith(b"\n"):
                    notes["offset"] += len(line)
                _read_line(line, notes)
    return notes.get("dropped") != dropped


def _read_line(line: bytes, notes: dict[str, Any]) -> None:
    if b'"removeIds"' in line:
        removed = table(table(line.decode("utf-8", "replace")).get("$patch")).get("removeIds")
        if isinstance(removed, list) and (seen := [str(id) for id in removed if id not in notes["unseen"]]):
            notes["dropped"] = seen[0]
    elif any(f'"{kind}"'.encode() in line[:200] for kind in _NOT_FOR_THE_MODEL):
        message = table(line.decode("utf-8", "replace"))
        if message.get("type") in _NOT_FOR_THE_MODEL:
            notes["unseen"].append(text(message, "id"))


def reply(payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    if delivery.hold:
        return {"decision": "deny", "reason": delivery.text}
    return payloads.claude_style_reply(payload, delivery)


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    in_reach = folders.is_global(path, "gemini") or folders.is_on_the_way(path, folder)
    return in_reach and os.path.basename(path) == "GEMINI.md"
