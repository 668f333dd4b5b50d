"""The ASGI application."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from fastapi import FastAPI, Security
from fastapi.security import HTTPBearer
from prometheus_client import CollectorRegistry
from starlette.routing import Route
from starlette.types import ASGIApp

from memjog import __version__
from memjog.fronts.http import assets, failures, monitoring, operations, panel, schemas
from memjog.fronts.http.contract import ERRORS
from memjog.fronts.http.grants import Keys
from memjog.fronts.http.guard import RequestGuard

_DESCRIPTION = """\
One plain-Markdown memory for all your agents. `memjog token create` makes a token, which is confined to the \
scopes that it names. Each operation names its target in the query: `project`, `profile`, `agent` and `session`. \
MCP is served at `/mcp`, to the same tokens and with the same query."""


def build(keys: Keys, hosts: Collection[str] = (), *, with_mcp: bool = True) -> ASGIApp:
    """`hosts` are the names, beyond loopback's, by which clients may reach it. MCP takes a second to load."""
    mcp = _mcp() if with_mcp else None
    app = FastAPI(
        title="memjog",
        version=__version__,
        description=_DESCRIPTION,
        docs_url=None,  # both of FastAPI's viewers load from a CDN
        redoc_url=None,
        redirect_slashes=False,
        lifespan=mcp and (lambda _: mcp.session_manager.run()),
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.home, app.state.keys, app.state.registry = keys.home, keys, CollectorRegistry()
    failures.install(app)
    app.include_router(monitoring.router)
    bearer = Security(HTTPBearer(auto_error=False))  # for the document; the guard does the checking
    app.include_router(operations.router, dependencies=[bearer], responses=_failures())
    for router in panel.ROUTERS:
        app.include_router(router)
    app.include_router(assets.router)
    if mcp:
        app.router.routes += [Route("/mcp", mcp), Route("/mcp/", mcp)]
    return monitoring.Monitor(RequestGuard(app, keys, hosts, _is_open), app.state.registry)


def _mcp() -> Any:
    from memjog.fronts.http.mcp import Endpoint

    return Endpoint()


def _is_open(path: str) -> bool:
    return path in ("/", "/health", "/ready", "/openapi.json", "/favicon.ico") or path.startswith("/static/")


def _failures() -> dict[int | str, dict[str, Any]]:
    return {
        status: {"model": schemas.FailureSchema, "description": f"`{name}`"} for name, (status, _) in ERRORS.items()
    }
