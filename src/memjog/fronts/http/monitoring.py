"""What an operator sees of a server: whether it is up and ready, its metrics, and a line for each request.

A request is known here by its route's pattern alone, since its address may hold a memory's or a customer's name.
"""

from __future__ import annotations

import json
import logging
import time
from http import HTTPMethod
from typing import Any

from fastapi import APIRouter, Request, Response, Security
from fastapi.security import HTTPBearer
from prometheus_client import (
    CONTENT_TYPE_PLAIN_0_0_4,
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    generate_latest,
)
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memjog import __version__
from memjog.errors import MemjogError
from memjog.fronts.http import schemas
from memjog.fronts.http.replies import JsonReply, failure
from memjog.memory.parsing import now
from memjog.store import tokens
from memjog.store.settings import load_settings

ACCESS_LOG = logging.getLogger("memjog.access")

router = APIRouter()


@router.head("/health", include_in_schema=False)
@router.get("/health", summary="Whether the server is up")
async def health() -> dict[str, str]:
    return {"status": "ok", "version": __version__}


@router.head("/ready", include_in_schema=False)
@router.get(
    "/ready",
    summary="Whether the server can reach its storage",
    response_model=dict[str, str],
    responses={503: {"model": schemas.FailureSchema}},
)
def ready(request: Request) -> JsonReply:
    """It needs no token, so the cause of a 503 goes to the server's log alone."""
    try:
        load_settings(request.app.state.home)
        tokens.find(request.app.state.keys.storage, "")
    except (MemjogError, OSError) as error:
        logging.getLogger("memjog").error("Not ready: %s", error)
        return failure("busy", "The server cannot use its storage. Its log says why.")
    return JsonReply({"status": "ready"})


@router.get(
    "/metrics",
    summary="Counts and times of requests, for Prometheus",
    response_class=PlainTextResponse,
    responses={401: {"content": {"application/json": {}}}},
    dependencies=[Security(HTTPBearer(auto_error=False))],
)
async def metrics(request: Request) -> Response:
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class Monitor:
    """Counts, times and logs every request, also one that is refused."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app, labels = app, ["method", "route"]
        self._requests = Counter("memjog_requests", "Requests answered.", [*labels, "status"], registry=registry)
        self._seconds = Histogram("memjog_request_duration_seconds", "Time to answer.", labels, registry=registry)
        self._open = Gauge("memjog_requests_in_progress", "Requests being answered.", registry=registry)
        ProcessCollector(registry=registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def send_noted(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with self._open.track_inprogress():
                return await self._app(scope, receive, send_noted)
        finally:
            self._record(scope, status, time.perf_counter() - started)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        # Only FastAPI's routes leave their pattern. Starlette's, such as /mcp, have fixed paths.
        route = getattr(scope.get("route"), "path_format", scope["path"] if "endpoint" in scope else "none")
        self._requests.labels(method, route, status).inc()
        self._seconds.labels(method, route).observe(seconds)
        if ACCESS_LOG.isEnabledFor(logging.INFO):
            grant: Any = scope.get("state", {}).get("grant")
            line = {"at": now(), "method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
            ACCESS_LOG.info(json.dumps(line | {"application": grant and grant.caller.host}))
