"""The hosts' records of conversations: a module for each host, which also knows how to ask it one question."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Protocol

from memjog.conversations.types import Conversation, Turn
from memjog.errors import InvalidError, NotFoundError
from memjog.extraction.programs import Program
from memjog.hosts.claude import transcripts as claude
from memjog.hosts.codex import transcripts as codex
from memjog.hosts.gemini import transcripts as gemini
from memjog.hosts.opencode import transcripts as opencode
from memjog.hosts.pi import transcripts as pi
from memjog.hosts.transcripts.lines import Record, opening


class Log(Protocol):
    """A host that keeps a file of JSON lines for each conversation."""

    def recognises(self, record: Record) -> bool:
        """Whether only this host writes such a line."""

    def folder(self, path: str) -> str:
        """Where the conversation took place; empty if the file does not say."""

    def turns(self, path: str, after: str) -> Iterator[Turn]:
        """What the person and the agent said to each other, and nothing else."""

    def paths(self) -> list[str]:
        """Its transcripts, of every project."""


_LOGS: dict[str, Log] = {"claude": claude, "codex": codex, "gemini": gemini, "pi": pi}
_PROGRAMS: dict[str, Callable[[], Program]] = {
    "claude": claude.one_shot,
    "pi": pi.one_shot,
    "codex": codex.one_shot,
    "gemini": gemini.one_shot,
    "opencode": opencode.one_shot,
}
"""The cheapest to ask first."""


def load(path: str, session: str = "", host: str = "") -> list[Conversation]:
    """The conversations in a file: one, or for opencode's database all that are not narrowed out by `session`."""
    path = os.path.realpath(path)
    if not os.path.isfile(path):
        raise NotFoundError(f"There is no transcript file {path}. `memjog extract --past` finds this project's.")
    if opencode.is_database(path):
        return [each for each in opencode.in_database(path) if session in ("", each.session)]
    for record in opening(path):
        for name, log in _LOGS.items():
            if log.recognises(record):
                return [_logged(name, path)]
    if opencode.is_export(path):
        return [opencode.exported(path)]
    if host in _LOGS:
        return [_logged(host, path)]
    if not os.path.getsize(path):
        return []
    raise InvalidError(f"{path} is not a transcript of {', '.join(_PROGRAMS)}. Give the file as the agent wrote it.")


def find(is_wanted: Callable[[str], bool], on_fault: Callable[[Exception], object]) -> list[Conversation]:
    """The conversations that took place in the wanted folders, oldest first.

    A file that cannot be opened may be any project's, so it goes to `on_fault` and holds up no other.
    """
    found: list[Conversation] = []
    is_wanted = cache(is_wanted)
    for host, paths in [*((name, log.paths()) for name, log in _LOGS.items()), ("opencode", opencode.paths())]:
        for path in filter(os.path.isfile, map(os.path.realpath, paths)):
            try:
                found += [_logged(host, path)] if host in _LOGS else opencode.in_database(path)
            except (OSError, InvalidError) as error:
                on_fault(error)
    return sorted((each for each in found if each.folder and is_wanted(each.folder)), key=lambda each: each.modified)


def one_shot(host: str) -> Program:
    """How to ask this host a question. For one that has no such mode, or for none, the first that is installed."""
    if host not in _PROGRAMS:
        host = next(filter(shutil.which, _PROGRAMS), "")
    if not host:
        raise NotFoundError(f"None of {', '.join(_PROGRAMS)} is on the PATH. Set another `extract_model`.")
    return _PROGRAMS[host]()


def _logged(host: str, path: str) -> Conversation:
    log = _LOGS[host]
    folder = log.folder(path)
    folder = folder if os.path.isabs(folder) and folder.isprintable() else ""
    return Conversation(host, path, partial(log.turns, path), folder=folder, modified=os.path.getmtime(path))
