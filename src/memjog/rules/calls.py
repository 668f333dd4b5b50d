"""What a tool call touches, including the files that its shell command names."""

from __future__ import annotations

import os
import re
from functools import cached_property

from memjog.memory.actions import ChangeFiles, ReadFiles, RunCommand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memjog.memory.actions import Action
    from memjog.rules.files import Files
    from memjog.shell import Command

_QUOTED = r"""(?s)<<.*|'[^']*'|"[^"]*\""""
_MOST_WILDCARDS = 200


class Call:
    """A command is parsed only when something asks, since that can cost as much as the rest of the hook.

    `line` is the command, and `named_reads` and `named_writes` are the paths that a file tool is given.
    """

    def __init__(self, action: Action, files: Files) -> None:
        self.action, self.files = action, files
        self.line = action.line if isinstance(action, RunCommand) else ""
        self.named_reads = action.paths if isinstance(action, ReadFiles) else ()
        self.named_writes = tuple(c.path for c in action.changes) if isinstance(action, ChangeFiles) else ()

    @cached_property
    def commands(self) -> list[Command]:
        if not self.line:
            return []
        from memjog.shell import commands

        return commands(self.line)

    @cached_property
    def reads(self) -> list[str]:
        """As `Files.names` gives them, like `writes`."""
        return self._names([*self.named_reads, *self.expanded(p for command in self.commands for p in command.reads)])

    @cached_property
    def writes(self) -> list[str]:
        return self._names([*self.named_writes, *self.expanded(p for command in self.commands for p in command.writes)])

    def expanded(self, paths: Iterable[str]) -> list[str]:
        """The paths of a command, and those that the shell puts in place of their wildcards."""
        paths = list(paths)
        patterns = [path for path in paths if "*" in path][:_MOST_WILDCARDS] if self._wildcards else []
        return paths + [path for pattern in patterns for path in self.files.expanded(pattern)]

    @cached_property
    def path_text(self) -> str:
        """Text that holds every part of every path that the call could mean, at no cost in parsing."""
        paths = [*self.named_reads, *self.named_writes]
        paths += [os.path.realpath(self.files.absolute(path)) for path in paths]
        if self._wildcards:
            folders = ["", *re.findall(r"\bcd +([^\s;&|]+)", self.command_text)]
            paths += self.expanded(os.path.join(folder, word) for folder in folders for word in self._wildcards)
        home = os.path.expanduser("~") if "~" in self.line else ""
        return "\n".join([*paths, self.files.folder, home, self.command_text])

    @cached_property
    def command_text(self) -> str:
        """The command with its quoting gone."""
        return self.line.replace("\\\n", "").translate(dict.fromkeys(map(ord, "\"'\\")))

    @cached_property
    def _wildcards(self) -> list[str]:
        """The words in whose place the shell will put names that the line does not spell out."""
        bare = re.sub(_QUOTED, "", self.line) if "*" in self.line else ""
        return [word for word in re.split(r"[\s;&|<>()]+", bare) if "*" in word] if "*" in bare else []

    def _names(self, paths: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(name for path in paths for name in self.files.names(path)))
