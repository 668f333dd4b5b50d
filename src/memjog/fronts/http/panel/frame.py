"""What every view needs: signing in, the projects and scopes, and whether anything has changed."""

from __future__ import annotations

from fastapi import Request

from memjog.fronts.http.callers import Granted, Reader
from memjog.fronts.http.panel.routing import persons_router
from memjog.fronts.http.replies import JsonReply

router = persons_router()


@router.post("/sign-in")
def sign_in(request: Request) -> JsonReply:
    """A lasting secret, for one that may have worked only this once."""
    return JsonReply({"token": request.app.state.keys.for_person()})


@router.get("/projects")
def projects(request: Request, grant: Granted) -> JsonReply:
    return JsonReply({"home": grant.home, "first": request.app.state.keys.project, "roots": list(grant.projects())})


@router.get("/pulse")
def pulse(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.overview.pulse())


@router.get("/shelves")
def shelves(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.overview.shelves())
