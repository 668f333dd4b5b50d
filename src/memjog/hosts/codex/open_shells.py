"""Codex sends no event for what its agent types into a shell that it has left open, so no rule can judge that."""

from __future__ import annotations

from memjog import shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.memory.actions import RunCommand
    from memjog.shell import Command

_SHELLS = {"sh", "bash", "dash", "zsh", "ksh", "fish", "csh", "tcsh", "pwsh", "powershell", "cmd", "su", "$SHELL"}
_OPTIONS_WITH_A_VALUE = ("-o", "-O", "--rcfile", "--init-file")
_BETWEEN_WORDS = dict.fromkeys(map(ord, ";&|()\"'/\\"), " ")


def opens_one(action: RunCommand) -> bool:
    """Whether the line starts a shell that waits for commands."""
    if _SHELLS.isdisjoint(_words(action.line)):
        return False
    return any(map(_waits_for_commands, shell.commands(action.line, action.shell)))


def _waits_for_commands(command: Command) -> bool:
    """It has no script or command to run, and nothing is piped into it."""
    program, first_stage = command.program.removesuffix(".exe"), command.text.partition("|")[0]
    if program not in _SHELLS or command.is_inert:
        return False
    if program not in _words(first_stage) or "<" in first_stage:
        return False
    pairs = zip(command.words, command.words[1:], strict=False)
    return all(word.startswith("-") or before in _OPTIONS_WITH_A_VALUE for before, word in pairs)


def _words(line: str) -> list[str]:
    return line.replace(".exe", "").translate(_BETWEEN_WORDS).split()
