"""What the panel needs beyond the API. It is the person's alone, and no part of the versioned contract."""

from __future__ import annotations

from itertools import islice
from typing import Any

from fastapi import APIRouter, Depends, Request

from memjog.api import Memjog
from memjog.errors import DeniedError
from memjog.fronts.http import markdown
from memjog.fronts.http.callers import Editor, Granted, Reader
from memjog.fronts.http.operations import Limit, Offset
from memjog.fronts.http.replies import JsonReply, page
from memjog.fronts.http.schemas import Body
from memjog.search.filters import Filters

_MOST_LINKS = 500


async def _person_only(grant: Granted) -> None:
    if grant.caller.role != "person":
        raise DeniedError("The panel is the person's. They open it with `memjog ui`.")


router = APIRouter(prefix="/panel", dependencies=[Depends(_person_only)], include_in_schema=False)


class RenderRequest(Body):
    text: str
    scope: str = ""
    category: str = ""


class SurfacesRequest(Body):
    surfaces: list[dict[str, Any]]
    text: str


class VerifyRequest(Body):
    name: str
    scope: str


class RestoreRequest(VerifyRequest):
    step: int


@router.post("/sign-in")
def sign_in(request: Request) -> JsonReply:
    """A lasting secret, for one that may have worked only this once."""
    return JsonReply({"token": request.app.state.keys.for_person()})


@router.get("/projects")
def projects(request: Request, grant: Granted) -> JsonReply:
    return JsonReply({"first": request.app.state.keys.project, "roots": list(grant.projects())})


@router.get("/pulse")
def pulse(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.overview.pulse())


@router.get("/shelves")
def shelves(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.overview.shelves())


@router.get("/memories")
def browse(
    memjog: Reader,
    query: str = "",
    scope: str | None = None,
    category: str | None = None,
    type: str | None = None,
    kind: str | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> JsonReply:
    found = memjog.overview.browse(query, scope, Filters(type, kind, category), offset, limit + 1)
    return page([memory.to_json(body=False) for memory in found], offset, limit)


@router.get("/memory")
def read(memjog: Reader, name: str, scope: str | None = None) -> JsonReply:
    memory = memjog.overview.read(name, scope)
    return JsonReply(
        memory.to_json() | _rendered(memjog, RenderRequest(text=memory.body, scope=memory.scope), memory.category)
    )


@router.post("/render")
def render(memjog: Reader, text: RenderRequest) -> JsonReply:
    return JsonReply(_rendered(memjog, text, text.category))


def _rendered(memjog: Memjog, text: RenderRequest, category: str) -> dict[str, object]:
    tree = markdown.tree(text.text, category)
    names = list(islice(dict.fromkeys(markdown.memory_links(tree)), _MOST_LINKS))
    links = dict.fromkeys(names) | (memjog.overview.resolve(names, text.scope) if names else {})
    return {"tree": tree, "links": list(links.items())}


@router.post("/try")
def try_surfaces(memjog: Reader, tried: SurfacesRequest) -> JsonReply:
    return JsonReply(memjog.overview.try_surfaces(tried.surfaces, tried.text))


@router.post("/trust")
def trust(memjog: Editor) -> JsonReply:
    return JsonReply(memjog.trust())


@router.get("/runs")
def runs(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.why.runs())


@router.get("/receipts")
def receipts(memjog: Reader, run: str | None = None) -> JsonReply:
    found, its_receipts = memjog.why.receipts(run)
    return JsonReply({"run": found, "receipts": its_receipts})


@router.get("/inbox-problems")
def inbox_problems(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.inbox.problems())


@router.get("/findings")
def findings(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.upkeep.check())


@router.post("/fix")
def fix(memjog: Editor) -> JsonReply:
    return JsonReply(memjog.upkeep.fix())


@router.post("/verify")
def verify(memjog: Editor, memory: VerifyRequest) -> JsonReply:
    return JsonReply(memjog.upkeep.verified(memory.name, scope=memory.scope))


@router.post("/restore")
def restore(memjog: Editor, version: RestoreRequest) -> JsonReply:
    return JsonReply(memjog.upkeep.restore(version.name, version.step, scope=version.scope))
