"""What a shell line would do: the commands it runs, and the files they read and write."""

from memjog.shell.lines import Command, commands
from memjog.shell.patches import patched_files

__all__ = ["Command", "commands", "patched_files"]
