"""All the projects that Claude Code has memory of."""

from __future__ import annotations

import os
from contextlib import suppress

from memjog.formats.claude import as_key
from memjog.formats.source import Places
from memjog.store.files import children


def stores(places: Places) -> dict[str, str]:
    """Each folder of auto memory that holds notes, with the folder that it is about, or nothing if that is gone."""
    projects = os.path.join(places.in_home(".claude", "CLAUDE_CONFIG_DIR"), "projects")
    folders = {key: os.path.join(projects, key, "memory") for key in children(projects)}
    top = os.path.abspath(os.sep)
    return {
        path: _folder_for(key, top) for key, path in folders.items() if any(n.endswith(".md") for n in children(path))
    }


def _folder_for(key: str, start: str) -> str:
    """A key has a hyphen for each character that is no letter or digit, so only the disk can tell which it was."""
    if as_key(start) == key:
        return start
    with suppress(OSError):
        for path in sorted(os.path.join(start, name) for name in os.listdir(start)):
            is_on_the_way = f"{key}-".startswith(f"{as_key(path)}-") and os.path.isdir(path)
            found = _folder_for(key, path) if is_on_the_way else ""
            if found:
                return found
    return ""
