"""Reading a conversation into passages, on from where the last reading ended."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence

from memjog.conversations import passages
from memjog.conversations.gate import Gate
from memjog.conversations.types import Conversation, Item, Passage, Synopsis, Turn
from memjog.memory.text import printable, shorten

_TITLE_LENGTH = 80


def read(
    gate: Gate,
    conversation: Conversation,
    known: Synopsis | None = None,
    kept: Sequence[Passage] = (),
    deadline: float = math.inf,
) -> tuple[Synopsis, list[Passage]]:
    """All the passages of one that the gate has opened, of which `kept` were read before.

    Past the deadline it stops at the next prompt.
    """
    rest = _rest(conversation, known, kept) if known else None
    about = known if known and rest else Synopsis.of(conversation)
    found = list(kept[: about.settled])
    about = about._replace(root=conversation.root, project=gate.project_id(about), modified=conversation.modified or 1)
    named, branch, marks, settled, unreadable = "", about.branch, about.marks, about.settled, 0
    for item in rest or conversation.items():
        at = item.at or (found[-1].at if found else conversation.modified)
        folder = "" if item.folder == conversation.folder else printable(item.folder)
        found += [passage._replace(at=at, folder=folder) for passage in gate.passages(item, conversation.root)]
        if not isinstance(item, Turn):
            continue
        branch = item.branch or branch
        if item.speaker == "title":
            named = item.text
        elif item.speaker == "unreadable":
            unreadable += 1
        elif item.is_prompt:
            marks, settled = marks.rpartition("\n")[2] + "\n" + item.mark, len(found)
            about, unreadable = about._replace(unreadable=about.unreadable + unreadable), 0
            if time.monotonic() > deadline:
                about = about._replace(modified=0)
                break
    about = about._replace(
        opening=passages.fingerprint(conversation.host, found),
        title=shorten(named or about.title or _first_request(found), _TITLE_LENGTH),
        branch=shorten(passages.cleaned(branch, "read"), 200),
        began=min((passage.at for passage in found), default=0),
        ended=max((passage.at for passage in found), default=0),
        marks=printable(marks),
        settled=settled,
        unreadable=max(about.unreadable, unreadable),
    )
    return about, found if about.opening else []


def retitled(about: Synopsis, found: Sequence[Passage]) -> Synopsis:
    """For one that has lost some text, of which its title may hold too little to be recognised."""
    return about._replace(title=shorten(_first_request(found), _TITLE_LENGTH))


def _first_request(found: Sequence[Passage]) -> str:
    requests = [passage.text for passage in found if passage.kind in ("person", "plan")]
    first = next((text for text in requests if len(text.split(None, 1)) > 1), requests[0] if requests else "")
    return first.lstrip("# ").partition("\n")[0] if first.startswith("#") else first


def _rest(conversation: Conversation, known: Synopsis, kept: Sequence[Passage]) -> Iterator[Item] | None:
    """What follows the last prompt that was read; None if the transcript has been rewritten, or never read."""
    if not 0 < known.settled <= len(kept):
        return None
    earlier, _, last = known.marks.rpartition("\n")
    items = conversation.items(earlier)
    prompt = next((item for item in items if isinstance(item, Turn) and item.is_prompt), None)
    return items if prompt and prompt.mark == last else None
