"""The tools as an MCP server."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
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
from memjog.fronts.mcp.tools import TOOLS
from memjog.hosts.callers import identify
from memjog.store import faults
from memjog.store.files import memjog_home
from memjog.store.workspace import Caller, as_label, is_read_only_process

Opener = Callable[[ServerRequestContext[Any], types.CallToolRequestParams], Memjog]
"""Gives the memory that a call works on. It runs on a worker thread, and may refuse with a `MemjogError`."""


def build_server(open_memjog: Opener, tools: Sequence[Tool] = TOOLS, *, person: Memjog | None = None) -> Server[Any]:
    """With `person`, the host is asked about changes that need approval, and its answer counts as theirs."""

    async def list_tools(ctx: ServerRequestContext[Any], params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_listed(tool) for tool in tools])

    async def answer(
        ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> Reply | types.InputRequiredResult:
        reply = await run_sync(lambda: calls.call(tools, open_memjog(ctx, params), params.name, params.arguments))
        if not (person and reply.outcome and reply.outcome.proposal and consent.can_ask(ctx)):
            return reply
        said = await consent.ask(ctx, params, await run_sync(person.inbox.read, reply.outcome.proposal))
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


def _listed(tool: Tool) -> types.Tool:
    """Codex runs a tool unprompted only with these hints. They hold: every change can be undone."""
    hints = types.ToolAnnotations(read_only_hint=True)
    if not tool.read_only:
        hints = types.ToolAnnotations(destructive_hint=False, open_world_hint=False)
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints)


def local_server(
    tools: Sequence[Tool] = TOOLS,
    *,
    project: str | None = None,
    profile: str | None = None,
    agent: str | None = None,
    session: str | None = None,
) -> Server[Any]:
    """The server that a host starts for its agent, in the project's folder."""
    with suppress(OSError):  # the working folder may have been deleted
        project = project or os.getcwd()
    home, read_only = memjog_home(), is_read_only_process()

    def open_memjog(ctx: ServerRequestContext[Any], params: types.CallToolRequestParams) -> Memjog:
        client = ctx.session.client_params
        host, its_session, its_agent = identify(
            home,
            client=client.client_info.name if client else "",
            meta=dict(ctx.meta or {}),
            tool=params.name,
            arguments=params.arguments or {},
        )
        return Memjog(
            home,
            caller=Caller("agent", host, read_only=read_only),
            project=project,
            profile=profile,
            agent=as_label(its_agent or agent or os.environ.get("MEMJOG_AGENT", "")),
            session=session or its_session,
        )

    return build_server(open_memjog, tools, person=Memjog(home, project=project, profile=profile, agent=""))


def serve_stdio(server: Server[Any]) -> None:
    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)
