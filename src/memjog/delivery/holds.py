"""Holding a call until the model has read the memory that concerns it.

Only a denial gets text read before an action. The denial has been read once the model is called
again: a host may say so, or tell which calls were sent together; an identical retry proves it.
Failing all that, calls that follow a hold more quickly than a model can answer count as its batch.
"""

from __future__ import annotations

import time
from zlib import crc32

from memjog.memory.actions import RunCommand
from memjog.runs.events import Compact, ModelCalled
from memjog.runs.state import State, note_compaction, open_context
from memjog.store.runs import RunFiles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.delivery.picks import Pick
    from memjog.runs.events import BeforeCall
    from memjog.runs.state import Context

_BATCH_SECONDS = 1.0


class HoldState(State):
    """`calls` are checksums of the held calls. The `unread` versions went out with `batch`, `at` that time."""

    key = "holds"
    calls: Sequence[int] = ()
    unread: Sequence[str] = ()
    batch: str = ""
    at: float = 0

    def were_read(self) -> None:
        if self.unread:
            self.unread = ()


class Holds:
    def __init__(self, context: Context, event: BeforeCall) -> None:
        self._state, self._event = context.state(HoldState), event
        call = event.action.line if isinstance(event.action, RunCommand) else repr(event.action)
        self._call = crc32(f"{event.origin.folder}\n{call}".encode("utf-8", "replace"))

    def is_retry(self) -> bool:
        """Whether this very call was held before. If so it passes, and the denial has been read."""
        state = self._state
        if self._call not in state.calls or (self._event.batch and self._event.batch == state.batch):
            return False
        state.calls = [call for call in state.calls if call != self._call]
        state.were_read()
        return True

    def is_unread(self, pick: Pick) -> bool:
        """Whether the memory went out with a hold on another call of this same batch."""
        if pick.card.version not in self._state.unread:
            return False
        if self._event.batch and self._state.batch:
            return self._event.batch == self._state.batch
        return self._is_soon()

    def hold(self, picks: list[Pick]) -> None:
        state = self._state
        state.calls = [*state.calls[-50:], self._call]
        earlier = state.unread if self._is_soon() or any(map(self.is_unread, picks)) else []
        state.unread = sorted({*earlier, *(pick.card.version for pick in picks)})
        state.batch, state.at = self._event.batch, time.time()

    def _is_soon(self) -> bool:
        """Whether the model cannot have been called since the last hold."""
        return self._event.reports or abs(time.time() - self._state.at) < _BATCH_SECONDS


def take_note(home: str, event: ModelCalled | Compact) -> None:
    """For the events that nothing can be said to, so that no memory need be looked at."""
    if isinstance(event, ModelCalled):
        with open_context(RunFiles(home), event.origin.session, event.origin.subagent) as context:
            context.state(HoldState).were_read()
    elif not event.restarts:
        note_compaction(RunFiles(home), event.origin.session)
