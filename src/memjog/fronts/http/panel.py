"""What the panel needs beyond the API. It is the person's alone, and no part of the versioned contract."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice
from typing import Any

from fastapi import APIRouter, Depends, Request

from memjog.api import Memjog, previews, recipes
from memjog.conversations.types import SPOKEN
from memjog.errors import DeniedError
from memjog.fronts.http import markdown, panel_inbox
from memjog.fronts.http.callers import Editor, Granted, Reader
from memjog.fronts.http.operations import Limit, Offset
from memjog.fronts.http.replies import JsonReply, page
from memjog.fronts.http.schemas import Body
from memjog.search.filters import Filters
from memjog.store.draft import Draft

_MOST_LINKS = 500
_READING_SECONDS = 2
"""How long one request reads transcripts. The page shows what there is so far, and asks again."""


async def _person_only(grant: Granted) -> None:
    if grant.caller.role != "person":
        raise DeniedError("The panel is the person's. They open it with `memjog ui`.")


router = APIRouter(prefix="/panel", dependencies=[Depends(_person_only)], include_in_schema=False)
router.include_router(panel_inbox.router)


class RenderRequest(Body):
    text: str
    scope: str = ""
    category: str = ""


class SurfacesRequest(Body):
    surfaces: list[dict[str, Any]]
    on: str
    text: str
    name: str = ""
    scope: str = ""
    expires: str = ""


class PlaceRequest(Body):
    content: str
    scope: str
    name: str | None = None
    category: str | None = None
    title: str | None = None


class RulesRequest(Body):
    rules: list[Any]


class VerifyRequest(Body):
    name: str
    scope: str
    cites: str


class RestoreRequest(Body):
    name: str
    scope: str
    step: int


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
    found = memjog.overview.browse(query, scope, Filters(type=type, kind=kind, category=category), offset, limit + 1)
    return page([memory.to_json(body=False) for memory in found], offset, limit)


@router.get("/memory")
def read(memjog: Reader, name: str, scope: str | None = None) -> JsonReply:
    memory = memjog.overview.read(name, scope)
    rendered = _rendered(memjog, RenderRequest(text=memory.body, scope=memory.scope), memory.category)
    return JsonReply(memory.to_json() | rendered | {"readings": previews.readings(memory.rules)})


@router.post("/render")
def render(memjog: Reader, text: RenderRequest) -> JsonReply:
    return JsonReply(_rendered(memjog, text, text.category))


def _rendered(memjog: Memjog, text: RenderRequest, category: str) -> dict[str, object]:
    tree = markdown.tree(text.text, category)
    names = list(islice(dict.fromkeys(markdown.memory_links(tree)), _MOST_LINKS))
    links: dict[str, object] = dict.fromkeys(names)
    if names:
        links |= memjog.overview.resolve(names, text.scope)
    return {"tree": tree, "links": list(links.items()), "is_too_long": len(text.text) > markdown.LONGEST}


@router.post("/try-memory")
def try_memory(memjog: Reader, tried: SurfacesRequest) -> JsonReply:
    standing = {"name": tried.name, "scope": tried.scope, "expires": tried.expires}
    return JsonReply(memjog.overview.previews.try_surfaces(tried.surfaces, tried.on, tried.text, **standing))


@router.post("/in-the-way")
def in_the_way(memjog: Reader, new: PlaceRequest) -> JsonReply:
    draft = Draft(new.content, name=new.name, category=new.category, title=new.title)
    return JsonReply(memjog.overview.previews.in_the_way(draft, new.scope))


@router.get("/left-out")
def left_out(memjog: Reader, subagent: bool = False, prompt: str = "", limit: Limit = 50) -> JsonReply:
    found = memjog.overview.previews.left_out(limit, subagent=subagent, prompt=prompt)
    return JsonReply([memory.to_json(body=False) for memory in found])


@router.get("/pinning")
def pinning(memjog: Reader, name: str, scope: str, subagent: bool = False) -> JsonReply:
    return JsonReply(memjog.overview.previews.pinning(name, scope, subagent=subagent))


@router.get("/recipes")
def rule_recipes(memjog: Reader) -> JsonReply:
    return JsonReply(recipes.recipes_in(memjog.overview.read(recipes.GUIDE, "builtin").body))


@router.post("/rules")
def read_rules(unsaved: RulesRequest) -> JsonReply:
    return JsonReply(previews.readings(unsaved.rules))


@router.post("/replay")
def replay_unsaved(memjog: Reader, unsaved: RulesRequest) -> JsonReply:
    return JsonReply(memjog.rules.replay_unsaved(unsaved.rules, seconds=panel_inbox.REPLAY_SECONDS))


@router.get("/replay")
def replay(memjog: Reader, name: str, scope: str) -> JsonReply:
    return JsonReply(memjog.rules.replay(name, scope=scope))


@router.get("/conversations")
def search_conversations(memjog: Reader, query: str = "", host: str | None = None, limit: Limit = 50) -> JsonReply:
    return JsonReply(memjog.conversations.search(query, host=host, limit=limit, seconds=_READING_SECONDS))


@router.get("/conversation")
def read_conversation(memjog: Reader, ref: str) -> JsonReply:
    excerpt = memjog.conversations.read(ref, uncut=True).to_json()
    for passage in excerpt["passages"]:
        if passage["kind"] in (*SPOKEN, "commit"):
            passage["tree"] = markdown.tree(passage["text"])
    return JsonReply(excerpt)


@router.get("/stats")
def stats(memjog: Reader, since: str | None = None) -> JsonReply:
    return JsonReply(memjog.why.stats(since=since))


@router.post("/trust")
def trust(memjog: Editor) -> JsonReply:
    return JsonReply(memjog.trust())


@router.get("/agents")
def agents(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.overview.plugged_agents())


@router.get("/runs")
def runs(memjog: Reader) -> JsonReply:
    """This project's, since a receipt names its memory by a name and a scope that mean another one elsewhere.

    Each has the `title` and `ref` of its conversation, if that can be read.
    """
    root = memjog.overview.project()
    found = [run for run in memjog.why.runs() if run.project == root]
    titles = {}
    with suppress(DeniedError):  # recall is off
        latest = memjog.conversations.search(limit=2 * len(found), seconds=_READING_SECONDS) if found else ()
        titles = {each.session: {"title": each.title, "ref": each.session} for each in latest}
    return JsonReply([run.to_json() | titles.get(run.session, {}) for run in found])


@router.get("/receipts")
def receipts(memjog: Reader, run: str) -> JsonReply:
    return JsonReply(memjog.why.receipts(run)[1])


@router.get("/history")
def history(memjog: Reader, name: str = "", by: str = "", limit: Limit = 50, offset: Offset = 0) -> JsonReply:
    steps, authors = memjog.overview.history(name, by, offset + limit)
    return JsonReply({"steps": steps[offset:], "authors": authors})


@router.get("/findings")
def findings(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.upkeep.check())


@router.post("/fix")
def fix(memjog: Editor) -> JsonReply:
    return JsonReply(memjog.upkeep.fix())


@router.post("/verify")
def verify(memjog: Editor, memory: VerifyRequest) -> JsonReply:
    return JsonReply(memjog.upkeep.verified(memory.name, scope=memory.scope, cites=memory.cites))


@router.post("/restore")
def restore(memjog: Editor, version: RestoreRequest) -> JsonReply:
    return JsonReply(memjog.upkeep.restore(version.name, version.step, scope=version.scope))
