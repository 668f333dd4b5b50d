"""One memory as a model reads it, in a briefing or a reply."""

from __future__ import annotations

from memjog.runs.frame import NAME, PREVIEW, defused, line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.recipient import Recipient
    from memjog.index.cards import Card


def entry_text(recipient: Recipient, card: Card, rung: int) -> str:
    """A memory at a rung. Only its first line starts at the margin, and that one starts with its name."""
    head = f"- {line(card.name)}"
    marks = [recipient.inbox_marks.of(card.scope, card.name)]
    if rung != NAME:
        marks.append(recipient.staleness.warning(card))
    first, end, rest = (head if rung == NAME else _told(recipient, card, rung, head)).partition("\n")
    return first + "".join(f" [{line(mark)}]" for mark in marks if mark) + end + rest


def _told(recipient: Recipient, card: Card, rung: int, head: str) -> str:
    if rung == PREVIEW or not card.length:
        return f"{head}: {line(card.preview)}" if card.preview else head
    body, preview = recipient.catalog.body(card), line(card.preview)
    lines = [text for text in defused(body).splitlines() if text.strip()]
    repeats = not card.listed or preview.removesuffix("…") in line(body[: 4 * len(preview)])
    if repeats and len(lines) == 1:
        return f"{head}: {lines[0].strip()}"
    return "\n".join([f"{head}:" if repeats else f"{head}: {preview}", *(f"    {text}" for text in lines)])
