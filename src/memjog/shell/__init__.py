"""What a shell line would do: the commands it runs, and the files they read and write.

`patches` reads a patch, and `results` tells how a line's commands went. Most calls need neither.
"""

from memjog.shell.lines import Command, commands

__all__ = ["Command", "commands"]
