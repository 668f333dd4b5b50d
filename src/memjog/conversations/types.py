"""A conversation, free of any host's format."""

from __future__ import annotations

import hashlib
import heapq
import os
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from memjog.memory.actions import Action
from memjog.memory.frozen import Frozen
from memjog.memory.text import printable


class Turn(Frozen):
    """One message. A `plan` is the agent's, and a `summary` or `title` the host's, whatever role they are recorded in.

    Reading on from its `mark` gives what follows it. `at` is 0 if the host gives no time. The person's words are
    `interjected` if they were said while the agent worked, and the agent's are `final` if they end that work.
    A `report` is what a subagent concluded. `folder` is the working folder at the time, if the host records that.
    The gate sets `ref`, which names it to `recall --show`, and counts its `redactions`.
    """

    speaker: Literal["person", "agent", "plan", "summary", "report", "title", "unreadable"]
    text: str = ""
    mark: str = ""
    at: float = 0
    branch: str = ""
    interjected: bool = False
    final: bool = False
    folder: str = ""
    ref: str = ""
    redactions: int = 0

    @property
    def is_prompt(self) -> bool:
        """Whether it sets the agent to work, as a plan does that the host submits for the person."""
        return self.speaker in ("person", "plan") and not self.interjected


class ToolCall(Frozen):
    """`failed` is None where the host does not say. A call that was `refused` never ran."""

    action: Action
    at: float = 0
    folder: str = ""
    output: str = ""
    failed: bool | None = None
    refused: bool = False
    subagent: str = ""
    branch: str = ""
    ref: str = ""


Item = Turn | ToolCall


@dataclass(frozen=True)
class Conversation:
    """What a host recorded of one run.

    `read` streams what follows a turn's mark, or everything for an empty one. `subagents` gives the calls that are
    recorded apart from it. `resume` is the command that takes it up again in its host, `origin` the session that it was
    forked from, and `shares_file` whether its file holds other conversations too. `remote` is its repository's, in the
    form that a project has, if the host records that. The gate sets `root`, the root that its checkout had at the time,
    or else its folder.
    """

    host: str
    path: str
    session: str
    read: Callable[[str], Iterator[Item]] = field(compare=False, repr=False)
    folder: str = field(default="", compare=False)
    modified: float = field(default=0, compare=False)
    resume: tuple[str, ...] = ()
    origin: str = ""
    shares_file: bool = False
    subagents: Callable[[], Iterable[Item]] = field(default=tuple, compare=False, repr=False)
    root: str = field(default="", compare=False)
    remote: str = field(default="", compare=False)

    def items(self, after: str = "") -> Iterator[Item]:
        """Like `read`, with all the calls that its subagents made, each in its place."""
        delegated = sorted(self.subagents(), key=lambda call: call.at)
        return heapq.merge(self.read(after), delegated, key=lambda item: item.at)


class Sweep(NamedTuple):
    """Left to its defaults, a host deletes all the transcripts under `folder` that have not changed for `days`."""

    folder: str
    days: int


Kind = Literal[
    "person", "agent", "plan", "summary", "report", "tasks",
    "ran", "began", "failed", "refused", "error", "changed", "read", "called", "commit",
]  # fmt: skip
SPOKEN = ("person", "agent", "plan", "summary", "report")

OnProgress = Callable[[str, int, int], object]
"""Given a task's name, how much of it is done, and how much there is."""


class Passage(NamedTuple):
    """What memjog keeps of a turn or a tool call, with secrets redacted.

    `ran` and `failed` hold a command, as does `began` if its end was not recorded. `refused` holds a command or a few
    words on another call, `error` what a failed call printed, `changed` and `read` a file's path from the project's
    root, `called` another tool's name, and `tasks` the agent's checklist. `folder` is the working folder at the time,
    unless that was the conversation's own.
    """

    kind: Kind
    text: str
    at: float = 0
    folder: str = ""


class Synopsis(NamedTuple):
    """What is known of a conversation besides its passages. `key` names it in a ref.

    `root` and `project` are its project's folder and id when it was read. Its copies have the same `opening`, which is
    empty if the person said nothing. `touched` is its transcript's time, and `modified` what that was when it was last
    read to the end, else 0.
    `marks` are those of its last two prompts, and `settled` counts the passages up to the last, which cannot change.
    """

    key: str
    host: str
    session: str
    path: str
    folder: str
    root: str = ""
    project: str = ""
    resume: str = ""
    origin: str = ""
    opening: str = ""
    title: str = ""
    branch: str = ""
    began: float = 0
    ended: float = 0
    modified: float = 0
    marks: str = ""
    settled: int = 0
    unreadable: int = 0
    touched: float = 0
    remote: str = ""

    @classmethod
    def of(cls, conversation: Conversation) -> Synopsis:
        """Before it is read. Its key does not change when the host moves or compresses its file."""
        host, session, path = conversation.host, printable(conversation.session), conversation.path
        file = "" if conversation.shares_file else os.path.basename(path).removesuffix(".zst")
        return cls(
            short_hash(host, session, file),
            host,
            session,
            path,
            conversation.folder,
            resume=printable(shlex.join(conversation.resume)),
            origin=printable(conversation.origin),
            touched=conversation.modified,
            remote=printable(conversation.remote),
        )


def short_hash(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:10]


def with_final_answers(items: Iterable[Item]) -> Iterator[Item]:
    """The same, with `final` set on the agent's words that nothing follows before the next prompt."""
    answer: Turn | None = None
    for item in items:
        is_note = isinstance(item, Turn) and item.speaker in ("summary", "report", "title", "unreadable")
        if answer and not is_note:
            yield answer.but(final=isinstance(item, Turn) and item.is_prompt)
            answer = None
        if isinstance(item, Turn) and item.speaker == "agent":
            answer = item
        else:
            yield item
    if answer:
        yield answer.but(final=True)
