"""For a host that announces a compaction, but has no event after it at which to brief again."""

from __future__ import annotations

from memjog.delivery.receipts import open_context
from memjog.store.files import memjog_home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.events import Event


def follow(event: Event) -> None:
    """Count the run's compactions, and have the first event after one bring the briefing."""
    if event.kind in ("before", "turn"):
        return
    with open_context(memjog_home(), event.session, f"({event.host})") as context:
        notes = context.state("compactions")
        if event.kind == "compact":
            notes["count"] = notes.get("count", 0) + 1
        elif notes:
            event.begins, event.epoch = event.begins or "unless-briefed", str(notes["count"])
