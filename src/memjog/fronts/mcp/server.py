"""The tools as a server of the MCP SDK."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

import anyio
from anyio.to_thread import run_sync
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from memjog import __version__
from memjog.api import Memjog
from memjog.errors import MemjogError
from memjog.fronts.mcp import calls, consent
from memjog.fronts.mcp.calls import Reply, Tool
from memjog.fronts.mcp.local import LocalAgent, Opened
from memjog.fronts.mcp.tools import TOOLS
from memjog.fronts.mcp.wire import Message
from memjog.store import faults
from memjog.store.files import memjog_home

Opener = Callable[[ServerRequestContext[Any], types.CallToolRequestParams], Opened]
"""Gives the memory that a call works on. It runs on a worker thread, and may refuse with a `MemjogError`."""


def build_server(open_memory: Opener, tools: Sequence[Tool] = TOOLS) -> Server[Any]:
    async def list_tools(ctx: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool.listed) for tool in tools])

    def call(ctx: ServerRequestContext[Any], params: types.CallToolRequestParams) -> tuple[Reply, Memjog | None]:
        memory, person = open_memory(ctx, params)
        return calls.call(tools, memory, params.name, params.arguments), person

    async def answer(
        ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> Reply | types.InputRequiredResult:
        reply, person = await run_sync(call, ctx, params)
        if not (person and reply.outcome and reply.outcome.proposal and consent.can_ask(ctx)):
            return reply
        proposal = await run_sync(person.inbox.read, reply.outcome.proposal)
        if proposal.suggested:  # those wait for one review at the end
            return reply
        said = await consent.ask(ctx, params, proposal)
        if not isinstance(said, str):
            return said
        return await run_sync(consent.settle, person.inbox, reply.outcome, said)

    async def call_tool(
        ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        try:
            reply = await answer(ctx, params)
        except (MemjogError, OSError) as error:
            reply = Reply.failed(error)
        except Exception as error:  # noqa: BLE001 - a fault in memjog never stops the agent
            faults.log(memjog_home(), f"mcp {params.name}", error)
            reply = Reply("memjog failed unexpectedly. Carry on without it; `memjog doctor` shows the fault.", True)
        if not isinstance(reply, Reply):
            return reply
        return types.CallToolResult(content=[types.TextContent(text=reply.text)], is_error=reply.is_error)

    return Server("memjog", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def local_server(tools: Sequence[Tool] = TOOLS, agent: LocalAgent | None = None) -> Server[Any]:
    """The server that a host starts for its agent."""
    local = agent or LocalAgent()

    def open_memory(ctx: ServerRequestContext[Any], params: types.CallToolRequestParams) -> Opened:
        client = ctx.session.client_params
        name = client.client_info.name if client else ""
        return local.open(name, dict(ctx.meta or {}), params.name, params.arguments or {})

    return build_server(open_memory, tools)


def serve_lines(server: Server[Any], lines: Iterator[str], send: Callable[[Message], None]) -> None:
    """Answer these messages, until there are no more."""
    reader: Any = SimpleNamespace(readline=lambda: next(lines, ""))
    writer: Any = SimpleNamespace(write=lambda line: send(json.loads(line)), flush=lambda: None)

    async def serve() -> None:
        async with stdio_server(anyio.wrap_file(reader), anyio.wrap_file(writer)) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
