"""Instruction files (AGENTS.md and its kin). They are not memory: memjog points to them and never writes them."""

from __future__ import annotations

import os

from memjog.host_names import INSTRUCTION_FILES, ROOT_INSTRUCTION_FILES
from memjog.memory.text import listed
from memjog.runs.frame import line
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterator

    from memjog.rules.calls import Call
    from memjog.store.workspace import Workspace

_OF_FX = ".fx/AGENTS.md"
"""fx is no host, but its users keep their own instructions there."""
_VENDORED = {"node_modules", ".git", ".venv", "site-packages"}
_MOST_NAMED = 6


class InstructionFile:
    """`level` is `global`, `ancestor`, `project` or `nested`. One that is not `trusted` is not to be loaded."""

    def __init__(self, path: str, level: str, *, trusted: bool) -> None:
        self.path, self.level, self.trusted = path, level, trusted

    def to_json(self) -> dict[str, str | bool]:
        return {"path": self.path, "level": self.level, "trusted": self.trusted}


def global_files(workspace: Workspace) -> dict[str, str]:
    """The person's own files, which apply everywhere: where each is, by its usual path from their home folder."""
    return workspace.global_instructions() | {_OF_FX: os.path.normpath(os.path.expanduser(f"~/{_OF_FX}"))}


def applying(workspace: Workspace, folder: str | None) -> list[InstructionFile]:
    """Those that apply in a folder, from the global to the narrowest."""
    paths = filter(_has_text, global_files(workspace).values())
    found = [InstructionFile(path, "global", trusted=True) for path in paths]
    if folder:
        found += [file for step in _descent(os.path.realpath(folder)) for file in _in_folder(workspace, step)]
    return found


def at_start(workspace: Workspace, loads: Callable[[str], bool] | None, seen: dict[str, None]) -> list[str]:
    """Lines for the briefing. `seen` takes note of the folders dealt with."""
    if workspace.caller.scopes is not None:
        return []
    if workspace.folder:
        seen.update(dict.fromkeys(_descent(os.path.realpath(workspace.folder))))
    return _pointers(workspace, applying(workspace, workspace.folder), loads)


def on_moving(workspace: Workspace, loads: Callable[[str], bool] | None) -> list[str]:
    """Lines for the files at the root of a project that the context did not start in."""
    if not workspace.project or workspace.caller.scopes is not None:
        return []
    return _pointers(workspace, _in_folder(workspace, workspace.project.root), loads)


def on_touch(workspace: Workspace, call: Call, loads: Callable[[str], bool] | None, seen: dict[str, None]) -> list[str]:
    """Lines for the nested files above the paths that a call touches, the first time that it does."""
    by_folder = newly_touched(workspace, call, seen)
    seen.update(dict.fromkeys(by_folder))
    return _pointers(workspace, [file for files in by_folder.values() for file in files], loads)


def newly_touched(workspace: Workspace, call: Call, seen: Collection[str]) -> dict[str, list[InstructionFile]]:
    """Those nested files by their folders, less the folders that have been `seen`."""
    if not workspace.project or workspace.caller.scopes is not None:
        return {}
    files, root = call.files, workspace.project.root
    named = [path for path in call.places if os.path.isfile(files.absolute(path))]
    folders = [os.path.dirname(files.absolute(path)) for path in [*call.named_reads, *call.named_writes, *named]]
    steps = (step for folder in dict.fromkeys([*folders, files.folder]) for step in _descent(os.path.realpath(folder)))
    found = {}
    for step in dict.fromkeys(steps):
        is_nested = step != root and is_inside(step, root) and _VENDORED.isdisjoint(step[len(root) :].split(os.sep))
        if is_nested and step not in seen:
            found[step] = _in_folder(workspace, step)
    return {folder: here for folder, here in found.items() if here}


def _descent(folder: str) -> Iterator[str]:
    steps = [folder]
    while os.path.dirname(steps[-1]) != steps[-1]:
        steps.append(os.path.dirname(steps[-1]))
    return reversed(steps)


def _in_folder(workspace: Workspace, folder: str) -> list[InstructionFile]:
    root = workspace.project.root if workspace.project else None
    names = INSTRUCTION_FILES + ROOT_INSTRUCTION_FILES if folder == root else INSTRUCTION_FILES
    paths = list(filter(_has_text, (os.path.join(folder, *name.split("/")) for name in names)))
    if not paths:
        return []
    if root and is_inside(folder, root):
        level, trusted, bounds = "project" if folder == root else "nested", workspace.trust.granted, root
    else:
        bounds = os.path.realpath(os.path.expanduser("~"))
        level, trusted = "ancestor", is_inside(folder, bounds) and not os.path.exists(os.path.join(folder, ".git"))
    return [InstructionFile(p, level, trusted=trusted and is_inside(os.path.realpath(p), bounds)) for p in paths]


def _has_text(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def _pointers(workspace: Workspace, found: list[InstructionFile], loads: Callable[[str], bool] | None) -> list[str]:
    covered = {os.path.realpath(file.path) for file in found if loads and loads(file.path)}
    paths: dict[bool, list[str]] = {True: [], False: []}
    for file in found:
        real = os.path.realpath(file.path)
        if real not in covered:
            covered.add(real)
            inside = workspace.project and is_inside(file.path, workspace.project.root)
            shown = os.path.relpath(file.path, workspace.project.root) if workspace.project and inside else file.path
            paths[file.trusted].append(line(shown))
    sentences = {
        True: "Instruction files that apply here and that you have not been given; read them: {}.",
        False: "Instruction files not loaded, because their folder is not trusted (`memjog trust`): {}.",
    }
    return [sentences[trusted].format(_some(shown)) for trusted, shown in paths.items() if shown]


def _some(paths: list[str]) -> str:
    """The narrowest, since those win where they disagree."""
    wider = paths[:-_MOST_NAMED]
    return listed(paths[-_MOST_NAMED:] + wider, _MOST_NAMED) + (" (`memjog instructions`)" if wider else "")
