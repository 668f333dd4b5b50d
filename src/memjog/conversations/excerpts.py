"""A passage with the turns around it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from memjog.conversations import reading
from memjog.conversations.gate import Gate
from memjog.conversations.results import Excerpt, ExcerptLine, Recalled, timestamp
from memjog.conversations.streams import with_refs
from memjog.conversations.transcripts import newest_first
from memjog.conversations.types import SPOKEN, Passage, Synopsis
from memjog.errors import NotFoundError
from memjog.memory.text import shorten

_CHARACTERS = 9_000
_NEIGHBOUR_CHARACTERS = 1_200
_UNCUT_CHARACTERS = 40_000


def at_passage(about: Synopsis, passages: Sequence[Passage], number: int, *, uncut: bool = False) -> Excerpt:
    """The passage whole, and as many of its neighbours as fit, two after it for each one before.

    `uncut` is for a reader who pays no tokens: there are more neighbours, and each is whole too.
    """
    if number >= len(passages):
        raise NotFoundError(f"That conversation has only {len(passages)} passages. Search for it again.")

    def line(at: int) -> ExcerptLine:
        passage = passages[at]
        text, most = passage.text, _NEIGHBOUR_CHARACTERS if passage.kind in SPOKEN else _NEIGHBOUR_CHARACTERS // 4
        if at != number and len(text) > most and not uncut:
            text = f"{text[:most]}… (the rest: {about.key}:{at})"
        return ExcerptLine(passage.kind, text, timestamp(passage.at), f"{about.key}:{at}")

    lines = {number: line(number)}
    room = _UNCUT_CHARACTERS if uncut else max(_CHARACTERS - len(lines[number].text), _NEIGHBOUR_CHARACTERS)
    others = [at for at, each in enumerate(passages) if at != number and each.kind not in ("read", "tasks", "called")]
    for at in sorted(others, key=lambda at: at - number if at > number else 2 * (number - at) - 1):
        neighbour = line(at)
        room -= len(neighbour.text) + 20
        if room <= 0:
            break
        lines[at] = neighbour
    earlier = [f"{about.key}:{at}" for at in others if at < min(lines)]
    later = [f"{about.key}:{at}" for at in others if at > max(lines)]
    conversation = Recalled.of(about, number, passages[number].at, shorten(passages[number].text, 200))
    return Excerpt(conversation, [lines[at] for at in sorted(lines)], "".join(earlier[-1:]), "".join(later[:1]))


def at_item(gate: Gate, ref: str, *, uncut: bool = False) -> Excerpt:
    """For the ref of an item that a stream gave. It is read from the transcript, as the stream was."""
    every = newest_first(gate.transcripts, gate.workspace.folder or "", on_fault=lambda _: None)
    found = next((each for each in every if Synopsis.of(each).key == ref.partition(":")[0]), None)
    conversation = gate.opened(found) if found else None
    items = list(with_refs(conversation)) if conversation else []
    position = next((position for position, item in enumerate(items) if item.ref == ref), None)
    if not conversation or position is None:
        raise NotFoundError(f"There is no `{shorten(ref, 80)}` here. The agent may have deleted its transcript.")
    once_read = replace(conversation, read=lambda _: iter(items), subagents=tuple)
    about, passages = reading.read(gate, once_read)
    number = sum(len(gate.passages(item, conversation.root)) for item in items[:position])
    return at_passage(about, passages, min(number, max(0, len(passages) - 1)), uncut=uncut)
