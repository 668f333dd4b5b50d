"""The routes for what agents were given and did: the briefing, runs, stats and conversations."""

from __future__ import annotations

from memjog.api import Memjog
from memjog.conversations.types import SPOKEN
from memjog.errors import DeniedError
from memjog.fronts.http.callers import Reader
from memjog.fronts.http.contract import MAX_PAGE
from memjog.fronts.http.operations import Limit
from memjog.fronts.http.panel import markdown
from memjog.fronts.http.panel.routing import persons_router
from memjog.fronts.http.replies import JsonReply

_READING_SECONDS = 2
"""How long one request reads transcripts. The page shows what there is so far, and asks again."""

router = persons_router()


@router.get("/left-out")
def left_out(memjog: Reader, subagent: bool = False, prompt: str = "", limit: Limit = 50) -> JsonReply:
    found = memjog.overview.previews.left_out(limit, subagent=subagent, prompt=prompt)
    return JsonReply([memory.to_json(body=False) for memory in found])


@router.get("/pinning")
def pinning(memjog: Reader, name: str, scope: str, subagent: bool = False) -> JsonReply:
    return JsonReply(memjog.overview.previews.pinning(name, scope, subagent=subagent))


@router.get("/agents")
def agents(memjog: Reader) -> JsonReply:
    return JsonReply(memjog.overview.plugged_agents())


@router.get("/runs")
def runs(memjog: Reader) -> JsonReply:
    """This project's, since a receipt names its memory by a name and a scope that mean another one elsewhere.

    Each has the `title` of its conversation, if that can be read.
    """
    root = memjog.overview.project()
    found = [run for run in memjog.why.runs() if run.project == root]
    titles = _titles(memjog) if found else {}
    return JsonReply([run.to_json() | {"title": titles.get(run.session)} for run in found])


def _titles(memjog: Memjog) -> dict[str, str]:
    """By session, for the latest conversations."""
    try:
        latest = memjog.conversations.search(limit=MAX_PAGE, seconds=_READING_SECONDS)
    except DeniedError:  # recall is off
        return {}
    return {conversation.session: conversation.title for conversation in latest}


@router.get("/receipts")
def receipts(memjog: Reader, run: str) -> JsonReply:
    return JsonReply(memjog.why.receipts(run)[1])


@router.get("/stats")
def stats(memjog: Reader, since: str | None = None) -> JsonReply:
    return JsonReply(memjog.why.stats(since=since))


@router.get("/conversations")
def search_conversations(memjog: Reader, query: str = "", host: str | None = None, limit: Limit = 50) -> JsonReply:
    return JsonReply(memjog.conversations.search(query, host=host, limit=limit, seconds=_READING_SECONDS))


@router.get("/conversation")
def read_conversation(memjog: Reader, ref: str) -> JsonReply:
    excerpt = memjog.conversations.read(ref, uncut=True).to_json()
    for passage in excerpt["passages"]:
        if passage["kind"] in SPOKEN and passage["kind"] != "person":  # who types `__init__.py` means no emphasis
            passage["tree"] = markdown.tree(passage["text"])
    return JsonReply(excerpt)
