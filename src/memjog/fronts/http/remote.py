"""The library's operations over HTTP. Each is written once, as a coroutine, and the blocking form runs that."""

from __future__ import annotations

import builtins
import functools
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Concatenate, ParamSpec, TypeVar, Unpack
from urllib.parse import quote

from memjog.api import Fields, Selection
from memjog.api.access import Target
from memjog.api.scopes import ScopeSummary
from memjog.approvals.proposals import Proposal
from memjog.delivery.reports import Briefing
from memjog.fronts.http.connection import Connection
from memjog.memory.record import Memory
from memjog.memory.text import ends
from memjog.runs.events import Delivery
from memjog.search.filters import split_filters
from memjog.search.finder import Hit
from memjog.store.history import Step
from memjog.store.outcome import Outcome

P = ParamSpec("P")
T = TypeVar("T")

_PROMPT_IN_AN_ADDRESS = 4_000
"""Characters. Escaped, each may take twelve bytes, and the server reads 64 KiB of a request's head."""


class AsyncRemoteMemjog:
    """Each method takes, returns and raises what `Memjog`'s does, within what the token allows."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.inbox = AsyncRemoteInbox(connection)

    async def list(
        self,
        *,
        scope: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        **selection: Unpack[Selection],
    ) -> builtins.list[Memory]:
        filters, target = split_filters(selection)
        found = await self._connection.pages("/memories", target, limit, offset, scope=scope, **filters)
        return [Memory.from_json(item) for item in found]

    async def read(self, name: str, *, scope: str | None = None, **target: Unpack[Target]) -> Memory:
        return Memory.from_json(await self._connection.call("GET", f"/memories/{_segment(name)}", target, scope=scope))

    async def search(
        self,
        query: str,
        *,
        limit: int = 10,
        scope: str | None = None,
        grep: bool = False,
        explain: bool = False,
        **selection: Unpack[Selection],
    ) -> builtins.list[Hit]:
        filters, target = split_filters(selection)
        body = {"query": query, "limit": limit, "scope": scope, "grep": grep, "explain": explain, **filters}
        return [Hit.from_json(item) for item in await self._connection.call("POST", "/search", target, body)]

    async def save(
        self,
        content: str,
        *,
        category: str | None = None,
        name: str | None = None,
        scope: str | None = None,
        **fields: Unpack[Fields],
    ) -> Outcome:
        body, target = _split(fields, content=content or "", category=category, name=name, scope=scope)
        return Outcome.from_json(await self._connection.call("POST", "/memories", target, body))

    async def edit(
        self, name: str, content: str | None = None, *, scope: str | None = None, **fields: Unpack[Fields]
    ) -> Outcome:
        body, target = _split(fields, content=content, scope=scope)
        return Outcome.from_json(await self._connection.call("PATCH", f"/memories/{_segment(name)}", target, body))

    async def move(
        self,
        name: str,
        to: str | None = None,
        *,
        to_scope: str | None = None,
        scope: str | None = None,
        revision: str | None = None,
        **target: Unpack[Target],
    ) -> Outcome:
        body = {"name": name, "to": to, "to_scope": to_scope, "scope": scope, "revision": revision}
        return Outcome.from_json(await self._connection.call("POST", "/move", target, body))

    async def delete(
        self, name: str, *, scope: str | None = None, revision: str | None = None, **target: Unpack[Target]
    ) -> Outcome:
        return Outcome.from_json(
            await self._connection.call("DELETE", f"/memories/{_segment(name)}", target, scope=scope, revision=revision)
        )

    async def clear(
        self, category: str | None = None, *, scope: str | None = None, dry_run: bool = False, **target: Unpack[Target]
    ) -> builtins.list[Outcome]:
        body = {"category": category, "scope": scope, "dry_run": dry_run}
        return [Outcome.from_json(item) for item in await self._connection.call("POST", "/clear", target, body)]

    async def history(
        self, name: str | None = None, *, scope: str | None = None, limit: int = 20, **target: Unpack[Target]
    ) -> builtins.list[Step]:
        return [
            Step.from_json(item)
            for item in await self._connection.pages("/history", target, limit, 0, name=name, scope=scope)
        ]

    async def undo(self, step: int | None = None, *, force: bool = False, **target: Unpack[Target]) -> Step:
        return Step.from_json(await self._connection.call("POST", "/undo", target, {"step": step, "force": force}))

    async def context(
        self,
        *,
        host: str | None = None,
        subagent: bool = False,
        instructions: bool = False,
        prompt: str = "",
        **target: Unpack[Target],
    ) -> Briefing:
        reply = await self._connection.call(
            "GET",
            "/context",
            target,
            host=host,
            subagent=subagent,
            instructions=instructions,
            prompt=ends(prompt, _PROMPT_IN_AN_ADDRESS) or None,
        )
        return Briefing.from_json(reply)

    async def deliver(
        self,
        event: str,
        text: str = "",
        *,
        output: str = "",
        subagent: str = "",
        content: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        failed: bool = False,
        **target: Unpack[Target],
    ) -> Delivery:
        body: dict[str, object] = {"event": event, "text": text, "output": output, "subagent": subagent}
        body |= {"content": content, "arguments": arguments, "failed": failed}
        reply = await self._connection.call("POST", "/events", target, body)
        return Delivery(reply["text"], hold=reply["hold"], notice=reply["notice"], ask=reply["ask"])

    async def scopes(self, **target: Unpack[Target]) -> builtins.list[ScopeSummary]:
        return [ScopeSummary.from_json(item) for item in await self._connection.call("GET", "/scopes", target)]

    async def call_tool(self, name: str, arguments: Mapping[str, Any], **target: Unpack[Target]) -> tuple[str, bool]:
        """Have the server run a model's call. The result is the text for the model, and whether the call failed."""
        reply = await self._connection.call("POST", f"/tools/{_segment(name)}", target, arguments)
        return reply["text"], reply["is_error"]

    def for_model(self) -> AsyncRemoteMemjog:
        """The same memory for a model's own calls, which are held to a model's limits."""
        return AsyncRemoteMemjog(self._connection.for_model())


class AsyncRemoteInbox:
    """An application sees the proposals for its own scopes. Accepting and rejecting are the person's."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    async def list(self, *, scope: str | None = None, **target: Unpack[Target]) -> builtins.list[Proposal]:
        return [
            Proposal.from_json(item)
            for item in await self._connection.pages("/proposals", target, None, 0, scope=scope)
        ]


def _blocking(operation: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Callable[Concatenate[Any, P], T]:
    """On a connection that blocks, a coroutine never waits. It runs to its end in one step, with no event loop."""

    @functools.wraps(operation)
    def method(self: Any, /, *arguments: P.args, **keywords: P.kwargs) -> T:
        try:
            operation(self, *arguments, **keywords).send(None)
        except StopIteration as end:
            result: T = end.value
            return result
        raise AssertionError("The connection does not block.")

    return method


class RemoteMemjog:
    """`AsyncRemoteMemjog`, for a connection that blocks."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.inbox = RemoteInbox(connection)

    list = _blocking(AsyncRemoteMemjog.list)
    read = _blocking(AsyncRemoteMemjog.read)
    search = _blocking(AsyncRemoteMemjog.search)
    save = _blocking(AsyncRemoteMemjog.save)
    edit = _blocking(AsyncRemoteMemjog.edit)
    move = _blocking(AsyncRemoteMemjog.move)
    delete = _blocking(AsyncRemoteMemjog.delete)
    clear = _blocking(AsyncRemoteMemjog.clear)
    history = _blocking(AsyncRemoteMemjog.history)
    undo = _blocking(AsyncRemoteMemjog.undo)
    context = _blocking(AsyncRemoteMemjog.context)
    deliver = _blocking(AsyncRemoteMemjog.deliver)
    scopes = _blocking(AsyncRemoteMemjog.scopes)
    call_tool = _blocking(AsyncRemoteMemjog.call_tool)

    def for_model(self) -> RemoteMemjog:
        return RemoteMemjog(self._connection.for_model())


class RemoteInbox:
    """`AsyncRemoteInbox`, for a connection that blocks."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    list = _blocking(AsyncRemoteInbox.list)


def _split(fields: Fields, **body: object) -> tuple[dict[str, object], Target]:
    of_memory = Fields.__annotations__.keys() - Target.__annotations__.keys()
    target: Any = {key: value for key, value in fields.items() if key not in of_memory}
    return body | {key: value for key, value in fields.items() if key in of_memory}, target


def _segment(name: str) -> str:
    """Dots are escaped too, or `..` would be a step up the address."""
    return quote(name, safe="", errors="replace").replace(".", "%2E")
