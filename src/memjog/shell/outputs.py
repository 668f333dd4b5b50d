"""Whether the end of each command's output reaches the line's own output."""

from __future__ import annotations

from memjog.shell import filters
from memjog.shell.tree import is_stdout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.shell.command import Command, ParsedLine
    from memjog.shell.tree import Script, Stage

IN_BACKGROUND = "it ran in the background"


class Outputs:
    """`hidden` says, for each command whose output's end is not seen, why.

    `shells` only hand on the status of other commands, as `bash -c` and `x=$(...)` do. `sifted` has those of
    which a `grep` left some lines, a report of failure among them if there was one; with what to say of that.
    """

    def __init__(self, line: ParsedLine, output: str) -> None:
        self._commands, self._output = line.commands, output
        self.hidden: dict[int, str] = {}
        self.shells: set[int] = set()
        self.sifted: dict[int, str] = {}
        self._counted: dict[int, str] = {}  # those that are whole only by the number of lines, and what if they are not
        self._stores: dict[str, list[int]] = {}  # a file or `$variable`, and the commands whose output it holds
        self._script(line.script, "")

    def _script(self, script: Script, reason: str) -> list[int]:
        """Note the reason for each command, or a nearer one, and return those whose output the script passes on."""
        printing = []
        for pipeline in (pipeline for chain in script for pipeline in chain):
            piped: list[int] = []
            for stage in pipeline.stages:
                piped = self._stage(stage, piped, IN_BACKGROUND if pipeline.background else reason)
            printing += piped
        return printing

    def _stage(self, stage: Stage, piped: list[int], reason: str) -> list[int]:
        command = None if stage.index is None else self._commands[stage.index]
        for word in stage.words:
            captured = [index for script in word.scripts for index in self._script(script, reason)]
            if "=" in word.bare:
                self._store(f"${word.bare.partition('=')[0]}", captured, "its output went into a variable")
            else:
                piped = piped + captured
        if command and command.words:
            piped = self._through(command, stage, piped)
        inside = [index for part in (*stage.parts, stage.inner or []) for index in self._script(part, reason)]
        if command:
            inside.append(command.index)
            self._hide([command.index], reason)
            is_assignment = stage.substitutions and all("=" in word.bare for word in stage.words)
            if stage.kind or stage.inner is not None or is_assignment:
                self.shells.add(command.index)
        return self._not_redirected(stage, command, piped + inside)

    def _not_redirected(self, stage: Stage, command: Command | None, printing: list[int]) -> list[int]:
        targets = [target for operator, target in stage.outputs if is_stdout(operator)]
        if targets[-1:] == ["/dev/null"]:
            self._hide(printing, "its output was discarded")
            return []
        if not targets or targets[-1].startswith("/dev/") or not command or not command.changes:
            return printing
        for path in command.writes:
            self._store(path, printing, "its output went to a file")
        return []

    def _through(self, command: Command, stage: Stage, piped: list[int]) -> list[int]:
        """The commands whose output this one passes on: from its pipe, or from a file or variable that it shows."""
        if command.program == "tee":
            self._stores |= dict.fromkeys(command.writes, piped)
        words = [word.text for word in (*stage.words, stage.stdin) if word and word.expands]
        names = [*command.reads, *(word.replace("{", "").replace("}", "") for word in words)]
        stored = [index for name in names for index in self._stores.get(name, ())]
        shown_again = [index for index in stored if self.hidden.get(index) != IN_BACKGROUND]
        if not self._lets_through(command, piped + shown_again):
            return []
        for name in names:
            self._stores.pop(name, None)
        for index in shown_again:
            self.hidden.pop(index, None)
        return piped + shown_again

    def _lets_through(self, command: Command, given: list[int]) -> bool:
        """Whether the ends of these commands' outputs get past this one. If not, they are hidden."""
        if not given or command.program in filters.KEEP_EVERY_LINE:
            return True
        reason = f"its output was filtered by {command.name}"
        is_uncut = filters.cut_nothing(command, self._output)
        for index in given:
            if index in self._counted and not is_uncut:  # the lines that were counted are not all that there were
                self._hide([index], self._counted[index])
        if filters.keeps_the_end(command):
            return True
        if is_uncut:
            self._counted |= dict.fromkeys(given, reason)
        elif filters.keeps_failures(command):
            self.sifted |= dict.fromkeys(given, reason)
        else:
            self._hide(given, reason)
            return False
        return True

    def _store(self, name: str, indices: list[int], reason: str) -> None:
        self._stores.setdefault(name, []).extend(indices)
        self._hide(indices, reason)

    def _hide(self, indices: list[int], reason: str) -> None:
        if reason:
            for index in indices:
                self.hidden.setdefault(index, reason)
