"""memjog's tools, for an author's own agent loop."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any, Unpack

from memjog.api import Memjog
from memjog.api.access import Target
from memjog.errors import InvalidError
from memjog.fronts.mcp import calls
from memjog.fronts.mcp.calls import Operations, Reply
from memjog.fronts.mcp.tools import TOOLS


class Tools:
    """The five tools that MCP serves, on a `Memjog` or on a client's `memory`, for one target.

    On a `Memjog` the model counts as an agent, so `approval` and trust apply. Over HTTP the token decides.
    """

    def __init__(self, memory: Operations, **target: Unpack[Target]) -> None:
        memory = memory.for_model() if isinstance(memory, Memjog) else memory
        names = ("save", "edit", "read", "search", "list", "delete")
        self._memory: Any = SimpleNamespace(**{name: partial(getattr(memory, name), **target) for name in names})

    @property
    def definitions(self) -> list[dict[str, Any]]:
        """Each has `name`, `description` and `input_schema`, a JSON Schema."""
        return [{"name": tool.name, "description": tool.description, "input_schema": tool.schema} for tool in TOOLS]

    def call(self, name: str, arguments: Mapping[str, Any] | str) -> Reply:
        """Run a model's call, whose arguments may still be JSON text. A failure is a reply with `is_error`."""
        try:
            parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
        except (ValueError, RecursionError):
            parsed = None
        if not isinstance(parsed, Mapping):
            return Reply.failed(InvalidError("The arguments must be a JSON object. Call the tool again with one."))
        return calls.call(TOOLS, self._memory, name, parsed)
