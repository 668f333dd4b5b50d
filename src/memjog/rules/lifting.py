"""What the person's `allow` and `pause` do. `allowances` is the other end, where the hook finds their leave."""

from __future__ import annotations

import time
from collections.abc import Sequence

from memjog.errors import InvalidError, MemjogError
from memjog.rules.allowances import LIFETIME_SECONDS, Leave, grant_in_project
from memjog.rules.rule import RuleMemory
from memjog.rules.turns import Acted, spoken_in_each_run
from memjog.runs.state import About, Context, open_context
from memjog.store.workspace import Workspace

_REFUSALS = ("blocked", "asked", "sent back", "left broken")


def allow_last_action(workspace: Workspace) -> None:
    with open_context(workspace.storage.runs, _own_run(workspace, "allow"), "") as context:
        leave = _leave(context)
        if not leave.last:
            raise InvalidError("No action has been refused in this conversation, so there is nothing to allow.")
        for what in leave.last:
            leave.grant(what)


def last_to_speak(workspace: Workspace, name: str) -> list[RuleMemory]:
    """The memory of that name whose rules last spoke in the run, in whatever project, if there is one."""
    with open_context(workspace.storage.runs, workspace.session, "") as context:
        return [memory for memory in context.state(Acted).memories() if memory.name == name][-1:]


def allow(workspace: Workspace, memories: Sequence[RuleMemory]) -> str:
    """The memories share a name. Returns the run that the leave is for; empty if it is for the whole project."""
    session = workspace.session or _last_refused(workspace, memories)
    if not session:
        for memory in memories:
            grant_in_project(workspace.storage, memory, workspace.project.id if workspace.project else "")
        return ""
    with open_context(workspace.storage.runs, session, "") as context:
        for memory in _meant(memories, context):
            _leave(context).grant(memory.mark)
    return session


def pause(workspace: Workspace, memories: Sequence[RuleMemory]) -> None:
    with open_context(workspace.storage.runs, _own_run(workspace, "pause"), "") as context:
        leave = _leave(context)
        for memory in _meant(memories, context):
            if str(memory.mark) not in leave.paused:
                leave.pause(memory)
                context.state(Acted).note(memory)
                context.note("prompt", "paused", memory, "the person turned its rules off for the rest of this run")


def _meant(namesakes: Sequence[RuleMemory], context: Context) -> Sequence[RuleMemory]:
    """Those that have spoken in the run, or if there are none, all."""
    spoken = context.state(Acted).by_mark
    return [memory for memory in namesakes if str(memory.mark) in spoken] or namesakes


def _own_run(workspace: Workspace, verb: str) -> str:
    if not workspace.session:
        raise InvalidError(f"That is for one conversation. Type `/memjog {verb}` there, in the agent.")
    return workspace.session


def _leave(context: Context) -> Leave:
    if not context.lasting:
        raise MemjogError("The record of that conversation cannot be written to. `memjog doctor` may say why.")
    return context.state(Leave)


def _last_refused(workspace: Workspace, memories: Sequence[RuleMemory]) -> str:
    """The run that one of them refused last in this project, within the time that leave lasts."""
    runs, marks = workspace.storage.runs, {memory.mark for memory in memories}
    latest = time.time() - LIFETIME_SECONDS, ""
    spoken = spoken_in_each_run(runs)
    for label, changed, state in runs.recorded(About.key):
        if changed < latest[0]:
            break
        run = About.loaded(state)
        ours = [memory for memory in spoken.get(label, []) if memory.mark in marks]
        places = {(memory.name, memory.scope.name) for memory in ours if memory.scope.project or run.is_in(workspace)}
        for at, _, _, outcome, name, scope, *_ in runs.receipts(run.session):
            if outcome in _REFUSALS and (name, scope) in places:
                latest = max(latest, (at, run.session))
    return latest[1]
