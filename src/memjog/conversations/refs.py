"""Refs: `KEY:7` names a conversation's eighth passage, `KEY:i7` its transcript's eighth item, `commit:ID` a commit."""

from __future__ import annotations

import re
from collections.abc import Collection

from memjog.conversations.types import Synopsis
from memjog.errors import AmbiguousError, NotFoundError
from memjog.memory.text import listed, shorten

OF_COMMIT = "commit:"
_LEAST_PREFIX = 4


def of_item(key: str, number: int) -> str:
    return f"{key}:i{number}"


def is_of_item(ref: str) -> bool:
    return bool(re.fullmatch(r"\w+:i[0-9]+", ref))


def passage_number(ref: str) -> int:
    """0 for a session's id, which names its start."""
    found = re.search(r":([0-9]{1,8})$", ref)
    return int(found[1]) if found else 0


def called(name: str, known: Collection[Synopsis]) -> list[Synopsis]:
    """Those that a session, the start of one, or a ref may mean."""
    key = name.rpartition(":")[0] or name
    exact = [about for about in known if name == about.session or key in (about.key, about.session)]
    if exact or len(key) < _LEAST_PREFIX:
        return exact
    return [about for about in known if about.session.startswith(key)]


def named(name: str, known: Collection[Synopsis]) -> list[Synopsis]:
    """Like `called`, but it raises unless they are of exactly one session."""
    found = called(name, known)
    sessions = sorted({about.session for about in found})
    if not sessions:
        raise NotFoundError(f"There is no conversation `{shorten(name, 80)}` here. `memjog recall` lists them.")
    if len(sessions) > 1:
        raise AmbiguousError(f"`{shorten(name, 80)}` could mean {listed(sessions, 5)}. Give more of it.")
    return found
