"""The ways out: the person lets a refused action through, or a memory's next breach, or pauses its rules.

Leave is kept in the run that it is for. Leave for a whole project is an empty record, which is used up by removing it.
"""

from __future__ import annotations

import time

from memjog.rules.rule import checksum
from memjog.runs.events import action_mark
from memjog.runs.state import State

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from memjog.rules.rule import Rule, RuleMemory
    from memjog.runs.events import AfterCall
    from memjog.runs.state import Context
    from memjog.store.storage import Storage
    from memjog.store.workspace import Workspace

LIFETIME_SECONDS = 86_400
"""So that leave which was never needed does not let a breach through weeks later."""
_MOST_ACTIONS = 20


class Leave(State):
    """Actions, rules and memories go by their marks.

    answers  how many times the person has spoken to the agent
    refused  for each action that was lately refused, what `answers` was then
    asked    for each action that was put to the person, the rules that it breaks
    last     what a bare `allow` is for: the action that was last refused, or the memories that last sent a turn back
    granted  when leave was given, for an action or for a memory's next breach
    paused   for each memory whose rules are off, its project and its likeness
    """

    key, of_run = "leave", True
    answers: int = 0
    refused: Mapping[str, int] = {}
    asked: Mapping[str, Sequence[int]] = {}
    last: Sequence[str | int] = ()
    granted: Mapping[str, float] = {}
    paused: Mapping[str, tuple[str, int]] = {}

    def note_refusal(self, action: str) -> None:
        earlier = [(other, answers) for other, answers in self.refused.items() if other != action]
        self.refused = dict([*earlier[-_MOST_ACTIONS:], (action, self.answers)])
        self.last = [action]

    def note_question(self, action: str, rules: Iterable[Rule]) -> None:
        self.asked = dict([*list(self.asked.items())[-_MOST_ACTIONS:], (action, [rule.mark for rule in rules])])

    def was_answered(self, action: str) -> bool:
        """Whether the action was refused in the turn before this one, and not yet in this."""
        return self.refused.get(action) == self.answers - 1

    def pause(self, memory: RuleMemory) -> None:
        self.paused = {**self.paused, str(memory.mark): (memory.scope.project, memory.likeness)}

    def is_paused(self, memory: RuleMemory, others: Iterable[Rule]) -> bool:
        """A paused memory that is no longer among the `others` may be this one: renamed, moved or accepted."""
        if str(memory.mark) in self.paused:
            return True
        alike = {
            mark
            for mark, (project, likeness) in self.paused.items()
            if likeness == memory.likeness
            and (project == memory.scope.project or "" in (project, memory.scope.project))
        }
        return bool(alike and alike.difference(str(rule.memory.mark) for rule in others))

    def grant(self, what: str | int) -> None:
        self.granted = {**self.granted, str(what): time.time()}

    def is_granted(self, what: str | int) -> bool:
        return time.time() - self.granted.get(str(what), 0) < LIFETIME_SECONDS

    def use(self, what: str | int) -> bool:
        was_granted = self.is_granted(what)
        self.granted = {other: at for other, at in self.granted.items() if other != str(what)}
        return was_granted


class Allowances:
    """The leave that holds for one event. In a rehearsal none is used up."""

    def __init__(self, workspaces: Sequence[Workspace], context: Context) -> None:
        self._storage, self._context, self._leave = workspaces[0].storage, context, context.state(Leave)
        self._projects = [*(each.project.id for each in workspaces if each.project), ""]

    def use_all_or_none(self, memories: Sequence[RuleMemory]) -> list[RuleMemory]:
        """Use up the leave of all the memories, if all have some. Returns those that have none."""
        lacking = [memory for memory in memories if not (self._leave.is_granted(memory.mark) or self._record(memory))]
        if lacking or self._context.is_rehearsal:
            return lacking
        return [memory for memory in memories if not (self._leave.use(memory.mark) or self._use_record(memory))]

    def _record(self, memory: RuleMemory) -> str:
        keys = (_key(memory, project) for project in self._projects)
        return next((key for key in keys if time.time() - self._storage.written_at(key) / 1e9 < LIFETIME_SECONDS), "")

    def _use_record(self, memory: RuleMemory) -> bool:
        """False if another call has just used it, or if it cannot be used up."""
        key = self._record(memory)
        try:
            return bool(key) and self._storage.remove(key)
        except OSError:
            return False


def grant_in_project(storage: Storage, memory: RuleMemory, project: str) -> None:
    """`project` is an id. With none, the leave holds anywhere."""
    storage.write(_key(memory, project), b"")


def note_approval(rules: Sequence[Rule], event: AfterCall, context: Context) -> None:
    """A call that was put to the person has run, so they let it through."""
    leave, action = context.state(Leave), action_mark(event)
    if action not in leave.asked:
        return
    broken = {rule.memory.mark: rule for rule in rules if rule.mark in leave.asked[action]}
    leave.asked = {other: marks for other, marks in leave.asked.items() if other != action}
    for rule in broken.values():
        outcome = "approved" if rule.do == "ask" else "allowed"
        context.note(rule.on, outcome, rule.memory, "the person was asked, and let it through")


def _key(memory: RuleMemory, project: str) -> str:
    """A committed scope has another folder in each worktree, so it goes by its address."""
    return f"allowances/{checksum(f'{memory.scope.address} {project} {memory.name}'):08x}"
