"""What the panel's routes share."""

from __future__ import annotations

from fastapi import APIRouter, Depends

from memjog.errors import DeniedError
from memjog.fronts.http.callers import Granted

REPLAY_SECONDS = 20
"""How long a rule that is not saved yet is tried on past conversations."""


def persons_router() -> APIRouter:
    return APIRouter(prefix="/panel", dependencies=[Depends(_person_only)], include_in_schema=False)


async def _person_only(grant: Granted) -> None:
    if grant.caller.role != "person":
        raise DeniedError("The panel is the person's. They open it with `memjog ui`.")
