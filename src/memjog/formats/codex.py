"""Codex: the summary and the handbook that it distils from its sessions."""

from __future__ import annotations

import os
import re

from memjog.formats.source import INSTRUCTIONS, NOTES, SECTIONS, TOPICS, file_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.source import Places, Source

_GRAMMARS = {"memory_summary.md": NOTES, "MEMORY.md": SECTIONS}


def find(places: Places) -> Iterator[Source]:
    home = places.in_home(".codex", "CODEX_HOME")
    yield from places.of_project("AGENTS.md", INSTRUCTIONS)
    yield from _distilled(places, os.path.join(home, "memories"), "user")
    yield from places.of_person(os.path.join(home, "AGENTS.md"), INSTRUCTIONS)


def given(places: Places, path: str) -> Iterator[Source]:
    if not os.path.isdir(path):
        return places.at(path, SECTIONS if os.path.basename(path).lower() == "memory.md" else NOTES)
    found = list(_distilled(places, path, "local")) or list(_distilled(places, os.path.join(path, "memories"), "local"))
    return iter(found) if found else places.at(path, TOPICS)


def _distilled(places: Places, folder: str, scope: str) -> Iterator[Source]:
    """The rest of that folder is raw material: notes on single sessions, which these two sum up."""
    if not os.path.isdir(folder):
        return
    for name, grammar in _GRAMMARS.items():
        is_loaded = grammar == NOTES and _is_switched_on(os.path.dirname(folder))
        yield from places.at(file_in(folder, name), grammar, scope, host="codex" if is_loaded else "")


def _is_switched_on(home: str) -> bool:
    """Codex gives its model the summary only with that feature on. The hook has no time to parse TOML."""
    try:
        with open(os.path.join(home, "config.toml"), "rb") as file:
            return bool(re.search(rb"(?m)^[ \t]*(?:features\.)?memories[ \t]*=[ \t]*true\b", file.read()))
    except OSError:
        return False
