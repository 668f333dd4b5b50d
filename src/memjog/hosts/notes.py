"""What a host's adapter remembers of a run from one event to the next. Few events need it, so it is opened late."""

from __future__ import annotations

from memjog.runs.state import note_compaction, open_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from memjog.runs.events import Origin
    from memjog.runs.state import Context


def open_notes(home: str, origin: Origin) -> AbstractContextManager[Context]:
    """They are apart from any agent's context, and so outlast compaction."""
    from memjog.store.runs import RunFiles

    return open_context(RunFiles(home), origin.session, f"({origin.host})")


def begin_anew(home: str, origin: Origin) -> None:
    """The main agent has lost some of what it was given, to a compaction or a rewind, so all is given again."""
    from memjog.store.runs import RunFiles

    note_compaction(RunFiles(home), origin.session)
