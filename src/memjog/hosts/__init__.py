"""The coding agents that memjog plugs into: a folder for each name in `host_names`, holding what `protocol` says."""

from __future__ import annotations

import os
import sys

from memjog.errors import InvalidError
from memjog.host_names import HOSTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memjog.hosts.protocol import Host

__all__ = ["HOSTS", "global_instructions", "load", "readers"]

_MODULE_OF = {"facts": "", "recipe": ".recipe"} | dict.fromkeys(
    ("decode", "complete", "missed", "action", "reply", "loads"), ".hook"
)
_IF_LEFT_OUT = {"complete": lambda event, payload, home: event, "missed": lambda event, home: ()}


class _Folder:
    """A host's folder as one object. A file is imported when it is first needed, so the hook pays for its own alone."""

    def __init__(self, name: str) -> None:
        self._package = f"{__name__}.{name}"

    def __getattr__(self, member: str) -> Any:
        if member not in _MODULE_OF:
            raise AttributeError(member)
        module = self._import(_MODULE_OF[member])
        return getattr(module, member, _IF_LEFT_OUT[member]) if member in _IF_LEFT_OUT else getattr(module, member)

    @property
    def reader(self) -> Any:
        folder = os.path.dirname(self._import("").__file__)
        return self._import(".transcripts") if os.path.exists(os.path.join(folder, "transcripts.py")) else None

    def _import(self, module: str) -> Any:
        __import__(self._package + module)
        return sys.modules[self._package + module]


def load(name: str) -> Host:
    if name not in HOSTS:
        raise InvalidError(f"There is no host `{name[:40]}`. The hosts are {', '.join(HOSTS)}.")
    return _Folder(name)


def global_instructions() -> dict[str, str]:
    """The person's own instruction files of every host: where each is, by its usual path from their home folder."""
    found: dict[str, str] = {}
    for facts in (load(host).facts for host in HOSTS):
        usual = os.path.normpath(os.path.join(facts.settings.usual, facts.settings.inside))[len("~/") :]
        found |= {os.path.join(usual, name): os.path.join(facts.settings.path(), name) for name in facts.instructions}
    return found


def readers() -> dict[str, Any]:
    """The transcript readers of the hosts that have one, by the host's name."""
    by_name = {name: load(name).reader for name in HOSTS}
    return {name: reader for name, reader in by_name.items() if reader}
