"""Every way in which a request can fail, as one shape of reply."""

from __future__ import annotations

import logging
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.routing import Route

from memjog.api.access import Target
from memjog.errors import MemjogError, UnavailableError
from memjog.fronts.http import operations
from memjog.fronts.http.contract import ERRORS
from memjog.fronts.http.grants import Grant
from memjog.fronts.http.replies import JsonReply, failure
from memjog.memory.text import shorten
from memjog.redaction import redact
from memjog.store import faults
from memjog.store.locks import BusyError

_FLAWS_NAMED = 3


def install(app: FastAPI) -> None:
    app.exception_handler(RequestValidationError)(_malformed)
    app.exception_handler(HTTPException)(_unrouted)
    for kind in (MemjogError, OSError, Exception):
        app.exception_handler(kind)(_raised)


async def _malformed(request: Request, error: RequestValidationError) -> JsonReply:
    """Says where the flaw is, but not the value, which may be huge or secret."""
    flaws = "; ".join(map(_flaw, error.errors()[:_FLAWS_NAMED]))
    return failure("invalid", redact(f"The request is malformed. {flaws}. See /openapi.json.")[0])


def _flaw(flaw: dict[str, Any]) -> str:
    match flaw["loc"]:
        case ["body"]:
            return "Send a JSON object, with `Content-Type: application/json`"
        case ["body", key] if key in Target.__annotations__:
            return f"`{key}` goes in the query, not in the body"
    return f"`{shorten('.'.join(map(str, flaw['loc'])), 60)}`: {flaw['msg']}"


async def _unrouted(request: Request, error: HTTPException) -> JsonReply:
    kind = "not_found" if error.status_code == 404 else "invalid"
    allowed = _methods(request.scope["path"])
    headers = {"Allow": ", ".join(allowed)} if allowed else error.headers
    return JsonReply({"error": kind, "message": f"{error.detail}. See /openapi.json."}, error.status_code, headers)


def _methods(path: str) -> list[str]:
    """Starlette's own `Allow` has only those of the path's first route."""
    routes = [route for route in operations.router.routes if isinstance(route, Route)]
    return sorted(m for route in routes if route.path_regex.match(path) for m in route.methods or ())


async def _raised(request: Request, error: Exception) -> JsonReply:
    if isinstance(error, BusyError):
        return failure("busy", "Another memjog is writing. Try again in a moment.")
    if isinstance(error, UnavailableError):
        return unavailable(error)
    for name, (_, kind) in ERRORS.items():
        if kind is not MemjogError and isinstance(error, kind):
            return failure(name, str(error))
    return failure("failed", fault_message(request.app.state.home, getattr(request.state, "grant", None), error))


def unavailable(error: UnavailableError) -> JsonReply:
    """The cause names the database's address, so it goes to the server's log alone."""
    logging.getLogger("memjog").error("%s", error)
    return failure("busy", "The server cannot reach its database. Try again in a moment.")


def fault_message(home: str, grant: Grant | None, error: Exception) -> str:
    """Log a fault of the server's own. Its text may name anything on this machine, so only the person gets it."""
    faults.log(home, "server", error)
    text, _ = redact(f"{type(error).__name__}: {error}")
    logging.getLogger("memjog").error("%s", text)
    if grant and grant.caller.scopes is None:
        return str(error) if isinstance(error, MemjogError) else text
    return "The server failed. Its owner can see why with `memjog doctor`."
