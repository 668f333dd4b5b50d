"""MCP over HTTP. It keeps no sessions, so each call is made as the token that came with it."""

from __future__ import annotations

import json
from typing import Any

from mcp.server import ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.types import CallToolRequestParams
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from memjog.api.access import Target
from memjog.errors import MemjogError
from memjog.fronts.http.callers import check_query
from memjog.fronts.http.failures import fault_message
from memjog.fronts.http.grants import Grant
from memjog.fronts.http.guard import replaying
from memjog.fronts.mcp.local import Opened
from memjog.fronts.mcp.server import build_server
from memjog.fronts.mcp.wire import parsed
from memjog.store.tokens import READ


class Endpoint:
    """It answers while its `session_manager` runs. The guard has checked Host, Origin, token and size.

    The SDK takes no batches, which protocol 2025-03-26 has, so it is given their messages one by one.
    """

    def __init__(self) -> None:
        self.session_manager = StreamableHTTPSessionManager(build_server(_open), json_response=True, stateless=True)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        body = await Request(scope, receive).body()
        batch = parsed(body.decode("utf-8", "replace"))
        if not (isinstance(batch, list) and batch):
            await self.session_manager.handle_request(scope, _replaying(body, receive), send)
            return
        answers = [await self._answer(scope, _replaying(json.dumps(item).encode(), receive)) for item in batch]
        replies = b",".join(answer for answer in answers if answer)
        response = Response(b"[%s]" % replies, media_type="application/json") if replies else Response(status_code=202)
        await response(scope, receive, send)

    async def _answer(self, scope: Scope, receive: Receive) -> bytes:
        """The body of the SDK's response, which is empty for a notification."""
        parts = []

        async def keep(message: Message) -> None:
            parts.append(message.get("body", b""))

        await self.session_manager.handle_request(scope, receive, keep)
        return b"".join(parts)


def _replaying(body: bytes, receive: Receive) -> Receive:
    return replaying([{"type": "http.request", "body": body}], receive)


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
