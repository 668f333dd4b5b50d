"""Giving a context its briefing: all at once, or its start now and the task's part with the first prompt."""

from __future__ import annotations

from memjog.delivery import instructions, notices, pruning, recent_work, updates
from memjog.delivery.briefing import Briefer, budget_for
from memjog.delivery.page import PER_BYTE
from memjog.index import ambient, texts
from memjog.memory.text import tokens
from memjog.runs.events import Start
from memjog.runs.frame import NAME, RUNG_NAMES
from memjog.runs.state import Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memjog.delivery.briefing import Layout
    from memjog.delivery.recipient import Recipient
    from memjog.delivery.task import Task
    from memjog.runs.events import Event, Origin
    from memjog.runs.state import Context

_SHARE_BESIDE_A_REPLY = 0.85
"""How much of the host's room a briefing may take when the same reply has more to say."""


def brief(recipient: Recipient, event: Event, context: Context, task: Callable[[], Task]) -> tuple[str, list[str]]:
    """The text, and the lines in it that the person should see too. The `task` is asked for only if it is needed."""
    catalog, workspace, origin = recipient.catalog, recipient.workspace, event.origin
    updates.since_last_look(catalog, context)
    alerts = notices.standing(catalog) + notices.arrivals(
        catalog, announce=not (origin.subagent or context.is_rehearsal)
    )
    passing = [] if origin.subagent else recent_work.by_another_host(workspace, origin)
    notes = alerts + instructions.at_start(workspace, recipient.loads, context.instruction_folders)
    host_room = origin.room if isinstance(event, Start) else int(origin.room * _SHARE_BESIDE_A_REPLY)
    briefer, budget = Briefer(recipient), budget_for(recipient, host_room)
    if isinstance(event, Start) and event.prompt_follows and context.lasting:
        layout = briefer.start(notes, passing, budget)
    else:
        layout = briefer.whole(notes + passing, budget, task())
    context.state(Progress).room_for_task = layout.room_for_task
    for card in briefer.shortlist.loaded:
        if texts.hint(catalog, card.id) in ("", card.preview):  # or the host's own index has said something else of it
            context.note_line(card)
    if layout.room_for_task:
        _note(context, layout, f"the start: {len(layout.entries)} given, and {layout.left_out} wait for a prompt")
    else:
        _note(context, layout, f"{len(layout.entries)} given, {layout.left_out} left out for room")
    if not (origin.subagent or context.is_rehearsal):
        pruning.prune(catalog)
    return layout.text, [] if origin.subagent else alerts + passing


def finish(recipient: Recipient, origin: Origin, context: Context, task: Task, host_room: int) -> str:
    """The task's part, in the room that the start has left."""
    progress = context.state(Progress)
    room = min(progress.room_for_task, host_room * PER_BYTE)
    progress.room_for_task, progress.task_waits = 0, False
    given = list(filter(context.has_line, ambient.with_names(recipient.catalog, context.lines.values())))
    layout = Briefer(recipient).rest(task, room, given, recent_work.by_another_host(recipient.workspace, origin))
    _note(context, layout, f"for the task: {len(layout.entries)} given, {layout.left_out} left out for room")
    return layout.text


def _note(context: Context, layout: Layout, summary: str) -> None:
    context.note("briefing", "briefed", None, summary, tokens=tokens(layout.text))
    updates.note_followed(context, (entry.card for entry in layout.entries))
    for entry in layout.entries:
        context.note("briefing", "delivered", entry.card, entry.evidence, RUNG_NAMES[entry.rung], tokens(entry.text))
        if entry.rung > NAME:
            context.note_line(entry.card)
