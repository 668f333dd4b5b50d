"""What a tool is, and how a model's call of one becomes a reply."""

from __future__ import annotations

import builtins
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from memjog.errors import InvalidError, MemjogError
from memjog.memory.text import shorten
from memjog.redaction import redact
from memjog.runs.frame import line
from memjog.store.outcome import Outcome

if TYPE_CHECKING:
    from memjog.memory.record import Memory
    from memjog.search.finder import Hit

_MAX_ERROR = 2_000
_EXPECTED = {"string": "text", "integer": "a whole number from 0 up", "boolean": "true or false", "array": "a list"}


class Operations(Protocol):
    """What the tools need of memory. `Memjog` has it in process, and a client's `memory` over HTTP."""

    @property
    def save(self) -> Callable[..., Outcome]: ...
    @property
    def edit(self) -> Callable[..., Outcome]: ...
    @property
    def read(self) -> Callable[..., Memory]: ...
    @property
    def search(self) -> Callable[..., builtins.list[Hit]]: ...
    @property
    def list(self) -> Callable[..., builtins.list[Memory]]: ...
    @property
    def move(self) -> Callable[..., Outcome]: ...
    @property
    def delete(self) -> Callable[..., Outcome]: ...


@dataclass(frozen=True)
class Tool:
    """`run` takes the memory and then the arguments by keyword."""

    name: str
    description: str
    run: Callable[..., str | Outcome]
    properties: Mapping[str, Mapping[str, Any]]
    required: tuple[str, ...] = ()
    read_only: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON Schema of the arguments."""
        required = {"required": list(self.required)} if self.required else {}
        return {"type": "object", "properties": dict(self.properties), **required}

    @property
    def listed(self) -> dict[str, Any]:
        """As MCP lists it. Codex runs a tool unprompted only with these hints. They hold: any change can be undone."""
        hints = {"readOnlyHint": True} if self.read_only else {"destructiveHint": False, "openWorldHint": False}
        return {"name": self.name, "description": self.description, "inputSchema": self.schema, "annotations": hints}


@dataclass(frozen=True)
class Reply:
    """`text` is for the model. `outcome` is set if the call asked for a change."""

    text: str
    is_error: bool = False
    outcome: Outcome | None = None

    @classmethod
    def of(cls, outcome: Outcome) -> Reply:
        exists = outcome.status in ("created", "updated", "unchanged", "moved")
        message = outcome.message + (f" Revision {outcome.revision}." if exists else "")
        return cls("\n".join(map(line, [message, *outcome.evidence()])), outcome=outcome)

    @classmethod
    def failed(cls, error: MemjogError | OSError) -> Reply:
        text = str(error)
        if isinstance(error, OSError):
            text = f"{error.filename or 'A file'}: {error.strerror or error}. Tell the person; a retry will not help."
        return cls(line(shorten(redact(text)[0], _MAX_ERROR)), is_error=True)


def call(tools: Sequence[Tool], memory: Operations, name: str, arguments: Mapping[str, Any] | None) -> Reply:
    """Run one of the tools. An expected failure comes back as a reply that says what to do next."""
    try:
        tool = named(tools, name)
        result = tool.run(memory, **_checked(tool, arguments or {}))
    except (MemjogError, OSError) as error:
        return Reply.failed(error)
    reply = Reply.of(result) if isinstance(result, Outcome) else Reply(result)
    if unknown := [key for key in arguments or () if key not in tool.properties]:
        ignored = line(shorten(redact(", ".join(unknown))[0], 200))
        return Reply(f"{reply.text}\nIgnored, since {name} has no such argument: {ignored}.", outcome=reply.outcome)
    return reply


def named(tools: Sequence[Tool], name: str) -> Tool:
    for tool in tools:
        if tool.name == name:
            return tool
    raise InvalidError(f"There is no tool `{shorten(name, 60)}`. The tools are {', '.join(t.name for t in tools)}.")


def _checked(tool: Tool, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Models fill the arguments that they do not need with null or empty text."""
    given = {key: arguments[key] for key in tool.properties if arguments.get(key) not in (None, "")}
    if missing := [key for key in tool.required if key not in given]:
        raise InvalidError(f"{tool.name} needs `{missing[0]}`. Call it again with that.")
    return {key: _typed(key, value, tool.properties[key]) for key, value in given.items()}


def _typed(key: str, value: object, schema: Mapping[str, Any]) -> object:
    """Models also send lists and numbers as JSON text, and a revision that is all digits as a number."""
    kind = schema["type"]
    if kind != "string" and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    match kind, value:
        case ("string", str()) | ("boolean", bool()) | ("array", list()):
            return value
        case "string", int() if not isinstance(value, bool):
            return str(value)
        case "integer", int(number) | float(number) if 0 <= number < 1 << 30 and number == int(number):
            return int(number)
        case "array", dict():
            return [value]
        case "array", str() if schema.get("items") == {"type": "string"}:
            return [value]
    raise InvalidError(f"`{key}` must be {_EXPECTED[kind]}. Call the tool again with it so.")
