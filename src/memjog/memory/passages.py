"""Whether a text is a passage of a Markdown file: whole sentences or list items, spacing and list marks aside."""

from __future__ import annotations

import re
from itertools import accumulate

from memjog.memory.text import BOM, as_typed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_COMMENT = r"(?ms)^[ \t]*<!--.*?(?:-->|\Z)"
_MARK = r"(?:[-*+•]|\d{1,9}[.)]|#{1,6}|\[[ xX]\])\s+"
_SENTENCE_END = r"""[.!?](?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)[*_"')]* """
_TYPESET = {"‘": "'", "“": '"', "”": '"', "–": "-", "—": "-", "…": "..."}
_SHORT_LINE = 60
"""A line of fewer characters was not broken for lack of room."""


class Passages:
    """Those of one text."""

    def __init__(self, text: str) -> None:
        sentences = _sentences(text)
        self._text = "".join(sentences)
        self._bounds = {0, *accumulate(map(len, sentences))}

    def __contains__(self, passage: str) -> bool:
        """Its last full stop or colon may be left off."""
        wanted = "".join(_sentences(passage))
        start = self._text.find(wanted) if wanted else -1
        while start >= 0:
            end = start + len(wanted)
            lacks_stop = self._text[end : end + 1] in (".", ":") and end + 1 in self._bounds
            if start in self._bounds and (end in self._bounds or lacks_stop):
                return True
            start = self._text.find(wanted, start + 1)
        return False


def _sentences(text: str) -> list[str]:
    """Without their white space."""
    text = as_typed(text.removeprefix(BOM))
    for typeset, typed in _TYPESET.items():
        text = text.replace(typeset, typed)
    if "<!--" in text:
        text = re.sub(_COMMENT, "", text)
    lines = re.sub(_SENTENCE_END, "\\g<0>\n", "\n".join(_blocks(text)))
    for stop in "。！？":
        lines = lines.replace(stop, f"{stop}\n")
    return lines.replace(" ", "").split()


def _blocks(text: str) -> Iterator[str]:
    """Each paragraph, list item, heading and table row on one line, without its marks."""
    marks, block, above = re.compile(f"^(?:{_MARK})+"), list[str](), ""
    for written in text.splitlines():
        line = written.lstrip(" \t>").rstrip()
        words = marks.sub("", line, count=1)
        if words != line or not _continues(above, line):
            yield " ".join(block)
            block = []
        block += words.split()
        above = line
    yield " ".join(block)


def _continues(above: str, line: str) -> bool:
    apart = ("#", "|", "```", "~~~", "---", "===")
    if not (above and line) or above.startswith(apart) or line.startswith(apart):
        return False
    return not line[0].isupper() or above.endswith(",") or len(above) >= _SHORT_LINE
