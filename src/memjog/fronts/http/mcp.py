"""MCP over HTTP. It keeps no sessions, so each call is made as the token that came with it."""

from __future__ import annotations

from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from mcp.types import CallToolRequestParams

from memjog.api.access import Target
from memjog.errors import MemjogError
from memjog.fronts.http.callers import check_query
from memjog.fronts.http.failures import fault_message
from memjog.fronts.http.grants import Grant
from memjog.fronts.mcp.local import Opened
from memjog.fronts.mcp.server import build_server
from memjog.store.tokens import READ


def endpoint() -> StreamableHTTPASGIApp:
    """It answers while its `session_manager` runs. The guard has checked Host, Origin, token and size."""
    return StreamableHTTPASGIApp(StreamableHTTPSessionManager(build_server(_open), json_response=True, stateless=True))


def _open(ctx: ServerRequestContext[Any], params: CallToolRequestParams) -> Opened:
    assert ctx.request
    grant: Grant = ctx.request.state.grant
    grant.require(READ)
    query = ctx.request.query_params
    check_query(query)
    target, named = {key: query.get(key) for key in Target.__annotations__}, [(params.arguments or {}).get("scope")]
    try:
        return Opened(grant.memjog(**target, named=named, for_model=True))
    except MemjogError as error:
        raise MemjogError(fault_message(grant.home, grant, error) if type(error) is MemjogError else error) from None
