"""The stretches in which a conversation goes to a model."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from memjog.conversations.types import Item, Turn
from memjog.extraction.recoveries import Recovery, RecoveryFinder
from memjog.memory.text import tokens

STRETCH_TOKENS = 5_000
PERSON_CHARACTERS = 12_000
_AGENT_CHARACTERS = 1_000
_AGENT_TURNS_IN_A_ROW = 2
_MOST_RECOVERIES = 3


@dataclass
class Tally:
    """What was changed or passed over in the reading."""

    redactions: int = 0
    shortened: int = 0
    unreadable: int = 0


@dataclass(frozen=True)
class Stretch:
    """Redacted turns for one call, at least one of them the person's, and the pitfalls that the agent met in them."""

    turns: tuple[Turn, ...]
    recoveries: tuple[Recovery, ...] = ()

    @property
    def said(self) -> list[str]:
        return [turn.text for turn in self.turns if turn.speaker == "person"]

    @property
    def mark(self) -> str:
        """After the person's last turn, so that the next stretch opens with the reply that it may be answering."""
        return next(turn.mark for turn in reversed(self.turns) if turn.speaker == "person")


def stretches(
    items: Iterable[Item], tally: Tally, is_pitfall: Callable[[Recovery], bool] | None = None
) -> Iterator[Stretch]:
    """The agent's turns only explain the person's, so of each run of them just the last few are kept, shortened."""
    kept: list[Turn] = []
    replies: list[Turn] = []
    recoveries: list[Recovery] = []
    finder, size = RecoveryFinder(), 0
    for turn in items:
        if not isinstance(turn, Turn):
            found = finder.see(turn) if is_pitfall else None
            if is_pitfall and found and len(recoveries) < _MOST_RECOVERIES and is_pitfall(found):
                recoveries.append(found)
        elif turn.speaker == "unreadable":
            tally.unreadable += 1
        elif turn.speaker == "agent":
            if not replies or turn.text != replies[-1].text:
                replies = [*replies, turn][-_AGENT_TURNS_IN_A_ROW:]
        elif turn.speaker == "person" and not re.fullmatch(r"/\S+", turn.text):  # a bare command teaches nothing
            exchange = [_prepared(each, tally) for each in (*replies, turn)]
            cost = sum(tokens(each.text) + 3 for each in exchange)
            if kept and size + cost > STRETCH_TOKENS:
                yield Stretch(tuple(kept), tuple(recoveries))
                kept, recoveries, size = [], [], 0
            kept += exchange
            replies, size = [], size + cost
    if kept:
        yield Stretch((*kept, *(_prepared(reply, tally) for reply in replies)), tuple(recoveries))


def _prepared(turn: Turn, tally: Tally) -> Turn:
    text = turn.text
    tally.redactions += turn.redactions
    limit = PERSON_CHARACTERS if turn.speaker == "person" else _AGENT_CHARACTERS
    if len(text) > limit:
        tally.shortened += turn.speaker == "person"
        text = f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"
    return turn.but(text=text)
