"""Gemini CLI: its folder of notes on a project, and the section that it adds to a GEMINI.md."""

from __future__ import annotations

import os
import re

from memjog.formats import fulcrum
from memjog.formats.source import INSTRUCTIONS, TOPICS, file_in, settings_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.formats.entry import SourceEntry, SourceFile
    from memjog.formats.source import Places, Source

INDEX_LIMITS = None
SECTION = "gemini added memories"


def find(places: Places) -> Iterator[Source]:
    home = os.path.join(places.in_home("", "GEMINI_CLI_HOME"), ".gemini")
    name = _project_name(home, places.root) if places.root else ""
    if name:
        yield from places.at(os.path.join(home, "tmp", name, "memory"), TOPICS, host="gemini")
    for grammar in ("gemini", INSTRUCTIONS):
        yield from places.of_project("GEMINI.md", grammar, "local", host="gemini")
        yield from places.of_person(os.path.join(home, "GEMINI.md"), grammar, host="gemini")


def given(places: Places, path: str) -> Iterator[Source]:
    file = file_in(path, "GEMINI.md")
    if os.path.isfile(file) and os.path.basename(file).lower() != "memory.md":
        return iter([*places.at(file, "gemini"), *places.at(file, INSTRUCTIONS)])
    return fulcrum.given(places, path)


def read(file: SourceFile) -> Iterator[SourceEntry]:
    from memjog.formats.entry import SourceEntry
    from memjog.formats.grammars.blocks import facts

    for block in facts(file.markdown(), []):  # the rest is read as instructions
        if block.headings and " ".join(re.findall(r"[^\W_]+", block.headings[-1][1].lower())) == SECTION:
            yield SourceEntry(block.text)


def _project_name(home: str, root: str) -> str:
    """Two projects may have one folder name, so Gemini keeps a register of the names that it gave."""
    names = settings_in(os.path.join(home, "projects.json")).get("projects")
    if isinstance(names, dict) and names:
        return os.path.basename(str(names.get(root, "")))
    return os.path.basename(root)
