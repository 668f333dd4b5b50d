"""Which sources a format and a path stand for, and the scope that each goes to."""

from __future__ import annotations

import os
from functools import partial

from memjog import formats
from memjog.delivery.instructions import global_files
from memjog.errors import InvalidError, NotFoundError
from memjog.formats.source import INSTRUCTIONS, Places, Source
from memjog.host_names import INSTRUCTION_FILES
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

    from memjog.store.workspace import Workspace

_LEVELS = 6
"""How far above a given path its project or home folder is looked for."""


def existing(path: str | os.PathLike[str]) -> str:
    whole = os.path.abspath(os.path.expanduser(path))
    if not os.path.exists(whole):
        raise NotFoundError(f"There is no file or folder {whole}. Check the path.")
    return whole


def asked_for(workspace: Workspace, format: str | None, path: str) -> list[Source]:
    if not path:
        tools = [format] if format else [tool for tool in formats.FORMATS if tool != INSTRUCTIONS]
        sources = in_usual_places(workspace, tools)
        if format and not sources:
            raise NotFoundError(f"There is no {format} memory in its usual places. Name it with --from PATH.")
        return sources
    sources = at_path(workspace, format, path) if format else detected(workspace, path)
    if not any(not name.endswith("/") or isinstance(status, str) for s in sources for name, status in s.walk()):
        raise InvalidError(f"{path} holds no files that memjog can read as {format or 'memory'}. Check the path.")
    return sources


def in_usual_places(workspace: Workspace, tools: Sequence[str], *, deep: bool = True) -> list[Source]:
    """The tools' sources for this project and this person, the project's first. With `deep`, its packages' too."""
    root = workspace.project.root if workspace.project else ""
    places = Places("", root, os.path.expanduser("~"), workspace, deep, partial(global_files, workspace))
    return sorted(_distinct(_found(places, tools)), key=lambda source: source.is_personal)


def _found(places: Places, tools: Sequence[str]) -> Iterator[Source]:
    for tool in tools:
        places.tool = tool  # they share one walk through the project
        yield from formats.load(tool).find(places)


def known_at(workspace: Workspace, tools: Sequence[str], path: str) -> list[Source]:
    """The sources in or around the path that can be told by where they are, also in another project or home."""
    for found in _layouts(workspace, tools, path):
        sources = list(_distinct(filter(None, (_within(source, path) for source in found))))
        if any(source.grammar != INSTRUCTIONS or INSTRUCTIONS in tools or source.path == path for source in sources):
            return sorted(sources, key=lambda source: source.is_personal)
    return []


def at_path(workspace: Workspace, tool: str, path: str) -> list[Source]:
    if sources := known_at(workspace, [tool], path):
        return sources
    bound = _repository_of(path) or (os.path.realpath(path) if os.path.isdir(path) else "")
    sources = list(formats.load(tool).given(Places(tool, "", ""), path))
    for source in sources:
        source.bound = bound
    return sources


def detected(workspace: Workspace, path: str) -> list[Source]:
    """A folder that is a whole project or home may hold those of several tools."""
    from memjog.formats.detection import format_of

    tools = [tool for tool in formats.FORMATS if tool != INSTRUCTIONS]
    if os.path.basename(path) in INSTRUCTION_FILES and os.path.basename(path) != "GEMINI.md":
        return at_path(workspace, INSTRUCTIONS, path)
    return known_at(workspace, tools, path) or at_path(workspace, format_of(path), path)


def aimed(workspace: Workspace, sources: list[Source], scope: str | None) -> list[Source]:
    """The sources, each with the scope that it goes to here. Agents that must share one keep apart by name."""
    for source in sources:
        if scope and len(sources) > 1 and source.scope.startswith("agent:") and source.scope != scope:
            source.prefix = source.scope.removeprefix("agent:").partition("@")[0] + "/"
        is_ours = bool(workspace.project and source.bound == workspace.project.root)
        source.scope = scope or fitted(workspace, source.scope, committed=is_ours)
    return sources


def fitted(workspace: Workspace, scope: str, *, committed: bool) -> str:
    """The nearest scope that exists here. Only what came from this repository may be committed to it."""
    if not workspace.project:
        return outside_projects(scope)
    return scope if committed else "local" if scope == "project" else scope.replace("@project", "@local")


def outside_projects(scope: str) -> str:
    return "user" if scope in ("local", "project") else scope.partition("@")[0]


def _layouts(workspace: Workspace, tools: Sequence[str], path: str) -> Iterator[list[Source]]:
    yield in_usual_places(workspace, tools, deep=bool(workspace.project and is_inside(workspace.project.root, path)))
    folders = [path if os.path.isdir(path) else os.path.dirname(path)]
    while len(folders) < _LEVELS and os.path.dirname(folders[-1]) != folders[-1]:
        folders.append(os.path.dirname(folders[-1]))
    for folder in reversed(folders):  # `.fx/AGENTS.md` is a person's before it is that of a project named .fx
        sources = list(
            _found(Places("", folder, folder, None, folder == path, partial(global_files, workspace)), tools)
        )
        for source in sources:
            source.bound = _repository_of(source.path) or os.path.realpath(folder)
        yield sources


def _within(source: Source, path: str) -> Source | None:
    """As much of the source as the path covers."""
    if os.path.basename(path) == "MEMORY.md" and not source.only:
        path = os.path.dirname(path)  # an index stands for its folder
    for whole, given in ((source.path, path), (os.path.realpath(source.path), os.path.realpath(path))):
        if is_inside(whole, given):
            return source
        if is_inside(given, whole):
            source.only = os.path.relpath(given, whole).replace(os.sep, "/")
            return source
    return None


def _distinct(sources: Iterable[Source]) -> Iterable[Source]:
    first: dict[tuple[str, str], Source] = {}
    for source in sources:
        first.setdefault((source.path, source.grammar), source)
    return first.values()


def _repository_of(path: str) -> str:
    """The checkout that the path is spelled as being in, wherever links would take it."""
    home, folder = os.path.expanduser("~"), path
    while not (os.path.exists(os.path.join(folder, ".git")) and not os.path.islink(folder) and folder != home):
        if folder == os.path.dirname(folder):
            return ""
        folder = os.path.dirname(folder)
    return os.path.realpath(folder)
