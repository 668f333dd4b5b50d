"""English words cut to a stem, so that `migrate`, `migrations` and `migrating` find each other.

A lighter kin of Porter's algorithm (1980). A stem need not be a word, and is always the start of the
word that it came from, but for a final `i` in place of `y`.
"""

from __future__ import annotations

_VOWELS = frozenset("aeiouy")
# Longest first where one ends another. Each needs two syllables before it, so `nation` and `comment` stay whole.
_ENDINGS = (
    *("ization", "isation", "ational", "ability", "ation", "ement", "ator", "ment", "ness", "able", "ible"),
    *("ance", "ence", "ity", "ive", "ize", "ise", "ate", "ant", "ent", "ful", "ion", "al", "er", "ic"),
)
_LAST_LETTERS = frozenset("cdeglnrsty")


def stem(word: str) -> str:
    """The stem of a lower-case word. One that is not plain English letters is left as it is."""
    if len(word) < 3 or word[-1] not in _LAST_LETTERS or not (word.isascii() and word.isalpha()):
        return word
    word = _uninflected(word)
    if word.endswith("ly") and _syllables(word[:-2]) > 1:
        word = word[:-2]
    if word.endswith(_ENDINGS):
        ending = next(ending for ending in _ENDINGS if word.endswith(ending))
        if _syllables(word[: -len(ending)]) > 1:
            word = word[: -len(ending)]
        elif ending in ("ation", "ator"):
            word = word[: 2 - len(ending)]
    if word.endswith("e") and len(word) > 3 and not _is_short(word[:-1]):
        return word[:-1]
    if word.endswith("y") and word[-2] not in _VOWELS:
        return word[:-1] + "i"
    return word[:-1] if word.endswith("ll") and _syllables(word) > 1 else word


def _uninflected(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us")) and not _VOWELS.isdisjoint(word[:-1]):
        word = word[:-1]
    root = word[:-3] if word.endswith("ing") else word[:-2] if word.endswith("ed") else ""
    if len(root) < 2 or _VOWELS.isdisjoint(root) or word.endswith("eed"):
        return word
    if len(root) > 3 and root[-1] == root[-2] and root[-1] not in "flszeo":
        return root[:-1]
    return root + "e" if root.endswith(("at", "iz", "is", "us", "nc")) or _is_short(root) else root


def _syllables(word: str) -> int:
    """How often a consonant follows a vowel; `y` can be either."""
    return sum(word[i - 1] in _VOWELS and word[i] not in "aeiou" for i in range(1, len(word)))


def _is_short(root: str) -> bool:
    """Whether a final `e` changes the word, as in `plan` and `plane`."""
    return (
        len(root) > 2
        and root[-1] not in "aeiouywx"
        and root[-2] in _VOWELS
        and root[-3] not in _VOWELS
        and _syllables(root) == 1
    )
