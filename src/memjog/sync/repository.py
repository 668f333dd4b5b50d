"""The bare repository in memjog's home, and the remote behind it."""

from __future__ import annotations

import glob
import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from memjog.store import files, git
from memjog.sync import remotes

BRANCH = "main"
_FETCHED = "refs/remotes/origin/"
_BRANCHES = f"+refs/heads/*:{_FETCHED}*"
_OUTGOING = "refs/heads/outgoing"
_TIMEOUT_SECONDS = 120
_SILENCE_SECONDS = 20


@dataclass(frozen=True, slots=True)
class Blob:
    """One file of a commit. A link or a submodule is not `regular`."""

    id: str
    size: int
    regular: bool


def is_damaged(folder: str) -> bool:
    """Whether git finds fault with the repository itself, as it may after a power cut."""
    try:
        git.run(folder, "--git-dir=.", "fsck", "--no-dangling", "--no-progress", timeout=_TIMEOUT_SECONDS)
    except git.GitError as error:
        return error.status is not None
    return False


def start_afresh(folder: str, hash_name: str) -> None:
    """The repository is only a copy of the remote, so making it anew loses nothing."""
    if os.path.isdir(folder):
        for parent, _, names in os.walk(folder):
            for name in names:
                with suppress(OSError):  # git's objects are read-only, and Windows deletes no such file
                    os.chmod(os.path.join(parent, name), 0o600)
        shutil.rmtree(folder)
    files.remove(folder)
    files.make_folder(folder)
    git.run(folder, "init", "--quiet", "--bare", "--template=", f"--object-format={hash_name}", ".")


def _name_default_branch(folder: str) -> None:
    """As a hosting service does at the first push. `git init --bare` may name `master`, and clones would be empty."""
    with suppress(git.GitError):  # which it is for a folder that is not bare
        if not git.run(folder, "--git-dir=.", "rev-parse", "--quiet", "--verify", "HEAD", ok=(0, 1)):
            git.run(folder, "--git-dir=.", "symbolic-ref", "HEAD", f"refs/heads/{BRANCH}")


class Repository:
    """Its user holds the sync lock. Only `fetch` and `push` wait for the network."""

    def __init__(self, folder: str, remote: str) -> None:
        self._folder, self._remote = folder, remote
        if not os.path.isdir(folder):
            start_afresh(folder, "sha1")
        for pattern in ("*.lock", "refs/**/*.lock"):  # left by a sync that was killed
            for path in glob.glob(pattern, root_dir=folder, recursive=True):
                files.remove(os.path.join(folder, path))
        self.hash_name = self._git("rev-parse", "--show-object-format").decode().strip()

    def blob_id(self, data: bytes | None) -> str:
        """git's id for these contents; empty for no file."""
        if data is None:
            return ""
        return hashlib.new(self.hash_name, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()

    def _git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        try:
            return git.run(self._folder, "--git-dir=.", *arguments, stdin=stdin, timeout=_TIMEOUT_SECONDS)
        except git.GitError as error:
            complaint = remotes.scrubbed(str(error).replace(f" in {self._folder}", ""), self._remote)
            raise git.GitError(complaint, error.status) from None

    def _transfer(self, *arguments: str) -> None:
        """Gives up on a server that says nothing. Outside batch mode, ssh with no terminal tries empty passwords."""
        settings = ["http.lowSpeedLimit=1", f"http.lowSpeedTime={_SILENCE_SECONDS}"]
        if not (os.environ.get("GIT_SSH") or self._git("config", "--default=", "core.sshCommand").strip()):
            settings.append(f"core.sshCommand=ssh -o BatchMode=yes -o ConnectTimeout={_SILENCE_SECONDS}")
        self._git(*(part for setting in settings for part in ("-c", setting)), *arguments)

    def fetch(self) -> dict[str, str]:
        """The last commit of each of the remote's branches."""
        self._transfer("fetch", "-q", "--prune", "--no-tags", "--no-write-fetch-head", "--", self._remote, _BRANCHES)
        listed = os.fsdecode(self._git("for-each-ref", "--format=%(refname) %(objectname)", _FETCHED))
        return dict(line.removeprefix(_FETCHED).split(" ") for line in listed.split("\n") if line)

    def push(self, commit: str) -> None:
        """Never forced, so it fails if another machine got there first."""
        self._transfer("push", "-q", "--no-follow-tags", "--", self._remote, f"{commit}:refs/heads/{BRANCH}")
        self._git("update-ref", _FETCHED + BRANCH, commit)
        if folder := remotes.folder(self._remote):
            _name_default_branch(folder)

    def descends(self, commit: str, ancestor: str) -> bool:
        try:
            self._git("merge-base", "--is-ancestor", "--end-of-options", ancestor, commit)
        except git.GitError as error:
            if error.status is None:
                raise
            return False
        return True

    def tree(self, commit: str) -> dict[str, Blob]:
        if not commit:
            return {}
        found = {}
        for row in self._git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1]:
            about, _, path = row.partition(b"\t")
            mode, _, id, size = about.decode().split()
            regular = mode.startswith("100")
            if regular and not size.isdecimal():
                raise git.GitError(f"`git ls-tree` cannot read the object {id}.", 1)
            found[path.decode("utf-8", "surrogateescape")] = Blob(id, int(size) if regular else 0, regular)
        return found

    def read(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The blobs that the repository has."""
        wanted = sorted(set(ids))
        output = self._git("cat-file", "--batch", stdin="".join(f"{id}\n" for id in wanted).encode()) if wanted else b""
        found, start = {}, 0
        for id in wanted:
            end = output.index(b"\n", start)
            head, start = output[start:end].split(), end + 1
            if head[-1] != b"missing":
                found[id] = output[start : start + int(head[-1])]
                start += len(found[id]) + 1
        return found

    def commit(self, parent: str, changes: Mapping[str, bytes | None]) -> str:
        """A commit made with no index, filter, hook or identity, so that the person's git settings play no part."""
        stream = [f"commit {_OUTGOING}\ncommitter memjog <memjog@localhost> {int(time.time())} +0000\n".encode()]
        stream += [b"data 12\nSync memory\n", f"from {parent}\n".encode() if parent else b""]
        for path, data in sorted(changes.items(), key=lambda change: change[1] is not None):
            if data is None:
                stream.append(f"D {path}\n".encode())
            else:
                stream += [f"M 100644 inline {path}\ndata {len(data)}\n".encode(), data, b"\n"]
        options = ("-c", "core.ignoreCase=false", "fast-import", "--quiet", "--force", "--done")
        self._git(*options, stdin=b"".join([*stream, b"done\n"]))
        return self._git("rev-parse", _OUTGOING).decode().strip()
