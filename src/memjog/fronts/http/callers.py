"""The parameters through which a route gets its caller's library."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Annotated

from fastapi import Depends, Query, Request

from memjog.api import Memjog
from memjog.api.access import Target
from memjog.errors import InvalidError
from memjog.fronts.http.contract import RELAYED_HEADER
from memjog.fronts.http.grants import Grant
from memjog.memory.text import shorten
from memjog.redaction import redact
from memjog.store.tokens import READ, WRITE


def check_query(given: Iterable[str], own: Iterable[str] = ()) -> None:
    """Ignored, a mistyped `project` or `revision` would aim a change elsewhere, or let it go unchecked."""
    known = [*own, *Target.__annotations__]
    if unknown := set(given).difference(known):
        raise InvalidError(f"The query here takes {', '.join(known)}, not `{shorten(redact(min(unknown))[0], 60)}`.")


# These are coroutines only because FastAPI would send each plain function to a thread of its own.
async def _grant(request: Request) -> Grant:
    grant: Grant = request.state.grant
    return grant


Granted = Annotated[Grant, Depends(_grant)]


async def _named_scopes(request: Request) -> list[object]:
    """FastAPI has parsed the body by now, and will refuse one that is no JSON object."""
    body = None
    with suppress(ValueError, RecursionError):
        body = await request.json()
    given = body if isinstance(body, dict) else {}
    return [request.query_params.get("scope"), given.get("scope"), given.get("to_scope")]


def _library(*permissions: str, for_model: bool = False) -> Callable[..., Awaitable[Memjog]]:
    async def library(
        request: Request,
        grant: Granted,
        project: Annotated[str | None, Query(description="A folder registered for the token. Default: none.")] = None,
        profile: Annotated[str | None, Query(description="Default: the token's, if it has just one.")] = None,
        agent: Annotated[str | None, Query(description="Default: the token's, if it has just one.")] = None,
        session: Annotated[str | None, Query(description="Any id for one run of your agent.")] = None,
    ) -> Memjog:
        for permission in permissions:
            grant.require(permission)
        check_query(request.query_params, [field.alias for field in request.scope["route"].dependant.query_params])
        is_relayed = for_model or RELAYED_HEADER in request.headers
        return grant.memjog(project, profile, agent, session, named=await _named_scopes(request), for_model=is_relayed)

    return library


Reader = Annotated[Memjog, Depends(_library(READ))]
Model = Annotated[Memjog, Depends(_library(READ, for_model=True))]
Writer = Annotated[Memjog, Depends(_library(WRITE))]
Editor = Annotated[Memjog, Depends(_library(READ, WRITE))]
