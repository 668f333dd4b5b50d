"""One command of a line, in whatever shell language that is written."""

from __future__ import annotations

from functools import cached_property

from memjog.shell import wrappers
from memjog.shell.forms import forms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.memory.actions import FileChange, TextSearch
    from memjog.shell.effects import NewWorktree, Switch
    from memjog.shell.flow import Flow
    from memjog.shell.tree import Script, Stage, Word


class ParsedLine:
    """A line's tree, and the commands that have been found in it."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.commands: list[Command] = []

    @cached_property
    def flow(self) -> Flow:
        from memjog.shell.flow import Flow

        return Flow(self.script)


class Command:
    """A simple command. Its paths are joined with any `cd` before it, and have the line's own variables put in.

    A path may hold wildcards. The redirections of a block are a command with no words.
    """

    folder: str | None = ""
    """Where it acts: relative to where the line starts, absolute, or under `~`. None if the line does not tell."""
    is_inert = False
    """Whether it only asks for help or a version, or is a dry run. Then only its redirections touch files."""
    reads: tuple[str, ...] = ()
    changes: tuple[FileChange, ...] = ()
    searches: tuple[TextSearch, ...] = ()
    message_files: tuple[str, ...] = ()
    """Where a commit, tag or pull request takes its message from."""
    switches_to: Switch | None = None
    """How it changes the branch that is current in its folder."""
    adds_worktree: NewWorktree | None = None

    def __init__(self, line: ParsedLine, stage: Stage, layers: list[list[Word]], text: str) -> None:
        self.line = line
        self.index = len(line.commands)
        self.text = text
        """Its whole pipeline as written, with here-documents and the assignments of its variables."""
        self.forms = forms(stage.spellings if stage.is_stand_in else stage.spellings + layers)
        """The spellings that a glob is tried on: with and without each wrapper, and with no redirections."""
        self.words = tuple(word.text for word in layers[-1]) if layers else ()
        """The innermost program and its arguments, with quoted text in full. A cmdlet has those of its POSIX like."""
        self.program = wrappers.program(layers[-1]) if layers else ""
        self.name = wrappers.program(stage.spellings[0]) if stage.spellings else self.program
        """What to call the program in a message."""

    @property
    def writes(self) -> tuple[str, ...]:
        """The paths that it changes, less those that it only restores."""
        return tuple(dict.fromkeys(change.path for change in self.changes if not change.restores))

    def given(self, earlier: Command) -> set[str]:
        """Which of `ran`, `passed` and `failed` may be taken as true of an earlier command, if this one runs."""
        known = self.line.flow.starts.get(self.index)
        if not known:
            return {"ran"}
        bits = {"ran": known.may_have_run, "passed": known.passed, "failed": known.failed}
        return {outcome for outcome, commands in bits.items() if commands >> earlier.index & 1}

    def __repr__(self) -> str:
        return f"Command(forms={self.forms}, reads={self.reads}, changes={self.changes})"
