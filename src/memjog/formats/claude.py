"""Claude Code: auto memory, subagents' memory and rules."""

from __future__ import annotations

import os

from memjog.formats import fulcrum
from memjog.formats.source import INSTRUCTIONS, RULES, TOPICS, settings_in
from memjog.store.files import children

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source

INDEX_LIMITS = (200, 25_000)
"""How many lines and bytes of a MEMORY.md it loads."""
_MAX_KEY = 200


def find(places: Places) -> Iterator[Source]:
    config = places.in_home(".claude", "CLAUDE_CONFIG_DIR")
    yield from _auto_memory(places, config)
    if root := places.root:
        for folder, place in (("agent-memory-local", "@local"), ("agent-memory", "@project")):
            yield from places.agents_in(os.path.join(root, ".claude", folder), place, host="claude", bound=root)
    yield from places.of_project(".claude/rules", RULES, host="claude")
    yield from places.of_project("CLAUDE.md", INSTRUCTIONS)
    yield from places.agents_in(os.path.join(config, "agent-memory"), host="claude")
    yield from places.of_person(os.path.join(config, "rules"), RULES, host="claude")
    yield from places.of_person(os.path.join(config, "CLAUDE.md"), INSTRUCTIONS)


def given(places: Places, path: str) -> Iterator[Source]:
    name = os.path.basename(path)
    if name in ("agent-memory", "agent-memory-local"):
        return places.agents_in(path, "@local")
    if "rules" in (name, os.path.basename(os.path.dirname(path))):
        return places.at(path, RULES)
    return fulcrum.given(places, path)


def _auto_memory(places: Places, config: str) -> Iterator[Source]:
    if not (start := _repository(places)):
        return
    # Only the person's own settings may move the folder: a repository's could aim it at anything.
    settings = settings_in(os.path.join(config, "settings.json"))
    moved = os.path.expanduser(str(settings.get("autoMemoryDirectory") or ""))
    folder = moved if os.path.isabs(moved) else os.path.join(config, "projects", _key(start, config), "memory")
    switches = [settings] + [
        settings_in(path)
        for name in ("settings.json", "settings.local.json")
        if os.path.isfile(path := os.path.join(places.root or start, ".claude", name))
    ]
    is_on = [True, *(each["autoMemoryEnabled"] for each in switches if "autoMemoryEnabled" in each)][-1]
    is_off = not is_on or os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0").lower() not in ("", "0", "false")
    yield from places.at(folder, TOPICS, "local" if places.root else "user", host="" if is_off else "claude")


def _repository(places: Places) -> str:
    """The folder that Claude Code files the memory under, which a repository's worktrees share."""
    if not (workspace := places.workspace):
        return ""
    checkout = workspace.project.checkout if workspace.project else None
    if checkout and os.path.basename(checkout.common) == ".git" and checkout.is_genuine:
        return os.path.dirname(checkout.common)
    return places.root or workspace.folder or ""


def _key(folder: str, config: str) -> str:
    if os.environ.get("CLAUDE_CONFIG_DIR") and (name := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")):
        return name
    # It replaces UTF-16 units, of which some characters take two.
    key = "".join(c if c.isascii() and c.isalnum() else "--" if c > "\uffff" else "-" for c in folder)
    if len(key) <= _MAX_KEY:
        return key
    cut = [name for name in children(os.path.join(config, "projects")) if name.startswith(f"{key[:_MAX_KEY]}-")]
    return cut[0] if len(cut) == 1 else key[:_MAX_KEY]
