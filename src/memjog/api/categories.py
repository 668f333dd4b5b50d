"""Telling a category from the first word of a text, for `add`."""

from __future__ import annotations

import os

from memjog.api import Memjog
from memjog.memory.record import CATEGORIES
from memjog.memory.text import fold
from memjog.store import files


def category_named(memjog: Memjog, word: str, scope: str | None = None) -> str | None:
    """The standard category or existing folder that the word names, if it names one."""
    if fold(word) in CATEGORIES:
        return fold(word)
    if len(word.split()) != 1 or not word.strip("/"):
        return None
    if "/" in word:
        return word if memjog.list(category=word, scope=scope, limit=1) else None
    places = [place.path for place in memjog.scopes() if place.active or place.name == scope]
    named = (os.path.join(p, name) for p in places for name in files.children(p) if fold(name) == fold(word))
    return word if any(map(os.path.isdir, named)) else None
