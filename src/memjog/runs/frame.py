"""How memories look to a model. All of it goes through here, so that no memory can forge the frame."""

from __future__ import annotations

import re

from memjog.memory.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

NAME, PREVIEW, CONTENT = range(3)
RUNG_NAMES = ("name", "preview", "content")
OPEN, CLOSE = "<memjog>", "</memjog>"

# Ours, and the ones that hosts put around what a hook says.
_TAG = r"(?i)(?:<|&lt;|＜)(?=[\s/\u200b-\u200d\u2060]{0,8}(?:memjog|system|hook_context|function_results))"


def framed(lines: Iterable[str]) -> str:
    return "\n".join([OPEN, *lines, CLOSE])


def defused(text: str) -> str:
    """Someone's text, unable to open or close a frame."""
    text = printable(text)
    if "<" in text or "&" in text or "＜" in text:
        lowered = text.lower()
        if any(word in lowered for word in ("memjog", "system", "hook_context", "function_results")):
            return re.sub(_TAG, "‹", text)
    return text


def line(text: str) -> str:
    """Someone's text, unable to start a line of its own either."""
    return defused(" ".join(text.split()))


def size(text: str) -> int:
    """The bytes that a line takes, its line end included."""
    return len(text.encode()) + 1
