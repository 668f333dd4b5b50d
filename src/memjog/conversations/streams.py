"""All that happened in a project's conversations, straight from the transcripts. It needs no index."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from memjog.conversations import passages, refs
from memjog.conversations.gate import Gate
from memjog.conversations.transcripts import OnFault
from memjog.conversations.types import Conversation, Item, Synopsis, Turn, with_final_answers
from memjog.errors import MemjogError


def streams(gate: Gate, on_fault: OnFault) -> Iterator[tuple[Conversation, Iterator[Item]]]:
    """Newest first, with only the latest of any copies. Each is read when its turn comes, so a caller may stop."""
    seen: set[str] = set()
    for conversation in gate.conversations(on_fault):
        try:
            opening = passages.fingerprint(conversation.host, passages.opening(conversation))
        except (OSError, MemjogError) as error:
            on_fault(error)
            continue
        if not opening:  # the person said nothing in it
            continue
        ties = {opening, conversation.session, conversation.origin} - {""}
        if seen.isdisjoint(ties):
            yield conversation, _until_a_fault(with_final_answers(with_refs(conversation)), on_fault)
        seen |= ties


def with_refs(conversation: Conversation) -> Iterator[Item]:
    """Its items. A host may add or move a title at any time, so that takes no number."""
    key, number = Synopsis.of(conversation).key, 0
    for item in conversation.items():
        if isinstance(item, Turn) and item.speaker in ("title", "unreadable"):
            yield item
        else:
            yield item.but(ref=refs.of_item(key, number))
            number += 1


def _until_a_fault(items: Iterable[Item], on_fault: OnFault) -> Iterator[Item]:
    """A host may delete a transcript while it is being read."""
    try:
        yield from items
    except (OSError, MemjogError) as error:
        on_fault(error)
