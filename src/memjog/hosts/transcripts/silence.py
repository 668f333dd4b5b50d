"""A transcript that gives nothing is either empty, as after `/clear`, or in a form that memjog does not know."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

from memjog.conversations.types import Conversation, Item, Turn
from memjog.errors import InvalidError
from memjog.hosts.transcripts import lines

_BOOKKEEPING = (
    rb'"\$set"|"messages": ?\[\]|"record_type"|"type": ?"(?:user|system|summary|info|attachment|progress'
    rb"|queue-operation|last-prompt|mode|message|response_item|event_msg|turn_context|session[._]\w+|hook\.\w+"
    rb'|[a-z_-]+[_-](?:snapshot|title|change|message))"'
)
"""What hosts write in a conversation in which nothing is said."""
_AN_ANSWER = rb'"(?:role|type)": ?"(?:assistant|gemini|model)"'
_LINES_LOOKED_AT = 200


def reported(conversation: Conversation) -> Conversation:
    """The same, but one in an unknown form raises InvalidError: at once if it names no folder, and else when read."""
    if conversation.shares_file:
        return conversation
    read = partial(_read, conversation.path, conversation.read)
    if not conversation.folder:
        _check_is_legible(conversation.path, read(""))
    return replace(conversation, read=read)


def _check_is_legible(path: str, items: Iterator[Item]) -> None:
    """No project would report it otherwise, since it is none's."""
    is_damaged = False
    for item in items:
        if not isinstance(item, Turn) or item.speaker != "unreadable":
            return
        is_damaged = True
    if is_damaged:
        raise InvalidError(f"{path}: nothing in it could be read.")


def _read(path: str, read: Callable[[str], Iterator[Item]], after: str) -> Iterator[Item]:
    is_silent = not after
    for item in read(after):
        if not isinstance(item, Turn) or item.speaker != "title":
            is_silent = False
        yield item
    if is_silent and _is_unknown(path):
        raise InvalidError(f"{path} was not read: it is in a form that this memjog does not know.")


def _is_unknown(path: str) -> bool:
    opening = [line for line in islice(lines.raw(path), _LINES_LOOKED_AT) if line.endswith(b"\n") and line.strip()]
    if any(re.search(_AN_ANSWER, line) and b"<synthetic>" not in line for line in opening):
        return True
    return len(opening) > 1 and not any(re.search(_BOOKKEEPING, line) for line in opening[1:])
