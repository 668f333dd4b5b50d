"""What a host tells memjog, and what memjog answers, free of any host's wire format."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Literal

    Kind = Literal["start", "prompt", "before", "after", "turn", "compact", "stop"]
    Begins = Literal["", "always", "unless-briefed"]

ROOM = 9_000
"""The UTF-8 bytes that every known host passes on whole."""


class Event:
    """One moment in an agent's run.

    kind       `start` of a context; the person's `prompt`; `before` or `after` a tool call; `turn`,
               when the model is called again and so has read every reply so far; `compact`, before
               compaction; `stop`, when the agent has answered
    begins     whether the briefing goes with this event: `always` starts the context afresh,
               `unless-briefed` only if it has none (a resumed run)
    subagent   the subagent's id; `agent` is its role, and empty for a generic one
    folder     where the agent is working; `project` is where it was started, if the host says
    reads, writes    paths, absolute or relative to `folder`; those in `command` are found by memjog
    may_have_failed  the host does not say how the command ended, so its output is tried on `error` surfaces
    memory     the name of a memory that the call read
    call       any text that is the same for an identical retry of the call, and differs otherwise
    call_id    the host's own id for the call, if it gives one
    turns      whether the host is sure to send `turn` events
    batch      any text shared by just the calls that the model sent together; empty if unknown
    loads      whether the host itself loads the instruction file at this absolute path
    room       the UTF-8 bytes that the reply may take
    """

    def __init__(
        self,
        kind: Kind,
        *,
        host: str = "",
        session: str = "",
        subagent: str = "",
        agent: str = "",
        folder: str = "",
        project: str = "",
        transcript: str = "",
        begins: Begins = "",
        prompt: str = "",
        command: str = "",
        reads: Sequence[str] = (),
        writes: Sequence[str] = (),
        output: str = "",
        failed: bool = False,
        memory: str = "",
        call: str = "",
        call_id: str = "",
        turns: bool = False,
        batch: str = "",
        loads: Callable[[str], bool] | None = None,
        room: int = ROOM,
    ) -> None:
        self.kind, self.host, self.session = kind, host, session
        self.subagent, self.agent = subagent, agent
        self.folder, self.project, self.transcript = folder, project, transcript
        self.begins = begins
        self.prompt, self.command, self.reads, self.writes = prompt, command, reads, writes
        self.output, self.failed, self.memory = output, failed, memory
        self.call, self.call_id, self.turns, self.batch = call, call_id, turns, batch
        self.loads, self.room = loads, room
        self.may_have_failed = False


class Delivery:
    """`text` is for the model, and `notice` one line for the person. With `hold`, the call must not run."""

    def __init__(self, text: str = "", *, hold: bool = False, notice: str = "") -> None:
        self.text, self.hold, self.notice = text, hold, notice

    def to_json(self) -> dict[str, str | bool]:
        return {"text": self.text, "hold": self.hold, "notice": self.notice}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Delivery) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash((self.text, self.hold, self.notice))

    def __repr__(self) -> str:
        return f"Delivery({self.text!r}, hold={self.hold}, notice={self.notice!r})"
