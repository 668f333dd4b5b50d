"""The routes of Health and History."""

from __future__ import annotations

from memjog.fronts.http.callers import Editor, Reader
from memjog.fronts.http.operations import Limit, Offset
from memjog.fronts.http.panel.routing import persons_router
from memjog.fronts.http.replies import JsonReply
from memjog.fronts.http.schemas import Body

router = persons_router()


class VerifyRequest(Body):
    name: str
    scope: str
    cites: str


class RestoreRequest(Body):
    name: str
    scope: str
    step: int


@router.get("/findings")
def findings(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.upkeep.check())


@router.post("/fix")
def fix(memjog: Editor) -> JsonReply:
    return JsonReply(memjog.upkeep.fix())


@router.post("/verify")
def verify(memjog: Editor, memory: VerifyRequest) -> JsonReply:
    return JsonReply(memjog.upkeep.verified(memory.name, scope=memory.scope, cites=memory.cites))


@router.get("/history")
def history(memjog: Reader, name: str = "", by: str = "", limit: Limit = 50, offset: Offset = 0) -> JsonReply:
    steps, authors = memjog.overview.history(name, by, offset + limit)
    return JsonReply({"steps": steps[offset:], "authors": authors})


@router.post("/restore")
def restore(memjog: Editor, version: RestoreRequest) -> JsonReply:
    return JsonReply(memjog.upkeep.restore(version.name, version.step, scope=version.scope))
