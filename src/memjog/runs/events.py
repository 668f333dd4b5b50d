"""What a host tells memjog, and what memjog answers, free of any host's payloads."""

from __future__ import annotations

from zlib import crc32

from memjog.memory.actions import RunCommand
from memjog.memory.frozen import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.memory.actions import Action

ROOM = 9_000
"""The UTF-8 bytes that every known host passes on whole."""


class Origin(Frozen):
    """Whose event it is, and where.

    `subagent` is a subagent's id and `agent` its role, which is empty for a generic one. The agent is working in
    `folder`, and was started in `project`, if the host says. `room` is the UTF-8 bytes that the reply may take.
    `command` is what the person types there to speak to memjog; empty if they cannot.
    """

    host: str = ""
    session: str = ""
    subagent: str = ""
    agent: str = ""
    folder: str = ""
    project: str = ""
    transcript: str = ""
    room: int = ROOM
    command: str = ""


class Event(Frozen):
    origin: Origin


class Start(Event):
    """A context begins. One that is `resumed` keeps its briefing, if it had one.

    task            what a subagent was told to do, or the first prompt, where the host shows it
    prompt_follows  whether a `Prompt` that can carry text is sure to come before the model is called
    """

    resumed: bool = False
    task: str = ""
    prompt_follows: bool = False


class Prompt(Event):
    """The person's message, which begins a turn. `mentions` are the paths that it names for the host to load.

    With `opens`, the host sends no `Start`, so a context that has no briefing gets it here.
    """

    text: str
    mentions: tuple[str, ...] = ()
    opens: bool = False


class BeforeCall(Event):
    """A tool call that has not run yet.

    batch        any text shared by just the calls that the model sent together; empty if unknown
    reports      whether the host is sure to send a `ModelCalled` before the next batch
    can_ask      whether the host can put the call to a person, and refuses it if nobody answers
    can_tell     whether text reaches the model although the call is let through
    opens_shell  whether it starts a shell that the agent can then type commands into, with no event for them
    """

    action: Action
    call_id: str = ""
    batch: str = ""
    reports: bool = False
    can_ask: bool = False
    can_tell: bool = False
    opens_shell: bool = False


class AfterCall(Event):
    """A tool call that ran. `failed` is None where the host does not say, and `opens` is as for a `Prompt`.

    One that is not `finished` was interrupted or goes on in the background. `seconds` is how long it ran, if known.
    One that opens a subagent's context has its `task`, as a `Start` would.
    """

    action: Action
    call_id: str = ""
    failed: bool | None = False
    output: str = ""
    finished: bool = True
    seconds: float | None = None
    opens: bool = False
    task: str = ""


class ModelCalled(Event):
    """The model is called again, and so has read every reply so far. Nothing can be added to what it is sent.

    With `prompted`, that is for a message of the person's: `text`, on a host that lets nothing be added to one, or
    `by_command` a `/memjog` command, which has been answered already.
    """

    prompted: bool = False
    text: str = ""
    by_command: bool = False


class Compact(Event):
    """The context is about to be summarised. Unless the host `restarts` it with a `Start`, the briefing is owed."""

    restarts: bool = True


class Stop(Event):
    """The agent ends its turn. `answer` is None if the host does not give it.

    It cannot be sent back if the host is about to exit, or if the person or an error has cut the turn short.
    """

    answer: str | None = None
    can_send_back: bool = True


def action_mark(event: BeforeCall | AfterCall) -> str:
    """A checksum that is the same when the very same action is sent again."""
    action = event.action.line.strip() if isinstance(event.action, RunCommand) else repr(event.action)
    return f"{crc32(f'{event.origin.folder} {action}'.encode(errors='replace')):x}"


def opens_context(event: Event) -> bool:
    """Whether it is the first that memjog hears of a context, and so calls for a briefing."""
    return isinstance(event, Start) or (isinstance(event, Prompt | AfterCall) and event.opens)


def with_room_for_briefing(event: Event, characters: int, most: int | None = None) -> Event:
    """A reply is kept small, unless it has a briefing that the person wants larger. `most` is the host's cap."""
    room = max(ROOM, characters * 9 // 8)
    if opens_context(event) or (isinstance(event, Prompt) and room > ROOM):  # a prompt may bring the task's part
        return event.but(origin=event.origin.but(room=min(room, most or room)))
    return event


class Delivery:
    """`text` is for the model, and `notice` one line for the person.

    With `hold`, the call must not run, or the turn must not end. With `ask` as well, the person may let it run.
    `for_person` answers a prompt in the model's place, on a host that `answers_person`: the prompt goes no further,
    and so neither does any `text`.
    """

    def __init__(
        self, text: str = "", *, hold: bool = False, notice: str = "", ask: bool = False, for_person: str = ""
    ) -> None:
        self.text, self.hold, self.notice, self.ask, self.for_person = text, hold, notice, ask, for_person

    def to_json(self) -> dict[str, str | bool]:
        return {"text": self.text, "hold": self.hold, "notice": self.notice, "ask": self.ask}

    def __add__(self, other: Delivery) -> Delivery:
        """Both in one reply."""
        return Delivery(
            "\n".join(filter(None, [self.text, other.text])),
            hold=self.hold or other.hold,
            notice=" ".join(dict.fromkeys(filter(None, [self.notice, other.notice]))),
            ask=self.ask or other.ask,
            for_person="\n".join(filter(None, [self.for_person, other.for_person])),
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Delivery) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(tuple(vars(self).values()))

    def __repr__(self) -> str:
        return f"Delivery({', '.join(f'{key}={value!r}' for key, value in vars(self).items() if value)})"
