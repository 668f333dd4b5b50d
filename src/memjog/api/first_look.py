"""What is here for memjog to start from, for someone who has saved nothing yet."""

from __future__ import annotations

import os
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from memjog import hosts
from memjog.api import Memjog
from memjog.errors import MemjogError
from memjog.formats.claude import IN_THE_REPOSITORY
from memjog.host_names import HOSTS, ROOT_INSTRUCTION_FILES
from memjog.memory.text import counted, listed

_SECONDS_TO_COUNT = 1.0
_SUGGEST = "type `/memjog suggest` in your agent. It reads {} and proposes what to keep, for you to approve."


@dataclass(frozen=True)
class FirstLook:
    """`found` has a phrase for each kind of thing. `next_step` follows "Next: ", and is empty if nothing was found."""

    found: list[str]
    next_step: str


def first_look(memjog: Memjog) -> FirstLook:
    conversations, instructions, notes = _conversations(memjog), _instructions(memjog), _notes(memjog)
    found = [phrase for phrase in (conversations, instructions) if phrase]
    if waiting := len(memjog.inbox.list()):
        next_step = f"run `memjog review`, to settle the {counted(waiting, 'proposal')} waiting for you."
    elif found:
        readable = {"the conversations": conversations, "the instructions": instructions}
        next_step = _SUGGEST.format(" and ".join(what for what, is_here in readable.items() if is_here))
        if not memjog.overview.plugged_agents():
            next_step = f"run `memjog install`, and then {next_step}"
    else:
        commands = list(notes.values())
        return FirstLook(list(notes), f"run `{commands[0]}`." if commands else "")
    return FirstLook(found + [f"{phrase} (`{command}`)" for phrase, command in notes.items()], next_step)


def _conversations(memjog: Memjog) -> str:
    counts, deadline, more = Counter[str](), time.monotonic() + _SECONDS_TO_COUNT, ""
    with suppress(MemjogError, OSError):  # recall is off, or this caller may not use it
        for conversation, _ in memjog.conversations.streams():
            if counts and time.monotonic() > deadline:
                more = "more than "
                break
            counts[conversation.host] += 1
    if not counts:
        return ""
    titles = ", ".join(_title(host) for host, _ in counts.most_common())
    return f"{more}{counted(counts.total(), 'past conversation')} ({titles})"


def _instructions(memjog: Memjog) -> str:
    """Only a project's own can be restated."""
    own = [file.path for file in memjog.instructions() if file.level in ("project", "nested")]
    paths = [os.path.relpath(path, memjog.overview.project() or None).replace(os.sep, "/") for path in own]
    return f"{counted(len(paths), 'instruction file')} ({listed(paths, 4)})" if paths else ""


def _notes(memjog: Memjog) -> dict[str, str]:
    """A phrase for each tool's memory that is neither linked nor imported, with the command that brings it in."""
    counts: Counter[tuple[str, bool]] = Counter()
    with suppress(MemjogError, OSError):  # `import` itself says what is wrong
        for item in memjog.sources.import_(user=True).items:
            if item.action == "create" and item.source not in ROOT_INSTRUCTION_FILES:  # those are named already
                counts[item.format, item.source.startswith(f"{IN_THE_REPOSITORY}/")] += 1
    notes = {}
    for (format, is_in_repository), count in counts.most_common():
        place = f"in {IN_THE_REPOSITORY}" if is_in_repository else f"that {_title(format)} keeps"
        command = f"memjog link {format}" if format in HOSTS else f"memjog import {format} --user"
        notes[f"{counted(count, 'note')} {place}"] = command
    return notes


def _title(tool: str) -> str:
    return hosts.load(tool).facts.title if tool in HOSTS else tool
