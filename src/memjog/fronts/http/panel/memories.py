"""The routes for browsing and reading memories, and for trying a change before it is saved."""

from __future__ import annotations

from itertools import islice
from typing import Any

from memjog.api import Memjog, previews, recipes
from memjog.fronts.http.callers import Editor, Reader
from memjog.fronts.http.operations import Limit, Offset
from memjog.fronts.http.panel import markdown
from memjog.fronts.http.panel.routing import REPLAY_SECONDS, persons_router
from memjog.fronts.http.replies import JsonReply, page
from memjog.fronts.http.schemas import Body
from memjog.search.filters import Filters
from memjog.store.draft import Draft

_MOST_LINKS = 500

router = persons_router()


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


@router.post("/trust")
def trust(memjog: Editor) -> JsonReply:
    return JsonReply(memjog.trust())


@router.post("/try-memory")
def try_memory(memjog: Reader, tried: SurfacesRequest) -> JsonReply:
    standing = {"name": tried.name, "scope": tried.scope, "expires": tried.expires}
    return JsonReply(memjog.overview.previews.try_surfaces(tried.surfaces, tried.on, tried.text, **standing))


@router.post("/in-the-way")
def in_the_way(memjog: Reader, new: PlaceRequest) -> JsonReply:
    draft = Draft(new.content, name=new.name, category=new.category, title=new.title)
    return JsonReply(memjog.overview.previews.in_the_way(draft, new.scope))


@router.get("/recipes")
def rule_recipes(memjog: Reader) -> JsonReply:
    return JsonReply(recipes.recipes_in(memjog.overview.read(recipes.GUIDE, "builtin").body))


@router.post("/rules")
def read_rules(unsaved: RulesRequest) -> JsonReply:
    return JsonReply(previews.readings(unsaved.rules))


@router.post("/replay")
def replay_unsaved(memjog: Reader, unsaved: RulesRequest) -> JsonReply:
    return JsonReply(memjog.rules.replay_unsaved(unsaved.rules, seconds=REPLAY_SECONDS))


@router.get("/replay")
def replay(memjog: Reader, name: str, scope: str) -> JsonReply:
    return JsonReply(memjog.rules.replay(name, scope=scope))
