"""The lines of the instruction files that apply here, each under the name by which it can be given an overlay."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from memjog.errors import InvalidError
from memjog.formats.source import INSTRUCTIONS
from memjog.memory.names import checked_name
from memjog.memory.record import Memory
from memjog.memory.text import fold
from memjog.sources import locating
from memjog.sources.line_overlays import named, read_lines
from memjog.sources.line_scope import LineScope
from memjog.sources.links import line_scope
from memjog.store.files import is_inside
from memjog.store.workspace import Workspace


def lines(workspace: Workspace, scope: str | None = None) -> list[Memory]:
    """In the files' order, with their overlays. A project's lines are in `local`, or in `project` if that is named."""
    if workspace.caller.scopes is not None:
        return []
    found: dict[str, list[Memory]] = {}
    for source in locating.in_usual_places(workspace, [INSTRUCTIONS]):
        name = "user" if source.is_personal else "project" if scope == "project" else "local"
        place = line_scope(workspace, workspace.scope(name))
        if scope in (None, name) and is_inside(source.path, place.root):
            found.setdefault(os.path.realpath(source.path), list(_lines_of(source.path, place)))
    return [line for of_file in found.values() for line in of_file]


def find(workspace: Workspace, name: str, scope: str | None = None) -> Memory | None:
    """The line of this full name, if there is one."""
    if not any(part.startswith(("agents", "claude", "gemini")) for part in fold(name).split("/")[-2:-1]):
        return None  # which spares a walk through the project for any other name
    return next((line for line in lines(workspace, scope) if fold(line.name) == fold(name)), None)


def _lines_of(path: str, scope: LineScope) -> Iterator[Memory]:
    category = scope.category_of(path)
    try:
        checked_name(f"{category}/line")
    except InvalidError:
        return
    files = [file for file in scope.scan().stamps if file.rpartition("/")[0] == category]
    overlaid = {line.origin["position"]: line for loaded in scope.load(files, {}) for line in loaded.memories}
    taken = {fold(file.removesuffix(".md")) for file in files}
    for line in read_lines(path, scope.root).memories:
        name = f"{category}/{line.name.rpartition('/')[2]}"
        if line.origin["position"] not in overlaid and fold(name) in taken:
            name += f"-{line.revision[:6]}"
        taken.add(fold(name))
        yield replace(overlaid.get(line.origin["position"]) or named(line, name), scope=scope.name, source=INSTRUCTIONS)
