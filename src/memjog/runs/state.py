"""What memjog remembers of a context from one event to the next, and the receipts that it makes."""

from __future__ import annotations

import json
import time
from contextlib import ExitStack, contextmanager
from functools import cached_property
from zlib import crc32

from memjog.memory.text import printable
from memjog.runs.frame import NAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any, ClassVar, Protocol, Self, TypeVar

    from memjog.runs.events import Origin
    from memjog.store.scope import Scope
    from memjog.store.storage import OpenRun, ReceiptRow, Runs
    from memjog.store.workspace import Workspace

    S = TypeVar("S", bound="State")

    class Named(Protocol):
        @property
        def name(self) -> str: ...
        @property
        def scope(self) -> Scope: ...

    class Told(Named, Protocol):
        @property
        def edition(self) -> str: ...
        @property
        def preview(self) -> str: ...


_WHOLE_RUN = "(run)"


class State:
    """A part of what is remembered. A subclass declares attributes with immutable defaults.

    Whatever is assigned to one is kept, as JSON under the `key`. State `of_run` is shared with subagents, and
    outlasts compaction.
    """

    key: ClassVar[str]
    of_run: ClassVar[bool] = False

    @classmethod
    def loaded(cls, text: str | None) -> Self:
        """A copy of what some run has kept."""
        state = cls()
        vars(state).update(json.loads(text or "{}"))
        return state

    def clear(self) -> None:
        vars(self).clear()


class About(State):
    """What a list of runs shows. One is `idle` from its start until it is given a prompt."""

    key = "about"
    session: str = ""
    host: str = ""
    project: str = ""
    project_id: str = ""
    idle: bool = False

    def is_in(self, workspace: Workspace) -> bool:
        """Whether the run was in that project, or in a worktree of it. Seen from outside any project, every run is."""
        project = workspace.project
        return not project or self.project == project.root or self.project_id == project.id


class Progress(State):
    """`briefing` is empty, `owed` or `given`. `digest` is the catalog's, as the context last heard of it.

    `roots` are the projects that it has worked in, and `untrusted` is whether memories were withheld for want of trust.
    `room_for_task` is what a briefing's start has left for the first prompt, and `jogs` counts those since the latest.
    With `task_waits`, the task is known already, and its part comes with the next reply that has room.
    `passed_over` marks the matches of cues that have been weighed since then, and need not be again.
    """

    key = "context"
    briefing: str = ""
    digest: int | None = None
    roots: Sequence[str | None] = ()
    untrusted: bool = False
    room_for_task: int = 0
    task_waits: bool = False
    jogs: int = 0
    passed_over: Sequence[int] = ()


class Context:
    """One agent's window. Its run's state is opened when something first asks for it, and is then held until `keep`.

    What a surface has given of a memory counts only until the memory's `edition` changes. A rehearsal keeps nothing.
    """

    def __init__(
        self, runs: Runs | None = None, session: str = "", subagent: str = "", *, is_rehearsal: bool = False
    ) -> None:
        self._runs, self._session, self._id, self.is_rehearsal = runs, session, printable(subagent), is_rehearsal
        self._loaded: dict[tuple[str, str], tuple[str, dict[str, Any]]] = {}
        self._opened = ExitStack()
        self.receipts: list[ReceiptRow] = []

    @cached_property
    def _run(self) -> OpenRun | None:
        return self._opened.enter_context(self._runs.open(self._session)) if self._runs else None

    @property
    def lasting(self) -> bool:
        """Whether the next event will find what this one leaves."""
        return self.is_rehearsal or self._run is not None

    def state(self, kind: type[S]) -> S:
        state = kind()
        state.__dict__ = self._load(kind.key, _WHOLE_RUN if kind.of_run else self._id)
        return state

    def rung_given(self, memory: Told) -> int:
        """The rung at which a surface has delivered it; -1 if none has."""
        edition, rung = self._load("surfaced", self._id).get(_place(memory), ("", -1))
        return int(rung) if edition == memory.edition else -1

    def note_given(self, memory: Told, rung: int) -> None:
        self._load("surfaced", self._id)[_place(memory)] = memory.edition, rung
        if rung > NAME:
            self.note_line(memory)

    @property
    def lines(self) -> dict[str, str]:
        """By a mark of its words, the name in each line that the context has, however that came."""
        return self._load("lines", self._id)

    def has_line(self, memory: Told) -> bool:
        return _line_mark(memory) in self.lines

    def note_line(self, memory: Told) -> None:
        """It uses up no surface."""
        self.lines[_line_mark(memory)] = memory.name

    def drop_line(self, memory: Told) -> None:
        """For a line that has been taken back, so that it can be given again."""
        self.lines.pop(_line_mark(memory), None)

    @property
    def noted(self) -> dict[str, None]:
        """The receipts that are made only once, each as its outcome, memory and edition."""
        return self._load("noted", self._id)

    @property
    def followed(self) -> dict[str, Sequence[str]]:
        """By path, the name and edition of each memory that the model follows until it is told otherwise."""
        return self._load("followed", self._id)

    @property
    def instruction_folders(self) -> dict[str, None]:
        """The folders whose instruction files have been dealt with."""
        return self._load("instructions", self._id)

    def introduce(self, workspace: Workspace, origin: Origin, *, idle: bool = False) -> None:
        """Put the run on the list of runs, if it is not there yet."""
        about = self.state(About)
        if not about.session:
            about.session, about.host = origin.session, origin.host
            if workspace.project:
                about.project, about.project_id = workspace.project.root, workspace.project.id
            about.idle = idle
        elif about.idle and not idle:
            about.idle = False

    def begin_anew(self) -> None:
        self._loaded = {at: value for at, value in self._loaded.items() if at[0] != self._id}
        if self._run:
            self._run.clear(self._id)

    def note(
        self,
        on: str,
        outcome: str,
        memory: Named | None,
        reason: str,
        rung: str = "",
        tokens: int = 0,
        action: str = "",
    ) -> None:
        """Make a receipt. It names a memory but never quotes it. `reason` and `action` must hold no secret."""
        name, scope = (memory.name, memory.scope.name) if memory else ("", "")
        row = (time.time(), self._id, on, outcome, name, scope, rung, tokens, printable(reason), printable(action))
        self.receipts.append(row)

    def note_once(self, on: str, outcome: str, memory: Told, reason: str) -> None:
        key = f"{outcome} {_place(memory)} {memory.edition}"
        if key not in self.noted:
            self.noted[key] = None
            self.note(on, outcome, memory, reason)

    @contextmanager
    def tentatively(self) -> Iterator[None]:
        """If the work inside fails, the context is as it was before."""
        before, receipts = {at: (kept, json.dumps(now)) for at, (kept, now) in self._loaded.items()}, len(self.receipts)
        try:
            yield
        except BaseException:
            self._loaded = {at: (kept, json.loads(then)) for at, (kept, then) in before.items()}
            del self.receipts[receipts:]
            raise

    def keep(self) -> bool:
        """Write down what has changed, and let go of the run. Returns False if the run was open and that failed."""
        with self._opened:
            texts = {at: (before, json.dumps(value)) for at, (before, value) in self._loaded.items()}
            changed = {at: after for at, (before, after) in texts.items() if after != before}
            run = self._run if changed or self.receipts or "_run" in vars(self) else None
            return run.commit(changed, self.receipts) if run else True

    def _load(self, key: str, context: str) -> dict[str, Any]:
        if (context, key) not in self._loaded:
            text = (self._run and self._run.get(context, key)) or "{}"
            self._loaded[context, key] = text, json.loads(text)
        return self._loaded[context, key][1]


def _place(memory: Named) -> str:
    return f"{memory.scope.name} {memory.name}"


def _line_mark(memory: Told) -> str:
    """A line is the same whichever scope its memory is in, and whatever else changes in that."""
    return f"{memory.name} {crc32(memory.preview.encode(errors='replace')):x}"


@contextmanager
def open_context(runs: Runs, session: str, subagent: str) -> Iterator[Context]:
    """The context, with its run to itself; one that forgets if the run is unknown or cannot be had."""
    context = Context(runs, session, subagent)
    try:
        with context.tentatively():
            yield context
    finally:
        context.keep()


def note_compaction(runs: Runs, session: str) -> None:
    """For a host with no event after compaction: reminders apply again at once, and the briefing comes when it can."""
    with open_context(runs, session, "") as context:
        context.begin_anew()
        context.state(Progress).briefing = "owed"
