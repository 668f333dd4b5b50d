"""Factory Droid, which has Claude Code's payloads. It lets a call run when told to ask, so it is never told to."""

from __future__ import annotations

import os

from memjog.delivery.events import AfterCall, BeforeCall, Start, Stop
from memjog.hosts import claude_dialect, payloads, tails
from memjog.hosts.droid import SESSION_VARIABLE
from memjog.hosts.payloads import table, text
from memjog.memory.actions import RunCommand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from memjog.delivery.events import Event
    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action

_TOOLS: dict[str, ToolKind] = {
    "Execute": "shell",
    "Read": "read",
    "Create": "write",
    "Edit": "edit",
    "MultiEdit": "edit",
    "ApplyPatch": "patch",
}
_EXITED = "[Process exited with code "

reply = claude_dialect.reply


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    return payloads.action_of(_TOOLS.get(tool), payloads.mcp_name(tool, "", "___"), arguments)


def decode(payload: Mapping[str, Any]) -> Event | None:
    origin = claude_dialect.origin("droid", payload, ()).but(project=os.environ.get("FACTORY_PROJECT_DIR", ""))
    match event := claude_dialect.decode(origin, payload, action):
        case BeforeCall():
            return event.but(can_tell=False)
        case AfterCall() if isinstance(event.action, RunCommand):  # one that fails has no such event
            return event.but(output=printed(event.output), finished=not event.action.background)
    return event


def printed(result: str) -> str:
    """What a command printed, without the lines in which Droid says how it ended."""
    output, found, _ = result.rpartition(_EXITED)
    if output.startswith("Error: Command failed"):
        output = output.partition("\n")[2]
    return output.rstrip() if found else result


def complete(event: Event, payload: Mapping[str, Any], home: str) -> Event:
    if isinstance(event, Start):
        _mark_shell(text(payload, "CLAUDE_ENV_FILE"), event.origin.session)
    elif isinstance(event, Stop) and (id := text(payload, "message_id")):
        return event.but(answer=_answer(event.origin.transcript, id))
    return event


def _mark_shell(startup_file: str, session: str) -> None:
    import shlex
    from contextlib import suppress

    with suppress(OSError), open(startup_file, "a", encoding="utf-8") as file:
        file.write(f"\nexport {SESSION_VARIABLE}={shlex.quote(session)}\n")


def _answer(transcript: str, id: str) -> str | None:
    for record in tails.latest(transcript, id):
        if record.get("id") == id and isinstance(blocks := table(record.get("message")).get("content"), list):
            return "\n".join(filter(None, (text(table(block), "text") for block in blocks)))
    return None


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    in_reach = folders.is_global(path, "droid") or folders.is_in_the_repository(path, folder)
    return in_reach and os.path.basename(path) in ("AGENTS.md", "CLAUDE.md")
