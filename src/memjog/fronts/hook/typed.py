"""What the person has typed in the turn that is under way, their answers to the agent's questions included."""

from __future__ import annotations

import time
from collections.abc import Iterable

from memjog import hosts
from memjog.conversations.types import Item, Turn
from memjog.errors import MemjogError
from memjog.hosts.commands import typed_words
from memjog.runs.events import Origin

_READING_SECONDS = 2
_HOOK_DELAY = 5


def typed_since(origin: Origin, began: float) -> list[str]:
    """Nothing if the transcript cannot be read in time, or is behind, and so ends in a turn before that time."""
    reader = hosts.load(origin.host).reader
    if not (reader and origin.transcript):
        return []
    try:
        own = (each for each in reader.conversations(origin.transcript) if each.session == origin.session)
        turns = _last_turn(item for conversation in own for item in conversation.read(""))
    except (OSError, MemjogError):
        return []
    is_current = any(turn.at > began - _HOOK_DELAY for turn in turns)
    return [turn.text for turn in turns if is_current and turn.speaker == "person" and typed_words(turn.text) is None]


def _last_turn(items: Iterable[Item]) -> list[Turn]:
    """A `/memjog` command does not end what was said before it."""
    turns: list[Turn] = []
    deadline = time.monotonic() + _READING_SECONDS
    for item in items:
        if time.monotonic() > deadline:
            return []
        if isinstance(item, Turn) and item.speaker in ("person", "plan"):
            if item.is_prompt and typed_words(item.text) is None:
                turns.clear()
            turns.append(item)
    return turns
