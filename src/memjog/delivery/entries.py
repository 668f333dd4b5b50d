"""One memory as a model reads it, in a briefing or a reply."""

from __future__ import annotations

from memjog.memory.text import shorten
from memjog.runs.frame import NAME, PREVIEW, defused, line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.recipient import Recipient
    from memjog.index.cards import Card

LONGEST_LINE = 300
"""Characters of a description. Some run to a page, and would take the room of many other memories."""


def entry_text(recipient: Recipient, card: Card, rung: int, *, cut: bool = False) -> str:
    """A memory at a rung. Only its first line starts at the margin, and that one starts with its name.

    With `cut`, a preview is no longer than a line should be.
    """
    head = f"- {line(card.name)}"
    marks = [recipient.inbox_marks.of(card.scope, card.name)]
    if rung != NAME:
        marks.append(recipient.staleness.warning(card))
    first, end, rest = (head if rung == NAME else _told(recipient, card, rung, head, cut)).partition("\n")
    return first + "".join(f" [{line(mark)}]" for mark in marks if mark) + end + rest


def _told(recipient: Recipient, card: Card, rung: int, head: str, cut: bool) -> str:
    if rung == PREVIEW and cut and len(card.preview) > LONGEST_LINE:
        return f"{head}: {line(shorten(card.preview, LONGEST_LINE))}"
    if rung == PREVIEW or not card.length:
        return f"{head}: {line(card.preview)}" if card.preview else head
    body, preview = recipient.catalog.body(card), line(card.preview)
    lines = [text for text in defused(body).splitlines() if text.strip()]
    repeats = not card.listed or preview.removesuffix("…") in line(body[: 4 * len(preview)])
    if repeats and len(lines) == 1:
        return f"{head}: {lines[0].strip()}"
    return "\n".join([f"{head}:" if repeats else f"{head}: {preview}", *(f"    {text}" for text in lines)])
