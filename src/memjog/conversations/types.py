"""A conversation free of any host's format, and the stretches in which it goes to a model."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from memjog.memory.text import printable, tokens
from memjog.redaction import redact

STRETCH_TOKENS = 5_000
PERSON_CHARACTERS = 12_000
_AGENT_CHARACTERS = 1_000
_AGENT_TURNS_IN_A_ROW = 2


@dataclass(frozen=True)
class Turn:
    """One message, or an `unreadable` line. Reading on from its `mark` gives the turns that follow it."""

    speaker: Literal["person", "agent", "unreadable"]
    text: str = ""
    mark: str = ""


@dataclass(frozen=True)
class Conversation:
    """`session` is set where one file holds many. `turns` streams those after a mark, or all for an empty one."""

    host: str
    path: str
    turns: Callable[[str], Iterator[Turn]] = field(compare=False, repr=False)
    session: str = ""
    folder: str = field(default="", compare=False)
    modified: float = field(default=0, compare=False)


@dataclass
class Tally:
    """What was changed or passed over in the reading."""

    redactions: int = 0
    shortened: int = 0
    unreadable: int = 0


@dataclass(frozen=True)
class Stretch:
    """Redacted turns for one call, at least one of them the person's."""

    turns: tuple[Turn, ...]

    @property
    def said(self) -> list[str]:
        return [turn.text for turn in self.turns if turn.speaker == "person"]

    @property
    def mark(self) -> str:
        """After the person's last turn, so that the next stretch opens with the reply that it may be answering."""
        return next(turn.mark for turn in reversed(self.turns) if turn.speaker == "person")


def stretches(turns: Iterable[Turn], tally: Tally) -> Iterator[Stretch]:
    """The agent's turns only explain the person's, so of each run of them just the last few are kept, shortened."""
    kept: list[Turn] = []
    replies: list[Turn] = []
    size = 0
    for turn in turns:
        if turn.speaker == "unreadable":
            tally.unreadable += 1
        elif turn.speaker == "agent":
            if not replies or turn.text != replies[-1].text:
                replies = [*replies, turn][-_AGENT_TURNS_IN_A_ROW:]
        else:
            exchange = [_prepared(each, tally) for each in (*replies, turn)]
            cost = sum(tokens(each.text) + 3 for each in exchange)
            if kept and size + cost > STRETCH_TOKENS:
                yield Stretch(tuple(kept))
                kept, size = [], 0
            kept += exchange
            replies, size = [], size + cost
    if kept:
        yield Stretch((*kept, *(_prepared(reply, tally) for reply in replies)))


def _prepared(turn: Turn, tally: Tally) -> Turn:
    """Redacted before it is cut, since half a secret would not be recognised."""
    text, redactions = redact(printable(turn.text))
    tally.redactions += redactions
    limit = PERSON_CHARACTERS if turn.speaker == "person" else _AGENT_CHARACTERS
    if len(text) > limit:
        tally.shortened += turn.speaker == "person"
        text = f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"
    return replace(turn, text=text)
