"""The one way from a caller to a workspace, for the hook and the library alike."""

from __future__ import annotations

import os

from memjog import hosts
from memjog.store.sessions import session_key
from memjog.store.workspace import Workspace, as_label

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.store.caller import Caller
    from memjog.store.settings import Settings
    from memjog.store.storage import Storage


def open_workspace(
    home: str,
    folder: str | None,
    caller: Caller,
    *,
    profile: str | None = None,
    agent: str | None = None,
    session: str = "",
    settings: Settings | None = None,
    storage: Storage | None = None,
) -> Workspace:
    """A profile or an agent that is left out is the environment's, and empty text means none."""
    return Workspace(
        home,
        folder,
        profile=_named_by("MEMJOG_PROFILE", caller) if profile is None else profile,
        agent=_named_by("MEMJOG_AGENT", caller) if agent is None else agent,
        session=session_key(caller, session, profile or "", agent or ""),
        caller=caller,
        settings=settings,
        storage=storage,
        global_instructions=hosts.global_instructions,
    )


def _named_by(variable: str, caller: Caller) -> str:
    """A name that no scope can have is an error for a person, but must not stop an agent."""
    name = os.environ.get(variable, "")
    return as_label(name) if caller.is_model else name
