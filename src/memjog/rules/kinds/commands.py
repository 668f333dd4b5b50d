"""`on: pre-command`: one command of a shell line."""

from __future__ import annotations

import re

from memjog.memory import globs
from memjog.memory.text import with_lf
from memjog.rules.kinds import Subject
from memjog.shell.arguments import Arguments

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.rules.files import Files
    from memjog.rules.rule import Patterns
    from memjog.shell import Command

_NAMES_AN_INERT_OPTION = r"-dry|\bhelp\b|--version|--collect|--check|--simulate|-[nh]\b"
_MOST_FEEDING = 10


class CommandRun(Subject):
    def __init__(self, command: Command, files: Files) -> None:
        self._command, self._files, self.what = command, files, command.text

    @property
    def topic(self) -> str:
        """The program and its first word, such as `git commit`."""
        operands = [word for word in self._command.words[1:] if not word.startswith("-")]
        return " ".join([self._command.program, *operands[:1]])

    def matches(self, patterns: Patterns) -> bool:
        """Asking for help or a dry run does nothing, so it matches only a pattern that names such an option."""
        command = self._command
        found = globs.first_match(patterns.globs, command.forms, globs.match_command) if command.forms else ""
        return bool(found) and (not command.is_inert or bool(re.search(_NAMES_AN_INERT_OPTION, found)))

    def text(self) -> str | None:
        """Its pipeline and its message files. If one of those cannot be read, what it says is not known."""
        messages = [self._files.text(path) for path in self._command.message_files]
        return None if None in messages else "\n".join([with_lf(self._as_written()), *filter(None, messages)])

    def _as_written(self) -> str:
        """Less the pattern of a filter that feeds a commit, since that is how a line is struck from a message."""
        command, text = self._command, self._command.text
        if command.program != "git" or "commit" not in command.words:
            return text
        for earlier in command.line.commands[max(command.index - _MOST_FEEDING, 0) : command.index]:
            if earlier.text in command.text:
                for pattern in _struck_by(earlier):
                    text = text.replace(pattern, "", 1)
        return text


def _struck_by(command: Command) -> list[str]:
    """The words that say which lines a `grep -v` or a `sed /.../d` leaves out."""
    if command.program == "sed":
        return [word for word in command.words if word.startswith("/") and word.endswith("d")]
    if command.program != "grep":
        return []
    given = Arguments(list(command.words[1:]), "-e")
    return (given.values("-e") or given.operands[:1]) if given.has("-v --invert-match") else []
