"""What a grammar reads, and what it gives."""

from __future__ import annotations

import json
import re

from memjog.errors import InvalidError
from memjog.formats.grammars.blocks import unmarked_title
from memjog.memory.text import BOM, decode, with_lf

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from memjog.formats.source import Source

ONE_MEMORY, MANY_MEMORIES = 1 << 20, 64 << 20
"""The most bytes that a file may have."""


class SourceEntry:
    """One memory as another tool has it. `fields` are those of a Draft.

    With no `name`, one is made from the `category` and the title, the `gist` or the text. `key` is what the tool
    knows it by within its file, if anything but its text. `scope` overrides the source's.
    """

    def __init__(
        self,
        content: str,
        *,
        name: str = "",
        category: str = "facts",
        gist: str = "",
        key: str = "",
        scope: str = "",
        is_instruction: bool = False,
        warnings: Iterable[str] = (),
        **fields: Any,
    ) -> None:
        self.content, self.name, self.category, self.key, self.scope = content, name, category, key, scope
        self.gist = gist
        self.is_instruction, self.warnings, self.fields = is_instruction, list(warnings), fields


class SourceFile:
    """A file of a source. `name` is its path there, and `shared` lasts while the source is being read."""

    def __init__(self, source: Source, name: str, shared: dict[str, Any] | None = None) -> None:
        self.source, self.name, self.path = source, name, source.path_of(name)
        self.shared = {} if shared is None else shared
        self.leaf = name.rpartition("/")[2]
        self.warnings: list[str] = []

    def other(self, name: str) -> SourceFile:
        return SourceFile(self.source, name, self.shared)

    @property
    def folders(self) -> list[str]:
        """The folders that lead to it, outermost first: ``, `a/`, `a/b/`."""
        return ["", *(self.name[: at + 1] for at, character in enumerate(self.name) if character == "/")]

    def data(self, limit: int = ONE_MEMORY) -> bytes:
        from memjog.store.reading import read_file

        if self.source.escapes(self.path):
            raise InvalidError("it is a link that leads outside its repository or folder")
        return read_file(self.path, limit)

    def text(self, limit: int = MANY_MEMORIES) -> str:
        text, encoding = decode(self.data(limit))
        if not encoding:
            if text.count("\ufffd") > 3 + len(text) // 10:  # not a slip, but binary data or another encoding
                raise InvalidError("it is not text in UTF-8 or UTF-16")
            self.warnings.append("The file holds bytes that are not valid text.")
        return with_lf(text.removeprefix(BOM))

    def markdown(self) -> str:
        text = checked_markdown(self.text())
        if title := unmarked_title(text):
            self.warnings.append(f"The file's first line, `{title}`, is taken for its title.")
            return f"# {text.lstrip()}"
        return text

    def json(self, limit: int = MANY_MEMORIES) -> Any:
        text = self.text(limit)
        if self.warnings:
            raise InvalidError("it holds bytes that are not valid text")
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InvalidError(f"it is not valid JSON ({error if text.strip() else 'it is empty'})") from None


def checked_markdown(text: str) -> str:
    """Any text is Markdown, but JSON, whole or broken, means that the wrong format was named."""
    if text.lstrip().startswith(("[", "{")):
        try:
            json.loads(text)
        except (ValueError, RecursionError):
            if not re.match(r'[\s\[{]++"[^"\n]*+"\s*+[:,]', text):
                return text
        raise InvalidError("it is JSON, where this format has Markdown")
    return text
