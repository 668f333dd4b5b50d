"""The tools of other memory systems, under their own names and arguments, so that prompts for them keep working."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from memjog.api import Memjog
from memjog.errors import InvalidError, NotFoundError
from memjog.fronts.mcp import pages, tools
from memjog.fronts.mcp.calls import Tool
from memjog.fronts.mcp.tools import text
from memjog.memory.names import slug
from memjog.memory.record import CATEGORIES, TYPES
from memjog.memory.text import counted, fold, one_line, shorten
from memjog.redaction import redact
from memjog.runs.frame import line
from memjog.store.outcome import Outcome

_OFFSET = {"type": "integer", "description": "Where a cut reply said to go on"}


def _fulcrum_save(
    memory: Memjog, name: str, content: str | None = None, body: str | None = None, **fields: str
) -> Outcome:
    """Fulcrum's `name` is a file's name or a title, and saving under either replaces the memory."""
    content = content or body
    if not content:
        raise InvalidError("SaveMemory needs `content`. Call it again with that.")
    if "type" in fields:
        fields["type"] = fields["type"].lower()
    with suppress(NotFoundError):
        old = memory.read(name)
        if old.scope != "builtin":
            return tools.save_memory(memory, content, name=old.name, scope=old.scope, **fields)
    if re.fullmatch(r"[\w/-]+(\.md)?", name):
        fields["name"] = name
    return tools.save_memory(memory, content, title=name.removesuffix(".md"), **fields)


def _turbodev_save(memory: Memjog, content: str, category: str = "facts") -> Outcome:
    return tools.save_memory(memory, content, category=slug(redact(category)[0]))


def _slicc_write(
    memory: Memjog,
    section: str,
    title: str,
    body: str = "",
    tag: str | None = None,
    remove: bool = False,
    scope: str = "own",
) -> Outcome:
    """SLICC names an entry by its section and title, in any letter case."""
    if scope not in ("own", "global"):
        raise InvalidError("`scope` is own or global.")
    place = "user" if scope == "global" else memory.default_scope()
    category, wanted = slug(redact(section)[0]), fold(one_line(redact(title)[0]))
    name = next((m.name for m in memory.list(scope=place, category=category) if fold(m.title) == wanted), None)
    if not remove:
        where = {"name": name} if name else {"category": category}
        return tools.save_memory(memory, body or title, title=title, type=tag and tag.lower(), scope=place, **where)
    if not name:
        raise NotFoundError(f"There is no entry `{title}` in the section `{section}` of {place}. Nothing was removed.")
    return memory.delete(name, scope=place)


def _fx_memory(memory: Memjog, action: str, fact: str = "", offset: int = 0) -> str | Outcome:
    """fx keeps only the person's preferences."""
    if action == "list":
        return _fx_list(memory, offset)
    if action == "save" and fact:
        return memory.save(fact, category="preferences")
    if action != "clear":
        raise InvalidError("`action` is list, clear, or save with a `fact`.")
    place = memory.default_scope()
    place = place if place.startswith("agent:") else "user"
    if not memory.list(scope=place, category="preferences", limit=1):
        return f"There are no preferences in {place} to clear."
    first, *others = memory.clear("preferences", scope=place)
    more = [f"The same goes for {counted(len(others), 'other preference')}."] if others else []
    return replace(first, notes=(*more, *first.notes))


def _fx_list(memory: Memjog, offset: int) -> str:
    """Each text whole, since fx has no tool to read one with."""
    found = memory.list(category="preferences", offset=offset)
    if not found:
        return f"There are no {'more ' if offset else ''}preferences."
    entries = (
        pages.entry(replace(each, preview="")) + line(shorten(each.body or each.preview, pages.BODY_BYTES))
        for each in found
    )
    return pages.page(entries, offset, len(found))


DIALECTS: dict[str, tuple[Tool, ...]] = {
    "memjog": tools.TOOLS,
    "fulcrum": (
        Tool(
            "SaveMemory",
            "Remember something durable for later sessions. An existing name is replaced.",
            _fulcrum_save,
            {
                "name": text(),
                "description": text("One line that tells when it is relevant"),
                "type": text(enum=list(TYPES)),
                "content": text("The memory, in Markdown"),
                "body": text("The same as content"),
            },
            required=("name",),
        ),
        Tool(
            "ReadMemory",
            "Read a memory in full.",
            tools.read_memory,
            {"name": text(), "offset": _OFFSET},
            required=("name",),
            read_only=True,
        ),
        Tool("ListMemories", "List memories, a line each.", tools.list_memories, {"offset": _OFFSET}, read_only=True),
        Tool("DeleteMemory", "Forget a memory.", tools.delete_memory, {"name": text()}, required=("name",)),
    ),
    "turbodev": (
        Tool(
            "save_memory",
            "Remember a durable preference, decision or fact for later sessions.",
            _turbodev_save,
            {"content": text(), "category": text(enum=list(CATEGORIES))},
            required=("content",),
        ),
    ),
    "slicc": (
        Tool(
            "memory_write",
            "Save, replace or remove a short, durable entry, named by its section and title.",
            _slicc_write,
            {
                "section": text(),
                "title": text(),
                "body": text(),
                "tag": text(enum=["user", "feedback", "project"]),
                "remove": {"type": "boolean"},
                "scope": text(enum=["own", "global"]),
            },
            required=("section", "title"),
        ),
    ),
    "fx": (
        Tool(
            "memory",
            "Save, list or clear the lasting preferences that the person asked you to keep.",
            _fx_memory,
            {"action": text(enum=["save", "list", "clear"]), "fact": text("What to save"), "offset": _OFFSET},
            required=("action",),
        ),
    ),
}


def stand_ins(offered: Sequence[Tool]) -> dict[str, str]:
    """For each tool that a briefing names and that is not among these, the tool or command that does its job."""
    by_job = {tool.run: tool.name for tool in offered}
    names = {
        "save_memory": offered[0].name,  # every dialect begins with its tool for saving
        "read_memory": by_job.get(tools.read_memory, "memjog read"),
        "search_memory": by_job.get(tools.search_memory, "memjog search"),
    }
    return {usual: name for usual, name in names.items() if name != usual}
