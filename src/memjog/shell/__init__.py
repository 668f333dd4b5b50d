"""What a shell line would do: the commands it runs, and the files they read and write.

`glance` tells whether a line needs reading at all, `patches` reads a patch, and `results` tells how a line's commands
went. Each is imported only by the calls that need it.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.memory.actions import Shell
    from memjog.shell.command import Command

__all__ = ["Command", "commands"]


def commands(line: str, shell: Shell = "posix") -> list[Command]:
    """Every simple command that the line could run, for any text at all. What lies past the limits is not looked at."""
    from memjog.shell.lines import Line

    return Line(line, shell).commands
