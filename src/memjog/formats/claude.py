"""Claude Code: auto memory, subagents' memory and rules."""

from __future__ import annotations

import os

from memjog.formats import fulcrum
from memjog.formats.source import INSTRUCTIONS, RULES, TOPICS, Places, settings_in
from memjog.store import stays
from memjog.store.files import children, is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from memjog.formats.source import Source
    from memjog.store.workspace import Workspace

INDEX_LIMITS = (200, 25_000)
"""How many lines and bytes of a MEMORY.md it loads."""
IN_THE_REPOSITORY = ".claude/memory"
"""Where teams commit its notes, although it does not look there by itself."""
_MAX_KEY = 200
_SHORTENED_PATHS = b"DIRC\0\0\0\4"
"""How the version of git's index begins that keeps only the end of each path."""


def find(places: Places) -> Iterator[Source]:
    config = places.in_home(".claude", "CLAUDE_CONFIG_DIR")
    own = list(_auto_memory(places, config))
    yield from own
    for source in places.of_project(IN_THE_REPOSITORY, TOPICS, "local"):  # git may ignore it, so not `project`
        if all(os.path.realpath(each.path) != os.path.realpath(source.path) for each in own):
            yield source
    if root := places.root:
        for folder, place in (("agent-memory-local", "@local"), ("agent-memory", "@project")):
            yield from places.agents_in(os.path.join(root, ".claude", folder), place, host="claude", bound=root)
    yield from places.of_packages(".claude/rules", RULES, host="claude", other_hosts=("copilot",))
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


def keeps_notes(workspace: Workspace) -> bool:
    """Whether its auto memory is on here, be there any notes yet or not."""
    places = Places("claude", workspace.project.root if workspace.project else "", os.path.expanduser("~"), workspace)
    return _is_on(_settings(places, places.in_home(".claude", "CLAUDE_CONFIG_DIR")))


def _settings(places: Places, config: str) -> dict[str, dict[str, Any]]:
    """By their files, the person's own first. The last has the last word."""
    root = places.root or _repository(places)
    paths = [f"{config}/settings.json", f"{root}/.claude/settings.json", f"{root}/.claude/settings.local.json"]
    return {path: settings_in(path) for path in paths if os.path.isfile(path)}


def _is_on(settings: dict[str, dict[str, Any]]) -> bool:
    is_on = [True, *(each["autoMemoryEnabled"] for each in settings.values() if "autoMemoryEnabled" in each)][-1]
    return bool(is_on) and os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0").lower() in ("", "0", "false")


def _auto_memory(places: Places, config: str) -> Iterator[Source]:
    start = _repository(places)
    if not start:
        return
    settings = _settings(places, config)
    moves = (
        os.path.expanduser(str(each["autoMemoryDirectory"]))
        for path, each in reversed(settings.items())
        if each.get("autoMemoryDirectory") and (path == f"{config}/settings.json" or _may_move(places, path))
    )
    moved = os.path.normpath(next(filter(os.path.isabs, moves), "."))
    folder = moved if os.path.isabs(moved) else os.path.join(config, "projects", _key(start, config), "memory")
    bound = places.root if places.root and is_inside(folder, places.root) else ""
    yield from places.at(
        folder, TOPICS, "local" if places.root else "user", "claude" if _is_on(settings) else "", bound=bound
    )
    if places.workspace and places.workspace.project and not os.path.isabs(moved):
        for root in stays.former_roots(places.workspace.home, places.workspace.project):
            left_behind = os.path.join(config, "projects", _key(root, config), "memory")
            if left_behind != folder:
                yield from places.at(left_behind, TOPICS)  # of no host, since Claude Code itself no longer loads it


def _may_move(places: Places, path: str) -> bool:
    """Settings that came with a repository could aim the folder at anything, so they need the person's trust."""
    workspace = places.workspace
    if not (workspace and workspace.project) or workspace.trust.granted:
        return True
    if not path.endswith(".local.json") or os.path.islink(path) or os.path.islink(os.path.dirname(path)):
        return False
    # The hook has no time to run git, whose index spells out the path of each committed file.
    project = workspace.project
    try:
        with open(os.path.join(project.checkout.folder if project.checkout else project.root, "index"), "rb") as file:
            index = file.read()
    except OSError:  # nothing has been committed
        return True
    return (b"local.json\0" if index.startswith(_SHORTENED_PATHS) else b".claude/settings.local.json\0") not in index


def _repository(places: Places) -> str:
    """The folder that Claude Code files the memory under, which a repository's worktrees share."""
    workspace = places.workspace
    if not workspace:
        return ""
    checkout = workspace.project.checkout if workspace.project else None
    if checkout and os.path.basename(checkout.common) == ".git" and checkout.is_genuine:
        return os.path.dirname(checkout.common)
    return places.root or workspace.folder or ""


def as_key(folder: str) -> str:
    """What it files a folder's memory under. It replaces UTF-16 units, of which some characters take two."""
    return "".join(c if c.isascii() and c.isalnum() else "--" if c > "\uffff" else "-" for c in folder)


def _key(folder: str, config: str) -> str:
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")
    if name and os.environ.get("CLAUDE_CONFIG_DIR"):
        return name
    key = as_key(folder)
    if len(key) <= _MAX_KEY:
        return key
    cut = [name for name in children(os.path.join(config, "projects")) if name.startswith(f"{key[:_MAX_KEY]}-")]
    return cut[0] if len(cut) == 1 else key[:_MAX_KEY]
