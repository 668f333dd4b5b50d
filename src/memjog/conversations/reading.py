"""Reading a transcript on from where the last reading ended."""

from __future__ import annotations

import hashlib
import math
import os
import shlex
import time
from collections.abc import Iterator, Sequence

from memjog.conversations import passages
from memjog.conversations.privacy import Unwanted
from memjog.conversations.projects import Projects
from memjog.conversations.types import Conversation, Item, Passage, Synopsis, Turn
from memjog.memory.text import printable, shorten

_TITLE_LENGTH = 80


def unread(conversation: Conversation) -> Synopsis:
    """Its key does not change when the host moves its file to another folder."""
    host, session, path = conversation.host, printable(conversation.session), conversation.path
    resume = printable(shlex.join(conversation.resume))
    key = _hash(host, session, "" if conversation.shares_file else os.path.basename(path))
    return Synopsis(key, host, session, path, conversation.folder, resume=resume, origin=printable(conversation.origin))


def read(
    conversation: Conversation,
    known: Synopsis,
    kept: Sequence[Passage],
    projects: Projects,
    unwanted: Unwanted,
    deadline: float = math.inf,
) -> tuple[Synopsis, list[Passage]]:
    """All its passages, of which `kept` were read before. Past the deadline it stops at the next prompt."""
    project = projects.of(conversation.folder)
    root = project.root if project else known.root or conversation.folder
    rest = _rest(conversation, known, kept)
    about, found = (known, list(kept[: known.settled])) if rest else (unread(conversation), [])
    about = about._replace(
        root=root, project=project.id if project else known.project, modified=conversation.modified or 1
    )
    named, branch, marks, settled, unreadable = "", about.branch, about.marks, about.settled, 0
    for item in rest or conversation.items():
        at = item.at or (found[-1].at if found else conversation.modified)
        found += [Passage(kind, unwanted.masked(text), at) for kind, text in passages.of(item, root)]
        if not isinstance(item, Turn):
            continue
        named, branch = item.text if item.speaker == "title" else named, item.branch or branch
        unreadable += item.speaker == "unreadable"
        if item.is_prompt:
            marks, settled = marks.rpartition("\n")[2] + "\n" + item.mark, len(found)
            about = about._replace(unreadable=about.unreadable + unreadable)
            unreadable = 0
            if time.monotonic() > deadline:
                about = about._replace(modified=0)
                break
    title = unwanted.masked(passages.cleaned(named, "person")) or about.title or _first_request(found)
    about = about._replace(
        opening=_opening(conversation.host, found),
        title=shorten(title, _TITLE_LENGTH),
        branch=shorten(passages.cleaned(branch, "read"), 200),
        began=min((passage.at for passage in found), default=0),
        ended=max((passage.at for passage in found), default=0),
        marks=printable(marks),
        settled=settled,
        unreadable=max(about.unreadable, unreadable),
    )
    return about, found if about.opening else []


def _rest(conversation: Conversation, known: Synopsis, kept: Sequence[Passage]) -> Iterator[Item] | None:
    """What follows the last prompt that was read; None if the transcript has been rewritten, or never read."""
    if not 0 < known.settled <= len(kept):
        return None
    earlier, _, last = known.marks.rpartition("\n")
    items = conversation.items(earlier)
    prompt = next((item for item in items if isinstance(item, Turn) and item.is_prompt), None)
    return items if prompt and prompt.mark == last else None


def _first_request(found: Sequence[Passage]) -> str:
    requests = [passage.text for passage in found if passage.kind in ("person", "plan")]
    first = next((text for text in requests if len(text.split(None, 1)) > 1), requests[0] if requests else "")
    return first.lstrip("# ").partition("\n")[0] if first.startswith("#") else first


def _opening(host: str, found: Sequence[Passage]) -> str:
    """A copy keeps the first words of the person and of the agent, and their times."""
    asked = next((passage for passage in found if passage.kind in ("person", "plan")), None)
    answered = next((passage for passage in found if passage.kind == "agent"), None)
    return _hash(host, repr(asked), repr(answered)) if asked else ""


def _hash(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:10]
