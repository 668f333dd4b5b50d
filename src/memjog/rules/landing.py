"""Where one part of an action takes place."""

from __future__ import annotations

from memjog.memory.frozen import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.rules.calls import Call
    from memjog.shell.command import Command


class Landing(Frozen):
    """The file that is read or written, or the folder in which a command runs. `path` is None if that is not known.

    `command` is the one of the call's line that does it, if the call is a line.
    """

    path: str | None
    call: Call
    command: Command | None = None

    @classmethod
    def of(cls, command: Command, call: Call) -> Landing:
        return cls(None if command.folder is None else call.files.absolute(command.folder), call, command)

    def resolved(self, word: str) -> str:
        """The path that a word of the command stands for, in the folder where that runs."""
        return self.call.files.absolute(word, self.path)

    def earlier(self) -> Iterator[Command]:
        """The git commands of its line that will have done their work by then."""
        for other in self.call.git_commands:
            if not self.command or other.index >= self.command.index:
                return
            known = self.command.given(other)
            if known and "failed" not in known:
                yield other
