"""`on: pre-command`: one command of a shell line."""

from __future__ import annotations

from memjog.memory import globs
from memjog.memory.text import with_lf
from memjog.rules.kinds import Subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.rules.files import Files
    from memjog.rules.rule import Patterns
    from memjog.shell import Command


class CommandRun(Subject):
    def __init__(self, command: Command, files: Files) -> None:
        self._command, self._files, self.what = command, files, command.text

    def matches(self, patterns: Patterns) -> bool:
        return bool(self._command.forms and globs.first_match(patterns.globs, self._command.forms, globs.match_command))

    def text(self) -> str | None:
        """Its pipeline and its message files. If one of those cannot be read, what it says is not known."""
        messages = [self._files.text(path) for path in self._command.message_files]
        return None if None in messages else "\n".join([with_lf(self._command.text), *filter(None, messages)])
