"""Factory Droid, which has Claude Code's payloads. It lets a call run when told to ask, so it is never told to."""

from __future__ import annotations

import os

from memjog.hosts import claude_dialect, payloads, tails
from memjog.hosts.droid import SESSION_VARIABLE
from memjog.hosts.notes import open_notes
from memjog.hosts.payloads import table, text
from memjog.memory.actions import RunCommand
from memjog.runs.events import AfterCall, BeforeCall, Delivery, Prompt, Start, Stop
from memjog.runs.state import State
from memjog.store.files import memjog_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from memjog.hosts.payloads import ToolKind
    from memjog.memory.actions import Action
    from memjog.runs.events import Event

_TOOLS: dict[str, ToolKind] = {
    "Execute": "shell",
    "Read": "read",
    "Create": "write",
    "Edit": "edit",
    "MultiEdit": "edit",
    "ApplyPatch": "patch",
}
_EXITED = "[Process exited with code "
_FAILED = "Error: Command failed"
_MOST_FAILURES = 20


class ReportedFailures(State):
    """The ids of the latest failed commands that have been passed on."""

    key = "failures"
    ids: Sequence[str] = ()


class Undelivered(State):
    """Text that waits for a call's result, since Droid drops any that is given before a call which then runs."""

    key = "undelivered"
    text: str = ""


def action(tool: str, arguments: Mapping[str, Any]) -> Action:
    if tool == "Grep" and arguments.get("output_mode") == "content":
        return payloads.action_of("search", tool, arguments)
    return payloads.action_of(_TOOLS.get(tool), payloads.mcp_name(tool, "", "___"), arguments)


def decode(payload: Mapping[str, Any]) -> Event | None:
    origin = claude_dialect.origin("droid", payload, ()).but(project=os.environ.get("FACTORY_PROJECT_DIR", ""))
    event = claude_dialect.decode(origin, payload, action)
    match event:
        case Start():  # `droid exec` has no event for a prompt
            return event.but(prompt_follows=False)
        case AfterCall() if isinstance(event.action, RunCommand):
            return event.but(output=printed(event.output))
    return event


def printed(result: str) -> str:
    """What a command printed, without the lines in which Droid says how it ended."""
    output, found, _ = result.rpartition(_EXITED)
    if output.startswith(_FAILED):
        output = output.partition("\n")[2]
    return output.rstrip() if found else result


def complete(event: Event, payload: Mapping[str, Any], home: str) -> Event:
    if isinstance(event, Start):
        _mark_shell(text(payload, "CLAUDE_ENV_FILE"), event.origin.session)
    elif isinstance(event, Stop) and text(payload, "message_id"):
        return event.but(answer=_answer(event.origin.transcript, payload["message_id"]))
    return event


def missed(event: Event, home: str) -> list[AfterCall]:
    """Droid fires no event for a command that fails, so those are found in its transcript."""
    origin = event.origin
    if not isinstance(event, BeforeCall | Stop):
        return []
    results = [block for block in _blocks(origin.transcript, _FAILED) if text(block, "content").startswith(_FAILED)]
    outputs = {text(block, "tool_use_id"): text(block, "content") for block in results[:_MOST_FAILURES]}
    if not outputs:
        return []
    with open_notes(home, origin) as notes:
        reported = notes.state(ReportedFailures)
        new, reported.ids = [id for id in reversed(outputs) if id not in reported.ids], list(outputs)
    return [
        AfterCall(
            origin, action(text(call, "name"), table(call.get("input"))), failed=True, output=printed(outputs[id])
        )
        for id in new
        for call in _blocks(origin.transcript, id)
        if call.get("id") == id
    ]


def reply(event: Event, payload: Mapping[str, Any], delivery: Delivery) -> Mapping[str, Any] | None:
    can_carry = isinstance(event, Start | Prompt | AfterCall)
    if not (delivery.hold or delivery.for_person) and (can_carry or delivery.text):
        with open_notes(memjog_home(), event.origin) as notes:
            waiting = notes.state(Undelivered)
            is_room = len(waiting.text) < event.origin.room
            delivery = Delivery(waiting.text if is_room else "") + delivery
            if can_carry:
                waiting.text = ""
            else:
                waiting.text, delivery = delivery.text, Delivery(notice=delivery.notice)
    return claude_dialect.reply(event, payload, delivery)


def _blocks(transcript: str, holding: str) -> Iterator[Mapping[str, Any]]:
    """The parts of the latest messages that hold a text, newest first."""
    for record in tails.latest(transcript, holding):
        yield from reversed(_content(record))


def _content(record: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    blocks = table(record.get("message")).get("content")
    return [table(block) for block in blocks] if isinstance(blocks, list) else []


def _mark_shell(startup_file: str, session: str) -> None:
    import shlex
    from contextlib import suppress

    with suppress(OSError), open(startup_file, "a", encoding="utf-8") as file:
        file.write(f"\nexport {SESSION_VARIABLE}={shlex.quote(session)}\n")


def _answer(transcript: str, id: str) -> str | None:
    for record in tails.latest(transcript, id):
        if record.get("id") == id:
            return "\n".join(filter(None, (text(block, "text") for block in _content(record))))
    return None


def loads(path: str, folder: str) -> bool:
    from memjog.hosts import folders

    in_reach = folders.is_global(path, "droid") or folders.is_in_the_repository(path, folder)
    return in_reach and os.path.basename(path) in ("AGENTS.md", "CLAUDE.md")
