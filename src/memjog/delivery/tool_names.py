"""The tools that memjog's sentences name, for a host whose MCP server offers another system's tools in their place.

The hook cannot see how the server was started, so the server leaves a note of it each time that a host connects.
"""

from __future__ import annotations

import os
from contextlib import suppress

from memjog.errors import MemjogError
from memjog.store import files
from memjog.store.caches import cache_folder
from memjog.store.project import file_label
from memjog.store.versions import RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from memjog.store.workspace import Workspace

_NOTE = RecordFormat({"stand_ins": dict})


def note(home: str, host: str, stand_ins: Mapping[str, str]) -> None:
    """`stand_ins` gives, for each of memjog's tools that the host is not offered, what to name instead."""
    with suppress(OSError):
        if stand_ins:
            _NOTE.write(_path(cache_folder(home), host), {"stand_ins": dict(stand_ins)}, durable=False)
        else:
            files.remove(_path(cache_folder(home), host))


def stand_ins(workspace: Workspace, host: str) -> Mapping[str, str]:
    if workspace.caller.role != "application":
        with suppress(OSError, MemjogError):
            noted = _NOTE.read(_path(cache_folder(workspace.home, workspace.settings), host))
            return dict(noted.get("stand_ins", {}))
    return {}


def _path(cache: str, host: str) -> str:
    return os.path.join(cache, "tools", f"{file_label(host)}.json")
