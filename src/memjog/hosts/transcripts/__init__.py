"""The hosts' records of conversations. A host that has a module `transcripts` has a reader: that module."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace

from memjog import hosts
from memjog.conversations.types import Conversation, Sweep
from memjog.errors import InvalidError, NotFoundError
from memjog.extraction.one_shot import Program
from memjog.hosts.transcripts import silence
from memjog.hosts.transcripts.reader import Reader


def files(folder: str) -> Iterator[tuple[str, str]]:
    """Each transcript, after its host."""
    readers: dict[str, Reader] = hosts.readers()
    return ((host, path) for host, reader in readers.items() for path in reader.paths(folder))


def opened(host: str, path: str) -> list[Conversation]:
    """The conversations in one of the host's files. Raises OSError or InvalidError if it cannot be read."""
    reader: Reader = hosts.readers()[host]
    return [
        silence.reported(each if os.path.isabs(each.folder) and each.folder.isprintable() else replace(each, folder=""))
        for each in reader.conversations(path)
    ]


def sweep(host: str, path: str, root: str) -> Sweep | None:
    """How the host deletes this transcript for its age; None if it does not, or does so as the person has asked."""
    reader = hosts.readers().get(host)
    return reader.sweep(path, root) if reader and hasattr(reader, "sweep") else None


def load(path: str, session: str = "", host: str = "") -> list[Conversation]:
    """The conversations in a file of any host. Of a file that holds many, `session` picks one."""
    path = os.path.realpath(path)
    if not os.path.isfile(path):
        raise NotFoundError(f"There is no transcript file {path}. `memjog extract --past` finds this project's.")
    readers: dict[str, Reader] = hosts.readers()
    # A later host that borrows an earlier one's format knows it by narrower signs, so it comes first.
    claimants = [name for name, reader in reversed(readers.items()) if reader.recognises(path)]
    if claimants[1:] and host not in claimants:  # hosts that share a format are told apart by where the file lies
        claimants.sort(key=lambda name: path not in map(os.path.realpath, readers[name].paths("")))
    owner = claimants[0] if claimants and host not in claimants else host
    if owner in readers:
        return [each for each in opened(owner, path) if not each.shares_file or session in ("", each.session)]
    if not os.path.getsize(path):
        return []
    raise InvalidError(f"{path} is not a transcript of {', '.join(readers)}. Give the file as the agent wrote it.")


def one_shot(host: str) -> Program:
    """How to ask this host a question. For one that has no such mode, or for none, the cheapest that is installed."""
    import shutil

    programs: dict[str, Program] = {
        name: reader.one_shot() for name, reader in hosts.readers().items() if hasattr(reader, "one_shot")
    }
    if host in programs:
        return programs[host]
    if installed := [program for program in programs.values() if shutil.which(program.command[0])]:
        return min(installed, key=lambda program: program.overhead)
    raise NotFoundError(f"None of {', '.join(programs)} is on the PATH. Set another `extract_model`.")
