"""The parts of a parsed script. A word can hold whole scripts, in its substitutions."""

from __future__ import annotations

TOP_LEVEL = "$(top)"
"""What stands in a word for the top of the repository."""
UNKNOWN_OUTPUT = "$()"
"""What stands in a word for what a command prints."""


class Word:
    """A word without its quotes. `bare` is the part before its first quote or substitution."""

    __slots__ = ("bare", "expands", "quoted", "scripts", "text")

    def __init__(self, text: str) -> None:
        self.text = self.bare = text
        self.quoted = False
        self.expands = False  # whether the shell will put something in the place of a part of it
        self.scripts: list[Script] = []  # the insides of its substitutions


class HereDocument:
    """`body` is filled in at the end of the line that opens it, and so is where it lies in the script."""

    def __init__(self, delimiter: Word, strips_tabs: bool) -> None:
        self.delimiter, self.strips_tabs = delimiter, strips_tabs
        self.body = Word("")
        self.body.expands = not delimiter.quoted
        self.start = self.end = 0


class Stage:
    """A simple command, or with a `kind` the block that this keyword or bracket opens.

    `words` are in POSIX's terms. For another language, `spellings` are the command in its own, and a stage
    `is_stand_in` if its words have the right effect but are not what anyone would call the same command.
    """

    def __init__(self, kind: str = "") -> None:
        self.kind = kind
        self.words: list[Word] = []  # of a `for`, its variable, `in` and the values
        self.spellings: list[list[Word]] = []
        self.is_stand_in = False
        self.keeps_status = False  # whether an `if` leaves `$?` as it was, until a command in a branch sets it
        self.parts: list[Script] = []  # of a block, its conditions and bodies as they are written
        self.substitutions: list[Script] = []
        self.inputs: list[str] = []
        self.outputs: list[tuple[str, str]] = []  # an operator such as `2>>`, and its file
        self.stdin: Word | None = None  # a here-document or here-string
        # These are filled in when the line's commands are listed.
        self.index: int | None = None
        self.inner: Script | None = None  # what it runs as a shell, as with `bash -c`
        self.inner_options: list[str] = []


class Pipeline:
    """`joiner` is the `&&` or `||` in front of it, if any."""

    def __init__(self, joiner: str, source: str) -> None:
        self.joiner, self._source = joiner, source
        self.stages: list[Stage] = []
        self.negated = self.background = False
        self.fails_with_any = False  # as with `pipefail`
        self.sets_exit_code = False  # PowerShell's `$LASTEXITCODE`
        self.start = self.end = 0
        self.documents: list[HereDocument] = []

    def text(self) -> str:
        """As it is written, with its here-documents."""
        below = [each for each in self.documents if each.start >= self.end]
        documents = [self._source[each.start : each.end].removesuffix("\n") for each in below]
        return "\n".join([self._source[self.start : self.end], *documents])


Script = list[list[Pipeline]]


def is_stdout(operator: str) -> bool:
    """Whether a redirection in `Stage.outputs` takes the standard output."""
    return operator.startswith((">", "&>"))
