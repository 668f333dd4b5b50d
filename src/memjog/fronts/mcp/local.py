"""The agent that started `memjog mcp`: who it is, where it works, and whether it needs its briefing from here."""

from __future__ import annotations

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from memjog.api import Memjog
from memjog.delivery import tool_names
from memjog.errors import MemjogError
from memjog.fronts.mcp.calls import Tool
from memjog.fronts.mcp.dialects import stand_ins
from memjog.hosts import HOSTS, callers
from memjog.store.caller import Caller
from memjog.store.files import memjog_home
from memjog.store.project import find_root
from memjog.store.workspace import as_label, is_read_only_process

_BRIEFING_SECONDS = 3
"""A large memory that is not indexed yet takes longer than a host waits for the handshake."""
_NOT_READY = "memjog keeps memory from earlier sessions. It had no briefing ready in time, so look things up in it."


class Opened(NamedTuple):
    """The memory as the model has it for one call. With `person`, the host may be asked to approve a change."""

    memory: Memjog
    person: Memjog | None = None


class LocalAgent:
    """What is given here holds for every call. `briefing` is by default for clients that are none of memjog's hosts."""

    def __init__(
        self,
        *,
        project: str | None = None,
        profile: str | None = None,
        agent: str | None = None,
        session: str | None = None,
        briefing: bool | None = None,
    ) -> None:
        self._project, self._profile, self._agent, self._session = project, profile, agent, session
        self._briefing, self._home, self._started_in = briefing, memjog_home(), ""
        with suppress(OSError):  # the working folder may have been deleted
            self._started_in = os.getcwd()

    def open(self, client: str, meta: Mapping[str, Any], tool: str, arguments: Mapping[str, Any]) -> Opened:
        host, session, agent, folders = callers.identify(
            self._home, client=client, meta=meta, tool=tool, arguments=arguments
        )
        project = self._project or self._place_of_work(folders)
        person = Memjog(self._home, project=project, profile=self._profile, agent="")
        return Opened(self._memory(host, project, session, agent), person)

    def greet(self, tools: Sequence[Tool], client: str) -> str | None:
        """Note which tools the client has. Return the briefing, if it has no hook to bring that."""
        host, session, agent, _ = callers.identify(self._home, client=client, meta={}, tool="", arguments={})
        if tools:
            tool_names.note(self._home, host, stand_ins(tools))
        if not (host not in HOSTS if self._briefing is None else self._briefing):
            return None
        memory, texts = self._memory(host, self._project or self._started_in, session, agent), [_NOT_READY]

        def brief() -> None:
            with suppress(MemjogError, OSError):  # the first call of a tool meets the same fault, and words it
                texts.append(memory.context().text)

        briefing = threading.Thread(target=brief, daemon=True)
        briefing.start()
        briefing.join(_BRIEFING_SECONDS)
        return texts[-1]

    def _place_of_work(self, folders: Sequence[str]) -> str:
        """The project that the agent is in, or else the one that it or this server was started in."""
        present = [folder for folder in (*folders, self._started_in) if os.path.isdir(folder)]
        return next((folder for folder in present if find_root(folder, self._home)), present[0] if present else "")

    def _memory(self, host: str, project: str, session: str, agent: str) -> Memjog:
        return Memjog(
            self._home,
            caller=Caller("agent", host, read_only=is_read_only_process()),
            project=project,
            profile=self._profile,
            agent=as_label(agent or self._agent or os.environ.get("MEMJOG_AGENT", "")),
            session=self._session or session,
        )
