"""Telling a new wording of a text from another text."""

from __future__ import annotations

from difflib import SequenceMatcher

COMPARED = 300
"""How many characters at the start of two texts are compared."""
ALIKE = 0.65
"""The likeness from which one text counts as a rewording of the other."""


def likeness(old: str, new: str, least: float = ALIKE) -> float:
    """From 0 to 1, by words, or by characters in a script that has no spaces. Below `least` it may be given as 0."""
    texts = (text[:COMPARED].lower() for text in (old, new))
    one, other = (words if len(words := text.split()) > 2 else list(text) for text in texts)
    matcher = SequenceMatcher(None, one, other, autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= least else 0
