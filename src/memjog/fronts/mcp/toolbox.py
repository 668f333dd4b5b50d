"""memjog's tools, for an author's own agent loop."""

from __future__ import annotations

import inspect
import json
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Protocol, Unpack

from memjog.api.access import Target
from memjog.errors import InvalidError, MemjogError
from memjog.fronts.mcp import calls
from memjog.fronts.mcp.calls import Operations, Reply, Tool
from memjog.fronts.mcp.tools import TOOLS

if TYPE_CHECKING:
    from memjog.fronts.mcp.anthropic_tool import AnthropicMemoryTool

Api = Literal["anthropic", "openai", "openai-responses"]


class _RunsTools(Protocol):
    async def call_tool(
        self, name: str, arguments: Mapping[str, Any], **target: Unpack[Target]
    ) -> tuple[str, bool]: ...


class _Definitions:
    @property
    def definitions(self) -> list[dict[str, Any]]:
        """Each has `name`, `description` and `input_schema`, a JSON Schema, as Anthropic's API takes them."""
        return self.definitions_for("anthropic")

    def definitions_for(self, api: Api) -> list[dict[str, Any]]:
        """In the shape of a model's API. `openai` is Chat Completions, which many other services accept too."""
        return [_definition(tool, api) for tool in TOOLS]


class Tools(_Definitions):
    """The five tools that MCP serves, on a `Memjog` or on a client's `memory`, for one target.

    A model's limits of size hold on both. On a `Memjog` the model also counts as an agent, so `approval` and trust
    apply; over HTTP the token decides what it may change.
    """

    def __init__(self, memory: Operations, **target: Unpack[Target]) -> None:
        if inspect.iscoroutinefunction(getattr(memory, "read", None)):
            raise InvalidError("The `memory` of an AsyncClient goes with AsyncTools.")
        self._memory: Any = _Targeted(memory.for_model() if hasattr(memory, "for_model") else memory, target)

    def call(self, name: str, arguments: Mapping[str, Any] | str) -> Reply:
        """Run a model's call, whose arguments may still be JSON text. A failure is a reply with `is_error`."""
        try:
            return calls.call(TOOLS, self._memory, name, _parsed(arguments))
        except InvalidError as error:
            return Reply.failed(error)

    def anthropic_memory_tool(self) -> AnthropicMemoryTool:
        """The same memory as Claude's own `memory` tool, for the `anthropic` SDK's tool runner."""
        try:
            from memjog.fronts.mcp.anthropic_tool import AnthropicMemoryTool
        except ImportError as error:
            raise MemjogError("This needs a recent `anthropic`: pip install --upgrade anthropic") from error
        return AnthropicMemoryTool(self._memory)


class AsyncTools(_Definitions):
    """`Tools` for the `memory` of an `AsyncClient`. The server runs each call, so a reply has no `outcome`."""

    def __init__(self, memory: _RunsTools, **target: Unpack[Target]) -> None:
        self._call = partial(memory.call_tool, **target)

    async def call(self, name: str, arguments: Mapping[str, Any] | str) -> Reply:
        try:
            return Reply(*await self._call(calls.named(TOOLS, name).name, _parsed(arguments)))
        except MemjogError as error:
            return Reply.failed(error)


class _Targeted:
    """The memory's operations, each with the target filled in."""

    def __init__(self, memory: object, target: Target) -> None:
        self._memory, self._target = memory, target

    def __getattr__(self, operation: str) -> Any:
        found = getattr(self._memory, operation)
        return partial(found, **self._target) if callable(found) else _Targeted(found, self._target)


def _definition(tool: Tool, api: Api) -> dict[str, Any]:
    about = {"name": tool.name, "description": tool.description}
    match api:
        case "anthropic":
            return about | {"input_schema": tool.schema}
        case "openai":
            return {"type": "function", "function": about | {"parameters": tool.schema}}
        case "openai-responses":  # there a tool is strict by default, and a strict one has no optional argument
            return {"type": "function", **about, "parameters": tool.schema, "strict": False}
    raise InvalidError(f"The APIs are anthropic, openai and openai-responses, not `{api}`.")


def _parsed(arguments: Mapping[str, Any] | str) -> Mapping[str, Any]:
    try:
        parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, Mapping):
        raise InvalidError("The arguments must be a JSON object. Call the tool again with one.")
    return parsed
