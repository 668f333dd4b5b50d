"""memjog's five tools. Every context pays for their listing, so each word in it has to earn its place."""

from __future__ import annotations

import re
from typing import Any

from memjog.errors import AmbiguousError, DeniedError, InvalidError, NotFoundError
from memjog.fronts.mcp import pages
from memjog.fronts.mcp.calls import Operations, Tool
from memjog.memory.record import CATEGORIES, EVENTS, RUNGS, TYPES, Memory
from memjog.memory.text import fold, shorten
from memjog.runs.frame import line
from memjog.store.outcome import Outcome

_PAGE = 100
_HITS = 8
_MAX_HITS = 50
_MAX_CONVERSATIONS = 20
_REF = r"[0-9a-f]{10}:[0-9]+"
_IF_UNTRUSTED = " Any that came with the repository are withheld until the person runs `memjog trust`."


def text(description: str = "", **more: Any) -> dict[str, Any]:
    """The schema of a text argument."""
    return {"type": "string", **({"description": description} if description else {}), **more}


def save_memory(memory: Operations, content: str | None = None, **fields: Any) -> Outcome:
    """With a name and no content, only the given fields change, wherever the memory is."""
    if content is not None:
        return memory.save(content, **fields)
    name, category = fields.pop("name", ""), fields.pop("category", "").strip("/")
    if not name or fields.keys() <= {"scope", "revision"}:
        raise InvalidError("save_memory needs `content`, or a `name` and the fields to change. Call it again so.")
    return memory.edit(f"{category}/{name}" if category and "/" not in name else name, **fields)


def delete_memory(memory: Operations, name: str, scope: str | None = None) -> Outcome:
    return memory.delete(name, scope=scope)


def read_memory(memory: Operations, name: str = "", scope: str | None = None, offset: int = 0, ref: str = "") -> str:
    """A memory's full name goes before a category's, and a category's before a title or last segment."""
    if ref or re.fullmatch(_REF, name.strip()):
        from memjog.delivery.past_conversations import excerpt

        return excerpt(_conversations(memory).read(ref or name))
    if not name:
        raise InvalidError("read_memory needs `name`, or a conversation's `ref`. Call it again with that.")
    category = name.strip().strip("/")
    try:
        found = memory.read(name, scope=scope)
    except (NotFoundError, AmbiguousError):
        if fold(category) not in CATEGORIES and not _is_category(memory, category, scope):
            raise
        return list_memories(memory, category, scope, offset)
    if fold(found.name) != fold(name) and _is_category(memory, category, scope):
        return list_memories(memory, category, scope, offset)
    return _page_of(found, offset)


def _is_category(memory: Operations, name: str, scope: str | None) -> bool:
    return bool(name and memory.list(category=name, scope=scope, limit=1))


def _page_of(found: Memory, offset: int) -> str:
    if offset and offset >= len(found.body):
        raise InvalidError(f"{found.name} has only {len(found.body)} characters. Leave `offset` out.")
    page, end = pages.whole(found, offset)
    rest = f"\nThe text is cut at character {end} of {len(found.body)}. Call again with offset={end} for more."
    return page + (rest if end else "")


def list_memories(memory: Operations, category: str | None = None, scope: str | None = None, offset: int = 0) -> str:
    found = memory.list(category=category, scope=scope, offset=offset, limit=_PAGE + 1)
    if not found:
        places = "".join(f" in {line(shorten(place, 80))}" for place in (category, scope) if place)
        withheld = _IF_UNTRUSTED if scope and scope.endswith("project") and not offset else ""
        return f"There are no {'more ' if offset else ''}memories{places}.{withheld}"
    return pages.page(map(pages.entry, found[:_PAGE]), offset, len(found))


def search_memory(
    memory: Operations, query: str, scope: str | None = None, limit: int = _HITS, past: bool = False
) -> str:
    limit = min(limit or _HITS, _MAX_HITS)
    if past:
        from memjog.delivery.past_conversations import listing

        return listing(_conversations(memory).search(query, limit=min(limit, _MAX_CONVERSATIONS)))
    hits = memory.search(query, scope=scope, limit=limit + 1)
    if not hits:
        past_ones = ", past=true for past conversations" * hasattr(memory, "conversations")
        return f"No memory matches. Try other words{past_ones}, or list_memories."
    shown = pages.fitting(pages.entry(hit, hit.snippet) for hit in hits[:limit])
    way = "Raise `limit` or narrow the query" if len(shown) == limit < _MAX_HITS else "Narrow the query"
    rest = f" More match. {way} to see them." if len(shown) < len(hits) else ""
    return pages.listing(shown, f"Best first; read_memory gives one in full.{rest}")


def _conversations(memory: Operations) -> Any:
    """Only memory in process has them, since no application may read them over HTTP."""
    if conversations := getattr(memory, "conversations", None):
        return conversations
    raise DeniedError("Past conversations cannot be read from here. Search the memories instead.")


_NUMBER = {"type": "integer"}
_SURFACE = {
    "type": "object",
    "properties": {
        "on": text(enum=list(EVENTS)),
        "match": {
            "description": "Glob; words for prompt, error",
            "anyOf": [text(), {"type": "array", "items": text()}],
        },
        "at": text(enum=list(RUNGS)),
        "block": {"type": "boolean"},
    },
    "required": ["on"],
}
_RULE = {
    "type": "object",
    "properties": {"on": text(enum=["write", "pre-read", "pre-command", "tool", "stop"])},
    "required": ["on"],
    "additionalProperties": True,
}

TOOLS = (
    Tool(
        "save_memory",
        "Remember one durable preference, correction, decision or hard-won fact, with cues."
        " Not task state, secrets or what the repository tells. With no content, edits the named one.",
        save_memory,
        {
            "content": text("The rule or fact, and why"),
            "category": text(", ".join(CATEGORIES)),
            "name": text("Like decisions/use-pnpm. Updated if it exists"),
            "description": text("One line"),
            "cues": {
                "type": "array",
                "description": "5-8 things a person might say when it matters, in other words; its paths, commands",
                "items": text(),
            },
            "type": text(enum=list(TYPES)),
            "scope": text("Usually omit. local, user (everywhere), project (team), session"),
            "when": text("When to read it"),
            "surfaces": {"type": "array", "description": "When to deliver it", "items": _SURFACE},
            "rules": {
                "type": "array",
                "description": "Checks that refuse a breach, for corrections a program could catch."
                " First read_memory memjog-rules",
                "items": _RULE,
            },
            "replaces": text("Memory it reverses or merges"),
            "said": _NUMBER,
            "restates": text("Instruction file it quotes"),
            "revision": text("From read_memory"),
        },
    ),
    Tool(
        "read_memory",
        "Read a memory in full, or list a category.",
        read_memory,
        {"name": text(), "scope": text(), "offset": _NUMBER, "ref": text("Of a past conversation")},
        read_only=True,
    ),
    Tool(
        "search_memory",
        "Search memories by question or keywords.",
        search_memory,
        {
            "query": text(),
            "scope": text(),
            "limit": _NUMBER,
            "past": {"type": "boolean", "description": "Search past conversations, in any agent"},
        },
        required=("query",),
        read_only=True,
    ),
    Tool(
        "list_memories",
        "List memories.",
        list_memories,
        {"category": text(), "scope": text(), "offset": _NUMBER},
        read_only=True,
    ),
    Tool(
        "delete_memory",
        "Forget a wrong or outdated memory.",
        delete_memory,
        {"name": text(), "scope": text()},
        required=("name",),
    ),
)
