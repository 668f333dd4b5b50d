"""Claude Code."""

from __future__ import annotations

import os

from memjog.hosts import claude_dialect, notebooks, payloads, tasks
from memjog.hosts.claude import rewinds
from memjog.hosts.notes import begin_anew, open_notes
from memjog.hosts.payloads import table, text
from memjog.memory.actions import CallTool
from memjog.runs.events import AfterCall, BeforeCall, Delivery, ModelCalled, Prompt, Stop
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action
    from memjog.runs.events import Event, Origin

_TOOLS: dict[str, ToolKind] = {
    "Bash": "posix",
    "PowerShell": "powershell",
    "Read": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
    "Write": "write",
}
_GENERIC = (
    *("general-purpose", "claude", "fork", "Explore", "Plan", "Bash"),
    *("claude-code-guide", "statusline-setup", "workflow-subagent"),
)
_PLUGIN_TOOLS = "mcp__plugin_"
_UPLOADS = {"Artifact": ("file_path", "file_paths"), "Projects": ("local_path",), "SendUserFile": ("files",)}
"""Tools that send files elsewhere, with the arguments that name those."""


class Rewinds(State):
    """The id of the prompt that followed the latest rewind."""

    key = "rewinds"
    prompt: str = ""


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    if tool.startswith(_PLUGIN_TOOLS):  # the server is named PLUGIN_SERVER
        name = payloads.mcp_name(tool, _PLUGIN_TOOLS, "__")
        server, _, rest = name.partition("/")
        names = [f"{server[at + 1 :]}/{rest}" for at, sign in enumerate(server[:200]) if sign == "_"]
        return CallTool((names or [name])[0], arguments, (*names[1:], f"plugin_{name}"))
    if tool == "Grep" and arguments.get("output_mode") == "content":
        return payloads.action_of("search", tool, arguments)
    if tool == "Monitor" and "command" in arguments:
        return payloads.action_of("posix", tool, {**arguments, "background": True})
    if tool in _UPLOADS:
        return CallTool(tool, arguments, reads=payloads.texts(arguments, *_UPLOADS[tool]))
    return payloads.action_of(_TOOLS.get(tool), payloads.mcp_name(tool, "mcp__", "__"), arguments)


def decode(payload: Mapping[str, Any]) -> Event | None:
    if _is_from_another_host(payload):
        return None
    origin = claude_dialect.origin("claude", payload, _GENERIC).but(project=os.environ.get("CLAUDE_PROJECT_DIR", ""))
    event = claude_dialect.decode(origin, payload, action)
    if isinstance(event, Prompt):
        if event.text.startswith("<task-notification>"):  # a background task reporting, not the person
            return ModelCalled(origin)
        typed = _without_ide_context(event.text)
        return event.but(text=typed, mentions=payloads.mentions(typed))
    if isinstance(event, BeforeCall):
        # Only the real program reports each batch; a replay of some payloads does not.
        reports, attended = bool(os.environ.get("CLAUDECODE")), os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
        return event.but(reports=reports, can_ask=attended)
    return event


def _without_ide_context(prompt: str) -> str:
    """An IDE puts the open file and the selection first, each in a tag of its own."""
    while prompt.startswith("<ide_"):
        _, is_closed, rest = prompt.partition(f"</{prompt[1:40].partition('>')[0]}>")
        if not is_closed:
            break
        prompt = rest.lstrip()
    return prompt


def complete(event: Event, payload: Mapping[str, Any], home: str) -> Event:
    if isinstance(event, Prompt) and event.origin.session:
        if rewinds.was_commanded(event):
            _note_rewind(home, event.origin, text(payload, "prompt_id"))
        elif prompt := rewinds.prompt_after_a_rewind(event.origin):
            _note_rewind(home, event.origin, text(prompt, "promptId", "uuid"))
    event = notebooks.with_old_cell(event, table(payload.get("tool_input")))
    return tasks.follow(event, home, _GENERIC)


def missed(event: Event, home: str) -> list[Event]:
    """A prompt that turns out to have followed a rewind is answered again, with what was held back as already given."""
    if not isinstance(event, BeforeCall | AfterCall) or event.origin.subagent:
        return []
    prompt = rewinds.prompt_after_a_rewind(event.origin)
    if not prompt or not _note_rewind(home, event.origin, text(prompt, "promptId", "uuid")):
        return []
    from memjog.hosts.transcripts.lines import text_of

    return [Prompt(event.origin, text_of(table(prompt.get("message")).get("content")))]


def _note_rewind(home: str, origin: Origin, prompt: str) -> bool:
    """Forget what the context was given, once for the rewind that this prompt followed. Returns whether it did."""
    with open_notes(home, origin) as notes:
        state = notes.state(Rewinds)
        is_news, state.prompt = not prompt or state.prompt != prompt, prompt
    if is_news:
        begin_anew(home, origin)
    return is_news and notes.lasting


def reply(event: Event, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    """At a stop, added context sends the agent back just as `block` does, and the person sees no error banner."""
    if isinstance(event, Stop):
        delivery = Delivery(delivery.text, notice=delivery.notice)
    return claude_dialect.reply(event, payload, delivery)


def _is_from_another_host(payload: Mapping[str, Any]) -> bool:
    """Cursor and Copilot run the hooks in Claude Code's settings, beside their own."""
    return "cursor_version" in payload or ("timestamp" in payload and not os.environ.get("CLAUDECODE"))


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    parent, name = os.path.split(path)
    if name.startswith("CLAUDE"):
        return folders.is_global(path, "claude") or folders.is_on_the_way(path, folder) or parent.endswith(".claude")
    own = [os.path.join(parent, *parts) for parts in (["CLAUDE.md"], [".claude", "CLAUDE.md"])]
    if present := [file for file in own if os.path.isfile(file)]:
        return any(_imports(file, path) for file in present)
    return name == "AGENTS.md" and folders.is_in_the_repository(path, folder)


def _imports(file: str, path: str) -> bool:
    """Whether the file pulls the other in with `@path`."""
    parent = os.path.dirname(file)
    try:
        with open(file, encoding="utf-8-sig", errors="replace") as opened:
            imported = payloads.mentions(opened.read(200_000))
    except OSError:
        return False
    return any(os.path.normpath(os.path.join(parent, os.path.expanduser(name))) == path for name in imported)
