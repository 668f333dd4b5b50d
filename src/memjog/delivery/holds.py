"""Holding a call until the model has read the memory that concerns it.

Only a denial gets text read before an action. The denial has been read once the model is called
again: a host may say so, or tell which calls were sent together; an identical retry proves it.
Failing all that, calls that follow a hold more quickly than a model can answer count as its batch.
"""

from __future__ import annotations

import time
from zlib import crc32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.candidates import Offer
    from memjog.delivery.events import Event
    from memjog.delivery.receipts import Context

_BATCH_SECONDS = 1.0


class Holds:
    def __init__(self, context: Context, event: Event) -> None:
        self._state, self._event = context.state("holds"), event
        call = event.call or "\n".join([event.command, *event.writes])
        self._call = crc32(call.encode("utf-8", "replace"))

    def is_retry(self) -> bool:
        """Whether this very call was held before. If so it passes, and the denial has been read."""
        calls = self._state.get("calls", [])
        if self._call not in calls or (self._event.batch and self._event.batch == self._state.get("batch")):
            return False
        calls.remove(self._call)
        self.were_read()
        return True

    def were_read(self) -> None:
        self._state.pop("unread", None)

    def is_unread(self, offer: Offer) -> bool:
        """Whether the memory went out with a hold on another call of this same batch."""
        if offer.card.version not in self._state.get("unread", ()):
            return False
        if self._event.batch and self._state["batch"]:
            return bool(self._event.batch == self._state["batch"])
        return self._event.turns or bool(abs(time.time() - self._state["at"]) < _BATCH_SECONDS)

    def hold(self, offers: list[Offer], *, retry_passes: bool) -> None:
        state = self._state
        if retry_passes:
            state["calls"] = [*state.get("calls", [])[-50:], self._call]
        is_soon = abs(time.time() - state.get("at", 0)) < _BATCH_SECONDS
        same_batch = self._event.turns or is_soon or any(map(self.is_unread, offers))
        earlier = state.get("unread", []) if same_batch else []
        state["unread"] = sorted({*earlier, *(offer.card.version for offer in offers)})
        state["batch"], state["at"] = self._event.batch, time.time()
