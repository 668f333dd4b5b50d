"""What git knows of the files, symbols and scripts that a project used to have."""

from __future__ import annotations

import os
import posixpath
import re
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from memjog.citations import definitions
from memjog.citations.parsing import SYMBOL
from memjog.citations.project_files import ProjectFiles

# Plumbing-like output whatever the person's settings, and no program that a repository names is run.
_PLAIN = ("--relative", "--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules")
_PATCH = ("-p", "-U0", "--no-renames", "--diff-filter=MD", "--src-prefix=a/", "--dst-prefix=b/")
_NO_PROSE = ("--", ".", ":(exclude)*.md", ":(exclude)*.lock", ":(exclude)*-lock.*", ":(exclude)*.svg")
_NOTES = ("*.md", "*.mdc", "*.txt", "*.json*", ".*rules")
_COMMIT = "--format=%x01%ct %h"


@dataclass(frozen=True)
class Removal:
    """Something leaving a file, or a file leaving its path. `commit` is empty if that is not committed yet."""

    file: str
    at: float
    commit: str
    moved_to: str = ""
    likeness: int = 0
    """In percent, how like its old self a moved file is. git calls it moved from 50 up."""
    is_repeated: bool = False
    """Whether a file had left the same path before, so that the path has stood for more than one."""


@dataclass(frozen=True)
class Version:
    """A file's text as one commit left it."""

    commit: str
    at: float
    blob: str


def removed_files(tree: ProjectFiles, commits: int, *, renames: bool = False) -> dict[str, Removal]:
    """The latest removal from each path, within so many commits that have one."""
    options = (*_PLAIN, "-z", "--name-status", "--diff-filter=DR", "-M" if renames else "--no-renames")
    found: dict[str, Removal] = {}
    for at, commit, text in _changes(tree, commits, *options, "--"):
        fields = iter(text.strip("\0\n").split("\0"))
        for status, file in zip(fields, fields, strict=False):
            move = (next(fields), int(status[1:])) if status.startswith("R") else ("", 0)
            found[file] = replace(found[file], is_repeated=True) if file in found else Removal(file, at, commit, *move)
    return found


def removed_definitions(tree: ProjectFiles, wanted: Collection[str], commits: int) -> Iterator[tuple[str, Removal]]:
    """Those of the cited symbols and scripts whose definition was taken out of a file, latest first."""
    pending = set(wanted)
    names = {citation.partition(" ")[2] for citation in wanted if citation.startswith(SYMBOL)}
    if not pending:
        return
    for at, commit, patch in _changes(tree, commits, *_PLAIN, *_PATCH, *_NO_PROSE):
        for section in patch.split("\ndiff --git "):
            tree.time_left()
            header = re.search(r"(?m)^--- a/(.*?)\t?$", section)
            if not header:
                continue
            file, lines = header[1], "\n".join(re.findall(r"\n-(.*)", section[header.end() :]))
            symbols = definitions.symbols_in(lines, names) if definitions.is_code(file) else {}
            cited = {f"{SYMBOL} {name}" for name, is_defined in symbols.items() if is_defined}
            if kind := definitions.manifest_kind(file):
                cited |= {f"{kind} {name}" for name in definitions.scripts_in_part(kind, lines)}
            yield from ((citation, Removal(file, at, commit)) for citation in cited & pending)
            pending -= cited
        if not pending:
            return


def versions_in(tree: ProjectFiles, folder: str, commits: int) -> dict[str, list[Version]]:
    """The versions of each file directly in a folder, latest first, followed through renames within it."""
    pattern = "".join(f"\\{mark}" if mark in "*?[\\" else mark for mark in posixpath.join(folder, ""))
    options = (*_PLAIN, "-z", "--raw", "--no-abbrev", "-M", "--diff-filter=AMR", "--")
    found: dict[str, list[Version]] = {}
    renamed_to: dict[str, list[str]] = {}
    for at, commit, text in _commits(tree, commits, *options, *(f":(glob){pattern}{each}" for each in _NOTES)):
        fields = iter(text.strip("\0\n").split("\0"))
        for change, old in zip(fields, fields, strict=False):
            *_, blob, status = change.split()
            file = next(fields) if status.startswith("R") else old
            names = [file, *renamed_to.get(file, ())]
            for name in names:
                found.setdefault(name, []).append(Version(commit, at, blob))
            if old != file:
                renamed_to[old] = names
    return found


def churn(tree: ProjectFiles, since: float) -> dict[str, list[tuple[float, int]]]:
    """For each file, when it was edited and in how many lines."""
    found: dict[str, list[tuple[float, int]]] = {}
    options = (*_PLAIN, "-z", "--numstat", "--no-renames", "--diff-filter=M", "--")
    for at, commit, text in _changes(tree, 5_000, *options, since=since):
        for added, removed, file in re.findall(r"(\d+)\t(\d+)\t([^\0]+)", text):
            if commit or tree.exists(file):
                edited = at if commit else os.lstat(os.path.join(tree.root, file)).st_mtime
                found.setdefault(file, []).append((edited, max(int(added), int(removed))))
    return found


def _changes(tree: ProjectFiles, commits: int, *options: str, since: float = 0) -> Iterator[tuple[float, str, str]]:
    """The time, id and diff of what is not committed, and then of each commit, going back."""
    yield time.time(), "", os.fsdecode(tree.git("diff", "HEAD", *options))
    yield from _commits(tree, commits, *options, since=since)


def _commits(tree: ProjectFiles, commits: int, *options: str, since: float = 0) -> Iterator[tuple[float, str, str]]:
    recent = [f"--max-age={int(since)}"] if since > 0 else []
    log = os.fsdecode(tree.git("log", _COMMIT, f"--max-count={commits}", "--no-follow", *recent, *options))
    pieces = re.split(r"(?:^|(?<=[\n\0]))\x01(\d+) (\w+)", log)
    for at, commit, text in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        yield int(at), commit, text
