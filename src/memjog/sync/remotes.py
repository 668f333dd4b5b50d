"""A remote's address, which may hold credentials, and what to tell the person when git cannot reach it."""

from __future__ import annotations

import os
import re
from urllib.parse import unquote

from memjog.errors import InvalidError

_CREDENTIALS = re.compile(r"(?<=://)[^?#]*@|(?<=\?).*")
_SSH_LOGIN = re.compile(r"ssh://[\w.-]+@[^@?]*")

# By what git, ssh or curl says, which is always in English here. The first that matches is given.
_ADVICE = {
    "IDENTIFICATION HAS CHANGED": "The server's host key has changed. Find out why before you trust the new one.",
    "Host key verification failed": "The server's host key is not known here. Check and accept it: run"
    " `git ls-remote {remote}` once, then sync again.",
    r"Permission denied \(|Too many authentication failures": "The server took none of your SSH keys, and memjog asks"
    " for no password or passphrase. Load the key with `ssh-add`, then sync again.",
    "could not read (Username|Password)": "The server wants a login, and memjog asks for none. Set up a git credential"
    " helper, log in with `git ls-remote {remote}`, then sync again.",
    "Authentication failed": "The server refused your password or token. Renew it, then sync again.",
    "certificate": "The server's certificate is not trusted here. If it is yours, name it in git's `http.sslCAInfo`.",
    "does not appear to be a git repository|[Rr]epository.* not found": "There is no repository there that you may"
    " read. Check the address, or make an empty, private one.",
    "checked out branch": "That repository has a work tree. Use one made with `git init --bare`.",
    "error: 403|remote rejected": "The server refused. Check that you may push to its branch `main`, then sync again.",
}


def checked(remote: str) -> str:
    """The address as it is remembered: a folder's path holds from anywhere."""
    remote = remote.strip()
    if not remote or remote.startswith("-") or not remote.isprintable():
        raise InvalidError("That is no git remote. Give its URL, such as git@example.com:me/memory.git, or its path.")
    is_url = remote.partition("/")[0].find(":") > 1  # not C:\path
    return remote if is_url else os.path.abspath(os.path.expanduser(remote))


def shown(remote: str) -> str:
    """The address without whatever could be a credential."""
    return _CREDENTIALS.sub("", remote).removesuffix("?") if _may_hold_credentials(remote) else remote


def folder(remote: str) -> str:
    """Where the remote is on this machine; empty if it is elsewhere."""
    path = unquote(remote.removeprefix("file://")) if remote.startswith("file://") else remote
    return path if os.path.isabs(path) else ""


def scrubbed(text: str, remote: str) -> str:
    """A credential need not look like one, so it is taken out of the text by what it is."""
    found = _CREDENTIALS.findall(remote) if _may_hold_credentials(remote) else []
    parts = {part for each in found for part in re.split("[:@&=/]", each) if len(part) > 5}
    pieces = text.replace(remote, shown(remote)).split(shown(remote))  # a user's name is often in the path too
    for part in sorted(parts | set(map(unquote, parts)), key=len, reverse=True):
        pieces = [piece.replace(part, "[redacted]") for piece in pieces]
    return shown(remote).join(pieces)


def advice(complaint: str, remote: str) -> str:
    """The cause of what git complains of, and the next step."""
    complaint = complaint.replace(shown(remote), "")
    fitting = (text for sign, text in _ADVICE.items() if re.search(sign, complaint))
    return next(fitting, "Check the address and the network, then sync again.").format(remote=shown(remote))


def uses_another_hash(complaint: str) -> bool:
    """Whether git says that one side names its objects by SHA-1 and the other by SHA-256."""
    signs = "mismatched algorithms|support this repository's hash algorithm|unexpected capabilities"
    return bool(re.search(signs, complaint))


def _may_hold_credentials(remote: str) -> bool:
    """Over HTTP a token can stand where the user's name does. Over SSH it cannot."""
    return "://" in remote and not _SSH_LOGIN.fullmatch(remote)
