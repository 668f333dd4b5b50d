"""One plain-Markdown memory for all your coding agents.

The names in `__all__` are the public library. They are imported on first use, since the hook
passes through this module on every tool call.
"""

__version__ = "0.3.0"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.api import Memjog
    from memjog.approvals.proposals import Proposal
    from memjog.errors import (
        AmbiguousError,
        ConflictError,
        DeniedError,
        InvalidError,
        MemjogError,
        NotFoundError,
    )
    from memjog.fronts.http.client import AsyncClient, Client
    from memjog.fronts.mcp.toolbox import AsyncTools, Tools
    from memjog.memory.record import Memory, Surface
    from memjog.search.finder import Hit
    from memjog.store.outcome import Outcome
    from memjog.sync.report import Synced

__all__ = [
    "AmbiguousError",
    "AsyncClient",
    "AsyncTools",
    "Client",
    "ConflictError",
    "DeniedError",
    "Hit",
    "InvalidError",
    "Memjog",
    "MemjogError",
    "Memory",
    "NotFoundError",
    "Outcome",
    "Proposal",
    "Surface",
    "Synced",
    "Tools",
]

_MODULES = {
    "AsyncClient": "fronts.http.client",
    "AsyncTools": "fronts.mcp.toolbox",
    "Client": "fronts.http.client",
    "Hit": "search.finder",
    "Memjog": "api",
    "Memory": "memory.record",
    "Outcome": "store.outcome",
    "Proposal": "approvals.proposals",
    "Surface": "memory.record",
    "Synced": "sync.report",
    "Tools": "fronts.mcp.toolbox",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'memjog' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"memjog.{_MODULES.get(name, 'errors')}"), name)
