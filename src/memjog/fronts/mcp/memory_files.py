"""The commands of Claude's memory tool, which sees memory as text files under /memories.

A file is a memory's text, without its frontmatter. So the model can change no surface, gate or rule from here.
"""

from __future__ import annotations

import posixpath
from contextlib import suppress
from dataclasses import replace

from memjog.errors import AmbiguousError, InvalidError, NotFoundError
from memjog.fronts.mcp import pages
from memjog.fronts.mcp.calls import Operations, Tool
from memjog.fronts.mcp.tools import text
from memjog.memory.record import Memory
from memjog.memory.text import counted, fold, shorten
from memjog.runs.frame import defused, line
from memjog.store.outcome import Outcome

_ROOT = "/memories"
_MOST_LISTED = 200


def view(memory: Operations, path: str, view_range: list[object] | None = None) -> str:
    if found := _file(memory, path):
        return _numbered(found, view_range)
    inside = _folder(memory, path, limit=_MOST_LISTED + 1) if _name(path) else memory.list(limit=_MOST_LISTED + 1)
    entries = [f"{line(_path(each.name))}\t{line(shorten(each.preview, 160))}" for each in inside if not each.shadowed]
    if not entries:
        return f"{_ROOT} is empty."
    shown = pages.fitting(entries[:_MOST_LISTED])
    return pages.listing(shown, "There are more. View a folder to see its files." if len(shown) < len(entries) else "")


def create(memory: Operations, path: str, file_text: str) -> Outcome:
    if old := _file(memory, path):
        return _rewritten(memory, old, file_text)
    name = _name(path)
    if not name:
        raise InvalidError(f"{_ROOT} is a folder. Give the path of a file in it.")
    return memory.save(file_text, name=name)


def str_replace(memory: Operations, path: str, old_str: str, new_str: str = "") -> Outcome:
    old = _existing(memory, path)
    count = f"{old.body}\n".count(old_str)
    if count != 1:
        raise InvalidError(f"`old_str` must be in {path} once, and is there {count} times. Nothing was replaced.")
    return _rewritten(memory, old, f"{old.body}\n".replace(old_str, new_str))


def insert(memory: Operations, path: str, insert_line: int, insert_text: str) -> Outcome:
    old = _existing(memory, path)
    lines = old.body.split("\n")
    if insert_line > len(lines):
        raise InvalidError(f"`insert_line` is from 0 to {len(lines)} in {path}.")
    lines.insert(insert_line, insert_text.removesuffix("\n"))
    return _rewritten(memory, old, "\n".join(lines))


def delete(memory: Operations, path: str) -> Outcome:
    return _as_one([memory.delete(each.name, scope=each.scope) for each in _files(memory, path)])


def rename(memory: Operations, old_path: str, new_path: str) -> Outcome:
    depth = _name(old_path).count("/") + 1
    moves = [
        (each, posixpath.join(_name(new_path), *each.name.split("/")[depth:])) for each in _files(memory, old_path)
    ]
    if taken := next((name for _, name in moves if _file(memory, f"{_ROOT}/{name}")), None):
        raise InvalidError(f"{_path(taken)} exists already. Nothing was renamed.")
    return _as_one([memory.move(each.name, name, scope=each.scope) for each, name in moves])


def _name(path: str) -> str:
    """Empty for the root."""
    if not f"{path}/".startswith(f"{_ROOT}/") or ".." in path.split("/"):
        raise InvalidError(f"A path starts with {_ROOT} and has no `..`, unlike `{shorten(path, 80)}`.")
    return path.removeprefix(_ROOT).strip("/").removesuffix(".md")


def _path(name: str) -> str:
    """A file that the model called notes.txt keeps that name for it."""
    return f"{_ROOT}/{name}{'' if posixpath.splitext(name)[1] else '.md'}"


def _file(memory: Operations, path: str) -> Memory | None:
    """`read` also takes a title or the end of a name, and a path must not."""
    if name := _name(path):
        with suppress(NotFoundError, AmbiguousError):
            found = memory.read(name)
            return found if fold(found.name) == fold(name) and found.scope != "builtin" else None
    return None


def _existing(memory: Operations, path: str) -> Memory:
    if found := _file(memory, path):
        return found
    raise NotFoundError(f"There is no file {shorten(path, 200)}. View {_ROOT} for those that there are.")


def _folder(memory: Operations, path: str, limit: int | None = None) -> list[Memory]:
    name = _name(path)
    if not name:
        raise InvalidError(f"{_ROOT} itself cannot be deleted or renamed.")
    return memory.list(category=name, limit=limit) or [_existing(memory, path)]


def _files(memory: Operations, path: str) -> list[Memory]:
    found = _file(memory, path)
    return [found] if found else [each for each in _folder(memory, path) if not each.shadowed]


def _numbered(found: Memory, view_range: list[object] | None) -> str:
    lines = found.body.split("\n")
    match view_range or [1, -1]:
        case [int(first), int(last)] if 1 <= first <= len(lines) and (last == -1 or last >= first):
            wanted = lines[first - 1 : None if last == -1 else last]
        case _:
            raise InvalidError(f"`view_range` is a first and a last line, from 1 to {len(lines)}; -1 is the end.")
    numbered = (f"{n:6}\t{defused(each[: pages.BODY_BYTES])}" for n, each in enumerate(wanted, first))
    shown = pages.fitting(numbered, pages.BODY_BYTES)
    notes = []
    if len(shown) < len(wanted):
        notes.append(f"There is more. View again from line {first + len(shown)}.")
    if any(len(each) > pages.BODY_BYTES for each in wanted):
        notes.append(f"A line is cut at {pages.BODY_BYTES} characters.")
    return pages.listing(shown, " ".join(notes))


def _rewritten(memory: Operations, old: Memory, body: str) -> Outcome:
    return memory.save(body, name=old.name, scope=old.scope, revision=old.revision)


def _as_one(outcomes: list[Outcome]) -> Outcome:
    first, *others = outcomes
    alike = sum(other.status == first.status for other in others)
    notes = [f"The same goes for {counted(alike, 'other memory')}."] if alike else []
    unlike = [other.message for other in others if other.status != first.status]
    return replace(first, notes=(*first.notes, *notes, *unlike))


COMMANDS = (
    Tool("view", "", view, {"path": text(), "view_range": {"type": "array"}}, ("path",)),
    Tool("create", "", create, {"path": text(), "file_text": text()}, ("path", "file_text")),
    Tool("str_replace", "", str_replace, {"path": text(), "old_str": text(), "new_str": text()}, ("path", "old_str")),
    Tool(
        "insert",
        "",
        insert,
        {"path": text(), "insert_line": {"type": "integer"}, "insert_text": text()},
        ("path", "insert_line", "insert_text"),
    ),
    Tool("delete", "", delete, {"path": text()}, ("path",)),
    Tool("rename", "", rename, {"old_path": text(), "new_path": text()}, ("old_path", "new_path")),
)
"""The model knows these from its training, so they need no descriptions."""
