"""Gemini CLI.

The briefing goes with the first prompt. Given at SessionStart it would be glued to that prompt, and
Gemini would then drop both on resuming, so `install` does not register that event.
"""

from __future__ import annotations

import os

from memjog.hosts import claude_dialect, payloads
from memjog.hosts.gemini import following
from memjog.hosts.payloads import given_text, table, text
from memjog.memory.actions import CallTool, RunCommand, TextSearch
from memjog.runs.events import AfterCall, BeforeCall, Compact, Delivery, ModelCalled, Origin, Prompt, Start, Stop

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action
    from memjog.runs.events import Event

_TOOLS: dict[str, ToolKind] = {
    "run_shell_command": "shell",
    "read_file": "read",
    "replace": "edit",
    "write_file": "write",
}

_TRAILERS = ("</untrusted_context>", "Process Group PGID: ", "Exit Code: ")

complete = following.complete


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    arguments = {key: value for key, value in arguments.items() if key != "wait_for_previous"}
    if tool == "read_many_files":
        return read_many(arguments)
    if tool in ("grep_search", "search_file_content") and arguments.get("names_only") is not True:
        return payloads.action_of("plain search", tool, arguments)
    return payloads.action_of(_TOOLS.get(tool), payloads.mcp_name(tool, "mcp_", "_"), arguments)


def read_many(arguments: Mapping[str, Any]) -> CallTool:
    """It is given paths or globs, from the working folder."""
    wanted = payloads.texts(arguments, "include", "paths")
    globs = tuple(f"/{path.removeprefix('./')}" for path in wanted if "*" in path and not os.path.isabs(path))
    paths = tuple(path for path in wanted if "*" not in path)
    searches = [TextSearch(paths, skips_ignored=True)] if paths else []
    if globs:
        searches.append(TextSearch((".",), globs, payloads.texts(arguments, "exclude"), skips_ignored=True))
    return CallTool("read_many_files", arguments, reads=paths, searches=tuple(searches))


def decode(payload: Mapping[str, Any]) -> Event | None:
    origin = claude_dialect.origin("gemini", payload, ()).but(project=os.environ.get("GEMINI_PROJECT_DIR", ""))
    match text(payload, "hook_event_name"):
        case "SessionStart":
            return Start(origin, resumed=payload.get("source") == "resume")
        case "BeforeAgent":
            prompt = text(payload, "prompt").partition("--- Content from referenced files ---")[0]
            if prompt.startswith("<hook_context>"):
                prompt = prompt.partition("</hook_context>")[2].strip()
            return Prompt(origin, prompt, payloads.mentions(prompt), opens=True)
        case "BeforeTool":  # only the real program reports each batch; a replay of some payloads does not
            return BeforeCall(*_call(origin, payload), reports="GEMINI_SESSION_ID" in os.environ)
        case "AfterTool":
            origin, act = _call(origin, payload)
            response = table(payload.get("tool_response"))
            output = text(response, "llmContent")
            failed = bool(response.get("error")) or (isinstance(act, RunCommand) and _exit_code(output) != "0")
            is_running = isinstance(act, RunCommand) and act.background
            return AfterCall(origin, act, failed=failed, output=_printed(output), finished=not is_running)
        case "PreCompress":  # it comes before every request to the model, whether or not anything is compressed
            return Compact(origin) if payload.get("trigger") == "manual" else ModelCalled(origin)
        case "AfterAgent":
            return Stop(origin, given_text(payload, "prompt_response"))
    return None


def _call(origin: Origin, payload: Mapping[str, Any]) -> tuple[Origin, Action]:
    act, mcp = action(text(payload, "tool_name"), table(payload.get("tool_input"))), table(payload.get("mcp_context"))
    server = text(mcp, "server_name")
    if isinstance(act, CallTool) and server:  # its name may hold an underscore
        act = act.but(name=f"{server}/{text(mcp, 'tool_name')}")
    return payloads.placed(origin, act)


def _printed(output: str) -> str:
    """What a command printed, without the lines that Gemini puts around it."""
    text = output.removeprefix("<untrusted_context>\n")
    if not text.startswith("Output: "):
        return output
    printed, *trailers = text.removeprefix("Output: ").rsplit("\n", 4)
    while trailers and trailers[-1].startswith(_TRAILERS):
        trailers.pop()
    return "\n".join([printed, *trailers]).removeprefix("(empty)")


def _exit_code(output: str) -> str:
    """It is among the few lines that Gemini puts after what the command printed."""
    codes = [line for line in output[-300:].splitlines()[-4:] if line.startswith("Exit Code: ")]
    return codes[-1].removeprefix("Exit Code: ").strip() if codes else "0"


def reply(event: Event, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    """Never `ask`: with nobody there Gemini waits for ever, and its payloads do not tell whether anybody is."""
    if delivery.hold:
        notice = {"systemMessage": delivery.notice} if delivery.notice else {}
        return {**notice, "decision": "deny", "reason": delivery.text}
    return claude_dialect.reply(event, payload, delivery)


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    in_reach = folders.is_global(path, "gemini") or folders.is_on_the_way(path, folder)
    return in_reach and os.path.basename(path) == "GEMINI.md"
