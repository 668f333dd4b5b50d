"""`/memjog suggest`, the one command that leaves work to the model."""

from __future__ import annotations

import time
from collections import Counter

from memjog import hosts
from memjog.api.access import Access
from memjog.errors import DeniedError
from memjog.hosts import past_conversations
from memjog.hosts.commands import RESULT
from memjog.memory.text import counted
from memjog.runs import frame
from memjog.runs.events import Delivery, Origin
from memjog.store.caller import Caller
from memjog.store.workspace import Workspace
from memjog.suggestions import paging
from memjog.suggestions.paging import HISTORY, SuggestRun
from memjog.suggestions.stages import STAGES

_AGAIN = "again"
_OPENING = f"{RESULT} The person asks you to take these steps now, and not just to pass them on."
_NOT_TYPED = "The stage `history` runs only when the person types the command, and an agent started this run."
_SECONDS_TO_COUNT = 3
_ROOM_FOR_THE_FRAME = 400


def answer(home: str, caller: Caller, origin: Origin, words: str) -> Delivery:
    """The first page. The `caller` is whoever typed the command, but the page is made for the run's agent."""
    asked = [paging.checked_stage(word) for word in words.lower().split() if word != _AGAIN]
    stages = [stage for stage in STAGES if stage in asked or not asked]
    agent = Caller("agent", origin.host, read_only=caller.read_only, patience=caller.patience)
    access = Access(home, agent, {"project": origin.folder or origin.project or None, "session": origin.session})
    workspace = access.workspace({})
    workspace.check_may_write()
    on_history = _against_history(caller, workspace) if HISTORY in stages else ""
    if on_history and stages == [HISTORY]:
        raise DeniedError(on_history)
    if on_history:
        stages.remove(HISTORY)
    elif HISTORY in stages:
        on_history = _whose_conversations(workspace)
    *first, last = [STAGES[stage].AIM for stage in stages]
    aims = f"{', '.join(first)} and {last}" if first else last
    notice = f"memjog: the agent will {aims}. {on_history}".strip()
    if _AGAIN in words.lower().split():
        paging.forget_had(workspace, stages)
    opening = f"{_OPENING} Tell them this first: {notice}"
    room = origin.room - frame.size(opening) - _ROOM_FOR_THE_FRAME
    page = access.run(lambda catalog: paging.next_page(catalog, SuggestRun(stages), room), {})
    return Delivery(frame.framed([opening, page]), notice=notice)


def _against_history(caller: Caller, workspace: Workspace) -> str:
    if caller.role != "person":
        return _NOT_TYPED
    return "" if workspace.settings.recall else paging.RECALL_IS_OFF


def _whose_conversations(workspace: Workspace) -> str:
    """What was typed to one vendor's agent is about to go to another's, so the person is told which."""
    counts, deadline, more = Counter[str](), time.monotonic() + _SECONDS_TO_COUNT, ""
    for conversation, _ in past_conversations.newest_first(workspace):
        counts[conversation.host] += 1
        if time.monotonic() > deadline:
            more = ", and in older ones with any agent"
            break
    if not counts:
        return "There are no past conversations here yet."
    each = [f"{counted(count, 'conversation')} with {hosts.load(host).facts.title}" for host, count in counts.items()]
    return f"It reads what you typed in this project, in {' and '.join(each)}{more}."
