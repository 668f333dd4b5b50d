"""What a search of conversations gives."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from memjog.conversations.types import Kind, Synopsis
from memjog.memory.frozen import Frozen


def timestamp(at: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(at))


class Recalled(Frozen):
    """A conversation, or with `host` set to `git` a commit, at the passage that matched.

    `project` is its project's folder, `at` the passage's time, and `highlights` the matched spans of `snippet`.
    `resume` is the command that takes it up again in its `folder`, and is empty once its host has deleted it.
    """

    session: str
    host: str
    project: str
    at: str
    title: str
    snippet: str
    ref: str
    branch: str = ""
    resume: str = ""
    kind: str = "conversation"
    highlights: tuple[tuple[int, int], ...] = ()
    folder: str = ""

    @classmethod
    def of(cls, about: Synopsis, number: int, at: float, snippet: str = "", **more: Any) -> Recalled:
        ref, project = f"{about.key}:{number}", about.root or about.folder
        return cls(
            about.session,
            about.host,
            project,
            timestamp(at),
            about.title,
            snippet,
            ref,
            about.branch,
            about.resume,
            folder=about.folder,
            **more,
        )

    def to_json(self) -> dict[str, Any]:
        return _as_map(self)


class Recollection(Frozen):
    """The results, which iterating gives too. `notes` say what was not searched, and why."""

    results: list[Recalled]
    unread: int = 0
    notes: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Recalled]:
        return iter(self.results)

    def to_json(self) -> dict[str, Any]:
        return {"results": [each.to_json() for each in self], "unread": self.unread, "notes": list(self.notes)}


class ExcerptLine(Frozen):
    kind: Kind
    text: str
    at: str
    ref: str


class Excerpt(Frozen):
    """A passage with the turns around it. `earlier` and `later` are the refs to read on from; empty at either end."""

    conversation: Recalled
    passages: list[ExcerptLine]
    earlier: str = ""
    later: str = ""

    def to_json(self) -> dict[str, Any]:
        around = {"passages": [_as_map(each) for each in self.passages], "earlier": self.earlier, "later": self.later}
        return self.conversation.to_json() | around


class Handoff(Frozen):
    """`text` is framed as data, and ready to give to a model."""

    session: str
    host: str
    text: str
    notes: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return _as_map(self)


def _as_map(result: Frozen) -> dict[str, Any]:
    return {key: getattr(result, key) for key in result._fields}
