"""Secrets in a Markdown table, known by the heading of their column."""

from __future__ import annotations

import re

from memjog.redaction.prose import FOREIGN_PASSWORD, is_password
from memjog.redaction.values import JUDGED_LENGTH, is_generated, is_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_DIVIDER = r"\n[ \t]{0,8}\|? ?:?-++:? ?\|[-:| \t]*+\r?\n"
_PASSWORD = rf"(?:\w+ )?(?:pass(?:word|wd|phrase)|pwd?|{'|'.join(FOREIGN_PASSWORD)})"
_KEY = r"(?:\w+ )?(?:secret|token|(?:api|access|secret|licen[cs]e)[ _-]?key)"
_PADDING = " \t\r`*"


def find(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """The start, end and rule of each secret; `lowered` is the text in lower case, at the same offsets."""
    if "|" not in text or ("-|" not in text and "- |" not in text and ":|" not in text and ": |" not in text):
        return
    dividers = list(re.finditer(_DIVIDER, text))
    for divider, limit in zip(dividers, [*(each.start() for each in dividers[1:]), len(text)], strict=False):
        heading = _cells(lowered, text.rfind("\n", 0, divider.start()) + 1, divider.start())
        passwords = {column for column, (_, cell) in enumerate(heading) if re.fullmatch(_PASSWORD, cell)}
        if any(cell in ("user", "username", "login") for _, cell in heading):  # elsewhere it counts passing tests
            passwords |= {column for column, (_, cell) in enumerate(heading) if cell == "pass"}
        keys = {column for column, (_, cell) in enumerate(heading) if re.fullmatch(_KEY, cell)}
        for row in _rows(text, divider.end(), limit) if passwords or keys else ():
            for column, (start, cell) in enumerate(row):
                value = cell[:JUDGED_LENGTH]
                if column in passwords and value and is_password(value) and not is_name(value):
                    yield start, start + len(cell), "password-column"
                elif (column in keys or column in passwords) and is_generated(value):
                    yield start, start + len(cell), "key-column"


def _rows(text: str, start: int, limit: int) -> Iterator[list[tuple[int, str]]]:
    for line in text[start:limit].split("\n"):
        if "|" not in line:
            return
        yield _cells(text, start, start + len(line))
        start += len(line) + 1


def _cells(text: str, start: int, end: int) -> list[tuple[int, str]]:
    """Where each cell of a line starts, and its text without padding or emphasis."""
    cells = []
    for cell in text[start:end].replace("\\|", "\\/").split("|"):
        content = cell.strip(_PADDING)
        cells.append((start + cell.index(content), content))
        start += len(cell) + 1
    return cells if cells[0][1] else cells[1:]
