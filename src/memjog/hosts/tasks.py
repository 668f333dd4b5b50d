"""What a subagent was told to do. Hosts show that in the parent's call, and not where the subagent starts."""

from __future__ import annotations

import time

from memjog.hosts.notes import open_notes
from memjog.hosts.payloads import role, text
from memjog.memory.actions import CallTool
from memjog.runs.events import BeforeCall, Start
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from memjog.runs.events import Event
    from memjog.runs.state import Context

_DELEGATIONS = ("Agent", "Task", "agent", "task", "invoke_agent", "spawn_agent", "collaborationspawn_agent")
_MOST_CHARACTERS = 4_000
_LIFETIME_SECONDS = 120
"""A call that is refused starts no subagent, and its task must not go to a later one."""


class Tasks(State):
    """The role, text and time of each task that is `waiting` for its subagent, and the subagents that `started`."""

    key = "tasks"
    waiting: Sequence[tuple[str, str, float]] = ()
    started: Sequence[str] = ()


def is_delegation(event: Event) -> bool:
    return isinstance(event, BeforeCall) and isinstance(event.action, CallTool) and event.action.name in _DELEGATIONS


def follow(event: Event, home: str, generic: Collection[str]) -> Event:
    """For a host that sends a `Start` for a subagent: keep a delegation's task, and give it to that start."""
    if not is_delegation(event) and not (isinstance(event, Start) and event.origin.subagent):
        return event
    with open_notes(home, event.origin) as notes:
        keep(event, notes, generic)
        return event.but(task=take(event, notes)) if isinstance(event, Start) else event


def keep(event: Event, notes: Context, generic: Collection[str]) -> None:
    """Take note of the task, if the event is a delegation. `generic` are the host's own types of subagent."""
    if isinstance(event, BeforeCall) and isinstance(event.action, CallTool) and is_delegation(event):
        from memjog.redaction import redact

        arguments, tasks = event.action.arguments, notes.state(Tasks)
        agent = role(text(arguments, "subagent_type", "agent_type", "agent_name"), generic)
        task = redact(text(arguments, "prompt", "message")[: 2 * _MOST_CHARACTERS])[0][:_MOST_CHARACTERS]
        tasks.waiting = [*_fresh(tasks), (agent, task, time.time())]


def take(event: Event, notes: Context) -> str:
    """The task of the event's subagent, the first time that it is asked for. Those of one role start in order."""
    tasks, origin = notes.state(Tasks), event.origin
    if origin.subagent in tasks.started:
        return ""
    waiting = _fresh(tasks)
    own = next((entry for entry in waiting if entry[0] == origin.agent), None)
    tasks.waiting = [entry for entry in waiting if entry is not own]
    tasks.started = [*tasks.started, origin.subagent]
    return own[1] if own else ""


def _fresh(tasks: Tasks) -> list[tuple[str, str, float]]:
    return [entry for entry in tasks.waiting if entry[2] > time.time() - _LIFETIME_SECONDS]
