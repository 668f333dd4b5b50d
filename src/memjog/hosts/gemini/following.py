"""Gemini CLI announces neither compaction, rewinds nor subagents, so they are followed from event to event."""

from __future__ import annotations

import os
from zlib import crc32

from memjog.hosts import tasks
from memjog.hosts.notes import begin_anew, open_notes
from memjog.hosts.payloads import role, table, text, texts
from memjog.memory.actions import CallTool
from memjog.runs.events import AfterCall, BeforeCall, Prompt, Start, Stop
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from memjog.runs.events import Event

_DELEGATION = "invoke_agent"
_GENERIC = ("generalist", "codebase_investigator", "cli_help", "browser_agent")
_NOT_FOR_THE_MODEL = ("info", "warning", "error")


class Delegations(State):
    """The name and id of each subagent that is `running`, and a `count` of all so far."""

    key = "subagents"
    running: Sequence[Sequence[str]] = ()
    count: int = 0


class TranscriptPlace(State):
    """How far it has been read, the ids of the messages that the model never saw, and the latest one `dropped`."""

    key = "transcript"
    path: str = ""
    offset: int = 0
    unseen: Sequence[str] = ()
    dropped: str = ""


class Answered(State):
    """The length and checksum of what the turn has answered so far."""

    key = "answered"
    length: int = 0
    checksum: int = 0


def complete(event: Event, payload: Mapping[str, Any], home: str) -> Event:
    origin = event.origin
    with open_notes(home, origin) as notes:
        event = _as_subagents(event, notes.state(Delegations))
        tasks.keep(event, notes, _GENERIC)
        if isinstance(event, AfterCall) and event.opens:
            event = event.but(task=tasks.take(event, notes))
        compacted = not event.origin.subagent and _was_compacted(origin.transcript, notes.state(TranscriptPlace))
        if isinstance(event, Stop) and event.answer is not None:
            event = event.but(answer=_latest_answer(event.answer, notes.state(Answered)))
    if compacted:
        begin_anew(home, origin)
    return event


def _as_subagents(event: Event, state: Delegations) -> Event:
    """What happens between the start and the end of a delegation is taken to be the subagent's doing."""
    action = event.action if isinstance(event, BeforeCall | AfterCall) else None
    if isinstance(event, Start | Prompt | Stop):
        state.running = ()  # a cancelled delegation has no end
    elif isinstance(action, CallTool) and action.name == _DELEGATION:
        name = text(action.arguments, "agent_name")
        if isinstance(event, BeforeCall):
            state.count += 1
            state.running = [*state.running, [name, f"{name}-{state.count}"]]
        elif ended := [entry for entry in state.running if entry[0] == name]:
            state.running = [entry for entry in state.running if entry != ended[-1]]
    elif state.running:
        roles = {role(name, _GENERIC) for name, _ in state.running}
        agent = roles.pop() if len(roles) == 1 else ""  # side by side, they cannot be told apart
        event = event.but(origin=event.origin.but(subagent="+".join(id for _, id in state.running), agent=agent))
        return event.but(opens=True) if isinstance(event, AfterCall) else event
    return event


def _latest_answer(answers: str, state: Answered) -> str:
    """After the agent has been sent back, Gemini gives its earlier answers again in front of the new one."""

    def checksum(text: str) -> int:
        return crc32(text.encode("utf-8", "replace"))

    latest = answers[state.length :].strip() if checksum(answers[: state.length]) == state.checksum else ""
    state.length, state.checksum = len(answers), checksum(answers)
    return latest or answers


def _was_compacted(path: str, place: TranscriptPlace) -> bool:
    """Whether the transcript has dropped messages that the model saw since the last look. Only new lines are read."""
    dropped = place.dropped
    if os.path.isfile(path) and os.access(path, os.R_OK):
        if place.path != path or os.path.getsize(path) < place.offset:
            place.path, place.offset, place.unseen = path, 0, ()
        with open(path, "rb") as file:
            file.seek(place.offset)
            for line in file:
                if line.endswith(b"\n"):
                    place.offset += len(line)
                _read_line(line, place)
    return place.dropped != dropped


def _read_line(line: bytes, place: TranscriptPlace) -> None:
    if b'"removeIds"' in line or b'"$rewindTo"' in line:
        update = table(line.decode("utf-8", "replace"))
        removed = [*texts(table(update.get("$patch")), "removeIds"), *texts(update, "$rewindTo")]
        place.dropped = next((id for id in removed if id not in place.unseen), place.dropped)
    elif any(f'"{kind}"'.encode() in line[:200] for kind in _NOT_FOR_THE_MODEL):
        message = table(line.decode("utf-8", "replace"))
        if message.get("type") in _NOT_FOR_THE_MODEL:
            place.unseen = [*place.unseen, text(message, "id")]
