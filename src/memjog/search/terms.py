"""Text as the words that the index knows."""

from __future__ import annotations

import re


def words(text: str) -> list[str]:
    """Lower-case words. Chinese, Japanese and Korean, which do not space their words, give pairs of characters."""
    found = []
    for word in re.findall(r"[^\W_]+", text.casefold()):
        if max(word) < "\u2e80":
            found.append(word)
        else:
            found += [word[start : start + 2] for start in range(len(word))]
    return found
