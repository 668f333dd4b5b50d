"""Qwen Code, which has Claude Code's payloads and Gemini CLI's tools."""

from __future__ import annotations

import os

from memjog.hosts import claude_dialect, notebooks, payloads, tails, tasks
from memjog.hosts.notes import begin_anew, open_notes
from memjog.hosts.payloads import table, text
from memjog.memory.actions import RunCommand
from memjog.runs.events import AfterCall, BeforeCall, ModelCalled, Prompt, Start
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action, Shell
    from memjog.runs.events import Event


def _shell() -> Shell:
    """On Windows it uses Git Bash if it was started there, and else what COMSPEC names."""
    if payloads.native_shell() == "posix" or os.environ.get("MSYSTEM", "").startswith(("MINGW", "MSYS")):
        return "posix"
    return "powershell" if os.environ.get("COMSPEC", "").lower().endswith(("powershell.exe", "pwsh.exe")) else "cmd"


_TOOLS: dict[str, ToolKind] = {
    "run_shell_command": "shell",
    "monitor": "shell",
    "grep_search": "plain search",
    "read_file": "read",
    "edit": "edit",
    "notebook_edit": "edit",
    "write_file": "write",
}
_GENERIC = ("general-purpose", "Explore", "fork", "statusline-setup")


class SubagentRoles(State):
    """The role of each subagent by its id, since only its start names it."""

    key = "roles"
    by_id: Sequence[Sequence[str]] = ()


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    if tool == "tool_call":  # how the model calls a tool that it had to search for
        tool, arguments = text(arguments, "name"), table(arguments.get("arguments"))
    if tool == "monitor":
        arguments = {**arguments, "background": True}
    kind = _shell() if _TOOLS.get(tool) == "shell" else _TOOLS.get(tool)
    return payloads.action_of(kind, payloads.mcp_name(tool, "mcp__", "__"), arguments)


def decode(payload: Mapping[str, Any]) -> Event | None:
    origin = claude_dialect.origin("qwen", payload, _GENERIC).but(project=os.environ.get("QWEN_PROJECT_DIR", ""))
    event = claude_dialect.decode(origin, payload, action)
    match event:
        case Start() if origin.subagent:  # Qwen drops what is said here, so its briefing comes with its first result
            return ModelCalled(origin)
        case Start():  # the briefing is part of the system prompt, which a resumed run makes anew
            return event.but(resumed=False)
        case Prompt() if not event.text or event.text.startswith("<task-notification>"):
            return ModelCalled(origin)  # tool results are submitted as an empty prompt
        case Prompt():
            return event.but(mentions=payloads.mentions(text(payload, "submitted_prompt")))
        case BeforeCall():  # only the real program reports each batch, and only its main agent's
            reports = "QWEN_PROJECT_DIR" in os.environ and not origin.subagent
            return event.but(reports=reports, can_ask=True, can_tell=False)
        case AfterCall() if isinstance(event.action, RunCommand):
            report = event.output or text(table(payload.get("tool_response")), "llmContent")
            return event.but(output=printed(report))
    return event


def printed(report: str) -> str:
    """What a command printed, out of Qwen's report, which also quotes the command and has a line for its own errors."""
    _, found, rest = report.partition("\nDirectory: ")
    output = rest.partition("\nOutput: ")[2].rpartition("\nError: ")[0]
    return ("" if output == "(empty)" else output) if found else report


def complete(event: Event, payload: Mapping[str, Any], home: str) -> Event:
    origin = event.origin
    if isinstance(event, Prompt) and _has_just_rewound(origin.transcript):
        begin_anew(home, origin)
    event = notebooks.with_old_cell(event, table(payload.get("tool_input")))
    if not origin.subagent and not tasks.is_delegation(event):
        return event
    with open_notes(home, origin) as notes:
        tasks.keep(event, notes, _GENERIC)
        roles = notes.state(SubagentRoles)
        if origin.agent:
            roles.by_id = [*roles.by_id, [origin.subagent, origin.agent]]
        agent = next((role for id, role in roles.by_id if id == origin.subagent), "")
        event = event.but(origin=origin.but(agent=agent))
        return event.but(opens=True, task=tasks.take(event, notes)) if isinstance(event, AfterCall) else event


def _has_just_rewound(transcript: str) -> bool:
    """Whether its record of a rewind comes after the model's last answer."""
    tail = tails.tail(transcript)[1]
    return tail.rfind(b'"subtype":"rewind"') > tail.rfind(b'"type":"assistant"')


reply = claude_dialect.reply


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    in_reach = folders.is_global(path, "qwen") or folders.is_above(path, folder)
    return in_reach and os.path.basename(path) in ("QWEN.md", "AGENTS.md")
