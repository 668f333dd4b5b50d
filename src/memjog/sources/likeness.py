"""Telling a new wording of a text from another text."""

from __future__ import annotations

from difflib import SequenceMatcher

COMPARED = 300
"""How many characters at the start of two texts are compared."""
ALIKE = 0.65
"""The likeness from which one text counts as a rewording of the other."""


def likeness(old: str, new: str, least: float = ALIKE) -> float:
    """From 0 to 1, by words, or by characters in a script that has no spaces. Below `least` it may be given as 0."""
    matcher = SequenceMatcher(None, _units(old), _units(new), autojunk=False)
    return matcher.ratio() if matcher.quick_ratio() >= least else 0


def _units(text: str) -> list[str]:
    start = text[:COMPARED].lower()
    words = start.split()
    return words if len(words) > 2 else list(start)
