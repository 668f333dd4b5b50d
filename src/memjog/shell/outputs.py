"""Whether the end of each command's output reaches the line's own output."""

from __future__ import annotations

from memjog.shell.syntax import is_stdout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.shell.command import Command, ParsedLine
    from memjog.shell.tree import Script, Stage

IN_BACKGROUND = "it ran in the background"

_KEEP_THE_END = (
    *("cat", "tee", "tail", "less", "more", "bat", "nl", "ts", "tr", "col", "fold", "uniq", "expand", "strings"),
    *("ansi2txt", "strip-ansi", "ansifilter", "xcpretty", "xcbeautify", "echo", "printf"),
)


class Outputs:
    """`hidden` says, for each command whose output's end is not seen, why.

    `shells` only hand on the status of other commands, as `bash -c` and `x=$(...)` do.
    """

    def __init__(self, line: ParsedLine) -> None:
        self._commands = line.commands
        self.hidden: dict[int, str] = {}
        self.shells: set[int] = set()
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
            if (
                stage.kind
                or stage.inner is not None
                or (stage.substitutions and all("=" in w.bare for w in stage.words))
            ):
                self.shells.add(command.index)
        printing = piped + inside
        if targets := [target for operator, target in stage.outputs if is_stdout(operator)]:
            if targets[-1] == "/dev/null":
                self._hide(printing, "its output was discarded")
            elif not targets[-1].startswith("/dev/") and command and command.changes:
                for path in command.writes:
                    self._store(path, printing, "its output went to a file")
            else:
                return printing
            return []
        return printing

    def _through(self, command: Command, stage: Stage, piped: list[int]) -> list[int]:
        """The commands whose output this one passes on: from its pipe, or from a file or variable that it shows."""
        if command.program == "tee":
            self._stores |= dict.fromkeys(command.writes, piped)
        if not _keeps_the_end(command):
            self._hide(piped, f"its output was filtered by {command.program}")
            return []
        words = [word.text for word in (*stage.words, stage.stdin) if word and word.expands]
        for name in (*command.reads, *(word.replace("{", "").replace("}", "") for word in words)):
            for index in self._stores.pop(name, []):
                if self.hidden.get(index) != IN_BACKGROUND:
                    self.hidden.pop(index, None)
                    piped = [*piped, index]
        return piped

    def _store(self, name: str, indices: list[int], reason: str) -> None:
        self._stores.setdefault(name, []).extend(indices)
        self._hide(indices, reason)

    def _hide(self, indices: list[int], reason: str) -> None:
        for index in indices if reason else ():
            self.hidden.setdefault(index, reason)


def _keeps_the_end(command: Command) -> bool:
    if command.program == "sed":  # as when it takes out colour codes or shortens paths
        return all(word.startswith(("s/", "s|", "s#", "s,", "-e", "-E", "-r", "-u")) for word in command.words[1:])
    return command.program in _KEEP_THE_END and not (
        command.program == "tail" and {"0", "-0", "-n0"} & {*command.words}
    )
