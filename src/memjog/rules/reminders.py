"""`do: remind`: stopping the first breach in a context, so that the model reads the memory and then decides.

A reminder has been read once the model is called again. A host may say so, or tell which calls were sent together, and
the same call sent again proves it. Failing all that, calls that come sooner than a model can answer count as one batch.
"""

from __future__ import annotations

import time

from memjog.runs.events import BeforeCall, ModelCalled, action_mark
from memjog.runs.frame import RUNG_NAMES
from memjog.runs.state import State, note_compaction, open_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from memjog.rules.judge import Breach
    from memjog.rules.rule import Rule
    from memjog.runs.events import Compact, Stop
    from memjog.runs.state import Context
    from memjog.store.storage import Runs

_BATCH_SECONDS = 1.0
_MOST_CALLS = 50


class Reminded(State):
    """For each memory, the edition and rung that were `shown`. `calls` are marks of the calls that were stopped.

    The `unread` memories went out with `batch`, `at` that time.
    """

    key = "reminders"
    shown: Mapping[str, tuple[str, int]] = {}
    calls: Sequence[str] = ()
    unread: Sequence[int] = ()
    batch: str = ""
    at: float = 0

    def were_read(self) -> None:
        if self.unread:
            self.unread = ()


class Reminders:
    def __init__(self, context: Context, event: BeforeCall | Stop) -> None:
        self._context, self._state = context, context.state(Reminded)
        self._call = event if isinstance(event, BeforeCall) else None

    def is_retry(self) -> bool:
        """Whether this very call was stopped before, by a reminder that has so been read."""
        state, call = self._state, self._call
        if not call or action_mark(call) not in state.calls or (call.batch and call.batch == state.batch):
            return False
        state.calls = [mark for mark in state.calls if mark != action_mark(call)]
        state.were_read()
        return True

    def is_due(self, rule: Rule) -> bool:
        """A surface is not due if another surface has given the context as much of its memory."""
        memory = rule.memory
        if memory.mark in self._state.unread and self._is_same_batch():
            return True
        edition, shown = self._state.shown.get(str(memory.mark), ("", -1))
        if edition == memory.edition and shown >= _rung(rule):
            return False
        return not rule.rung or self._context.rung_given(memory) < _rung(rule)

    def note_shown(self, breaches: Sequence[Breach]) -> None:
        state, call = self._state, self._call
        for rule in sorted((breach.rule for breach in breaches), key=_rung):
            state.shown = {**state.shown, str(rule.memory.mark): (rule.memory.edition, _rung(rule))}
            if rule.rung:
                self._context.note_given(rule.memory, _rung(rule))
        if call and breaches:
            earlier = state.unread if self._is_same_batch() else []
            state.unread = sorted({*earlier, *(breach.rule.memory.mark for breach in breaches)})
            state.calls = [*state.calls[-_MOST_CALLS:], action_mark(call)]
            state.batch, state.at = call.batch, time.time()

    def _is_same_batch(self) -> bool:
        """Whether the model cannot have been called since the last reminder."""
        state, call = self._state, self._call
        if not call:
            return False
        if call.batch and state.batch:
            return call.batch == state.batch
        return call.reports or abs(time.time() - state.at) < _BATCH_SECONDS


def take_note(runs: Runs, event: ModelCalled | Compact) -> None:
    """For the events that nothing can be said to, so that no memory need be looked at."""
    if isinstance(event, ModelCalled):
        with open_context(runs, event.origin.session, event.origin.subagent) as context:
            context.state(Reminded).were_read()
    elif not event.restarts:
        note_compaction(runs, event.origin.session)


def _rung(rule: Rule) -> int:
    return RUNG_NAMES.index(rule.rung or "preview")
