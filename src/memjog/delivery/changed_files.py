"""The files that the work at hand has changed. It runs git, and so is for a briefing alone."""

from __future__ import annotations

import os
from contextlib import suppress

from memjog.store import git

_MOST_FILES = 30
_MOST_COMMITS = 10
_MOST_COMPARED = 2_000
_SECONDS = 1.0


def changed_files(root: str, branch: str) -> list[str]:
    """From the root: the latest of those that are not committed, and then those of the commits on any `branch` alone.

    There are none where git is missing or slow.
    """
    if not os.path.exists(os.path.join(root, ".git")):
        return []
    files: list[str] = []
    with suppress(git.GitError):
        entries = _listed(root, "status", "--porcelain", "--untracked-files=all", "--ignore-submodules")
        files += sorted((entry[3:] for entry in entries[:_MOST_COMPARED]), key=lambda file: -_modified(root, file))
        if branch:
            others = [f"--exclude={branch}", "--branches", f"--exclude=*/{branch}", "--remotes"]
            log = ["log", f"-{_MOST_COMMITS}", "--name-only", "--format=", "--ignore-missing"]
            files += _listed(root, *log, "HEAD", "--not", *others)
    return list(dict.fromkeys(files))[:_MOST_FILES]


def _listed(root: str, command: str, *arguments: str) -> list[str]:
    printed = git.run(root, command, "-z", "--no-renames", *arguments, timeout=_SECONDS)
    return [entry for entry in printed.decode(errors="replace").split("\0") if entry]


def _modified(root: str, file: str) -> float:
    try:
        return os.lstat(os.path.join(root, file)).st_mtime
    except OSError:
        return 0
