"""What can be told of a git checkout by reading its files, since running git is too slow for the hook."""

from __future__ import annotations

import os
from functools import cached_property

from memjog.memory.text import with_lf


class Checkout:
    """`common` is the git folder that a repository's worktrees share."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.folder = self.common = os.path.join(root, ".git")
        pointer = "" if os.path.isdir(self.folder) else _read(self.folder)
        if pointer.startswith("gitdir:"):
            self.folder = os.path.realpath(os.path.join(root, pointer.removeprefix("gitdir:").strip()))
            shared = _read(os.path.join(self.folder, "commondir"))
            self.common = os.path.normpath(os.path.join(self.folder, shared))

    @property
    def is_genuine(self) -> bool:
        """Whether the git folder names this checkout too. Any download can hold a `.git` that points at yours."""
        own = os.path.join(self.root, ".git")
        if self.folder == own:
            return not os.path.islink(own)
        worktree = self._config().get("core", {}).get("worktree", "")
        back = os.path.dirname(_read(os.path.join(self.folder, "gitdir"))) or worktree
        if not back:  # a separate git folder, unless it is some other checkout's own
            return os.path.basename(self.folder) != ".git"
        return os.path.realpath(os.path.join(self.folder, back)) == self.root

    @property
    def branch(self) -> str:
        """Empty when HEAD is detached."""
        head = _read(os.path.join(self.folder, "HEAD")).removeprefix("ref: ")
        if head == "refs/heads/.invalid":
            head = self._head_by_git
        return head.removeprefix("refs/heads/") if head.startswith("refs/heads/") else ""

    @cached_property
    def _head_by_git(self) -> str:
        """For a repository that keeps its refs in a reftable, where the file HEAD is only a stub."""
        from memjog.store import git

        try:
            return os.fsdecode(git.run(self.root, "symbolic-ref", "--quiet", "HEAD", timeout=5)).strip()
        except git.GitError:
            return ""

    def previous_branch(self) -> str | None:
        """None if there was none. Only git can tell, so this is slow."""
        from memjog.store import git

        try:
            ref = os.fsdecode(git.run(self.root, "rev-parse", "--symbolic-full-name", "@{-1}", timeout=5)).strip()
        except git.GitError:
            return None
        return ref.removeprefix("refs/heads/") or None

    @property
    def remote(self) -> str:
        """`origin`, else the first remote, the same for each way of spelling its address."""
        config = self._config()
        urls = [keys["url"] for name, keys in config.items() if name.startswith("remote ") and "url" in keys]
        url = config.get('remote "origin"', {}).get("url") or next(iter(urls), "")
        return url and remote_address(url, os.path.dirname(self.common))

    def _config(self) -> dict[str, dict[str, str]]:
        sections: dict[str, dict[str, str]] = {}
        keys: dict[str, str] = {}
        for line in map(str.strip, _read(os.path.join(self.common, "config")).split("\n")):
            if line.startswith("["):
                keys = sections.setdefault(line[1:].partition("]")[0], {})
            elif "=" in line and not line.startswith(("#", ";")):
                key, _, value = line.partition("=")
                keys.setdefault(key.strip().lower(), value.strip().strip('"'))
        return sections


def remote_address(url: str, root: str) -> str:
    """One form for each way of spelling it, with no credentials. A relative path is from `root`."""
    scheme, has_scheme, rest = url.partition("://")
    if has_scheme and scheme != "file":
        host, _, path = rest.partition("/")
        host = host.rpartition("@")[2].partition(":")[0]
    elif not has_scheme and url.partition("/")[0].find(":") > 1:  # git@host:path, but not C:\path
        host, _, path = url.partition(":")
        host = host.rpartition("@")[2]
    else:
        local = os.path.realpath(os.path.join(root, os.path.expanduser(rest or url)))
        return local.replace(os.sep, "/").removesuffix("/.git")
    return f"{host}/{path.partition('?')[0].strip('/').removesuffix('.git')}".lower()


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return with_lf(os.fsdecode(file.read(1 << 20))).strip()
    except OSError:
        return ""
