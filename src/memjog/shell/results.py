"""How each command of a line went, from the line's exit status and its output.

Evidence is taken from the surest to the least sure, and each piece is kept only if the line could have gone that way:
the status, what the line's own `echo` commands printed, reports of failure, and last the want of any.
"""

from __future__ import annotations

import re

from memjog.memory.frozen import Frozen
from memjog.shell import blame, printing
from memjog.shell.flow import STATUS_VARIABLE, Flow, Known, both, either, holds
from memjog.shell.outputs import IN_BACKGROUND, Outputs
from memjog.shell.reports import Report, plain_lines, reports, shows_syntax_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.shell.command import Command, ParsedLine

MAX_WEIGHED = 100
"""In a line of more commands than this, the exit status is the only evidence."""


class Result(Frozen):
    """`ran` is None if the command may have run. `reason` says why one that did has neither passed nor failed."""

    ran: bool | None
    passed: bool = False
    failed: bool = False
    reason: str = ""


def results(commands: Sequence[Command], failed: bool | None, output: str, *, background: bool = False) -> list[Result]:
    """One for each of a line's commands. `failed` is the whole line's status, or None if the host does not tell it."""
    if not commands:
        return []
    line = commands[0].line
    inquiry = _Inquiry(line, None if background else failed)
    if background:
        reasons = dict.fromkeys(range(len(line.commands)), IN_BACKGROUND)
    else:
        reasons = inquiry.weigh(output) if len(line.commands) <= MAX_WEIGHED else {}
    return [_result(inquiry.known, command.index, reasons, background) for command in commands]


def _result(known: Known, index: int, reasons: dict[int, str], background: bool) -> Result:
    if not holds(known.may_have_run, index):
        return Result(ran=False)
    if holds(known.passed | known.failed, index) and not background:
        return Result(ran=True, passed=holds(known.passed, index), failed=holds(known.failed, index))
    return Result(holds(known.ran, index) or None, reason=reasons.get(index, "the line does not show how it ended"))


class _Inquiry:
    """What is `known` of a line, which grows with each supposition that fits."""

    def __init__(self, line: ParsedLine, failed: bool | None) -> None:
        self._line, self._failed = line, failed
        self._passed: dict[int, bool] = {}
        self._printed_zero: dict[int, bool] = {}
        self._reached: set[int] = set()
        self._skipped: set[int] = set()
        self._flow = Flow(line.script)
        self.known = Known(may_have_run=(1 << len(line.commands)) - 1)
        self._was_cut_short = False
        if not self._fits():  # no command can have given that status, so a time-out or a signal did
            self._failed, self._was_cut_short = None, bool(failed)
            self._fits()

    def weigh(self, output: str) -> dict[int, str]:
        """Learn what the output can tell. Returns the reasons why it cannot tell of some commands."""
        outputs, lines = Outputs(self._line, output), plain_lines(output)
        commands = [command for command in self._line.commands if command.index not in outputs.shells]
        shown = [command for command in commands if command.index not in outputs.hidden]
        unseen = self._read_echoes(shown, lines)
        echoed = set(map(_echoed, shown))
        found = reports([line for line in lines if line not in echoed]) if any(map(self._is_open, commands)) else []
        found = [report for report in found if not _is_noise(report, found, commands)]
        unpassed = [command for command in commands if not holds(self.known.passed, command.index)]
        blamed = {command for group in blame.culprits(unpassed, shown, found) for command in self._convict(group)}
        self._trust([command for command in commands if blame.is_reliable(command) and command not in blamed], lines)
        if self._was_cut_short or (self._failed is not False and shows_syntax_error(lines)):
            return {command.index: "the line was cut short" for command in commands}
        if any(lines) or not self._failed:
            for command in unseen:
                self._place(self._skipped, command)
        doubts = _sifted_in_vain(commands, outputs.sifted, found)
        self._acquit([each for each in shown if each not in blamed and each.index not in doubts], has_output=any(lines))
        return doubts | outputs.hidden

    def _convict(self, group: list[Command]) -> list[Command]:
        """Take all that could have printed a report to have failed, if all can have. Returns those now under blame."""
        if failed := [command for command in group if holds(self.known.failed, command.index)]:
            return failed
        passed, reached = dict(self._passed), set(self._reached)
        possible = [command for command in group if self._is_open(command)]
        self._passed |= {command.index: False for command in possible}
        self._reached |= {command.index for command in possible}
        if not self._fits():
            self._passed, self._reached = passed, reached
        return group

    def _trust(self, reliable: list[Command], lines: list[str]) -> None:
        """These passed unless they complained."""
        text = "\n".join(lines)
        silent = {command.index: True for command in reliable if f"{command.program}: " not in text}
        if self._known_with(self._passed | silent):
            self._passed |= silent
            self._fits()
        elif self._failed:
            self._was_cut_short = True

    def _acquit(self, commands: list[Command], has_output: bool) -> None:
        """Commands that showed no failure have passed, save that one of them may be why the whole line failed."""
        suspects = self._suspects(commands)
        for command in filter(self._is_open, commands):
            if command.program in blame.CONDITIONS:  # which fail without a word
                is_cleared = has_output and command not in suspects and "$" not in "".join(command.words)
            else:  # a known check that failed would have said so; another program might not
                is_cleared = command not in suspects or (has_output and bool(blame.kinds_of(command)))
            if is_cleared and holds(self.known.ran, command.index):
                self._suppose(self._passed, command, True)

    def _suspects(self, commands: list[Command]) -> list[Command]:
        """If the line cannot have gone as it did with all commands passing, those whose failure would explain it."""
        passing = {command.index: True for command in commands if self._is_open(command)}
        if self._known_with(passing | self._passed):
            return []
        return [c for c in commands if self._is_open(c) and self._known_with(passing | self._passed | {c.index: False})]

    def _read_echoes(self, commands: list[Command], lines: list[str]) -> list[Command]:
        """Take note of each `echo` whose text is in the output, and return those whose text is not."""
        texts = {command: _echoed(command) for command in commands if _echoed(command)}
        unseen = []
        for command, text in texts.items():
            alike = [other for other in texts if texts[other] == text]
            pieces = re.split(STATUS_VARIABLE, text)
            if len(pieces) == 1:
                statuses = [""] * lines.count(text)
            elif len(pieces) == 3 and command.index in self._flow.status_printers:
                statuses = _numbers_between(pieces[0], pieces[2], lines)[-len(alike) :]
            else:
                continue
            if not statuses and len(pieces) == 1:
                unseen.append(command)
            elif len(statuses) >= len(alike) and self._place(self._reached, command) and statuses[0]:
                self._suppose(self._printed_zero, command, statuses[alike.index(command)] == "0")
        return unseen

    def _is_open(self, command: Command) -> bool:
        return holds(self.known.may_have_run & ~self.known.passed & ~self.known.failed, command.index)

    def _suppose(self, suppositions: dict[int, bool], command: Command, value: bool) -> None:
        """Add a supposition, unless it does not fit."""
        if command.index not in suppositions:
            suppositions[command.index] = value
            if not self._fits():
                del suppositions[command.index]

    def _place(self, among: set[int], command: Command) -> bool:
        """Count the command among those that were reached, or those that were skipped, if that fits."""
        among.add(command.index)
        if not self._fits():
            among.remove(command.index)
        return command.index in among

    def _fits(self) -> bool:
        """Whether the line can have gone as supposed. If so, `known` is brought up to date."""
        known = self._known_with(self._passed)
        self.known = known or self.known
        return known is not None

    def _known_with(self, passed: dict[int, bool]) -> Known | None:
        flow = Flow(self._line.script, passed, frozenset(self._skipped), self._printed_zero)
        known = either(*flow.ends) if self._failed is None else flow.ends[self._failed]
        for index in self._reached:
            start = flow.starts.get(index)
            if not known or not start or not holds(known.may_have_run, index):
                return None
            bit, outcome = 1 << index, passed.get(index)
            ended = Known(ran=bit, passed=bit if outcome is True else 0, failed=bit if outcome is False else 0)
            known = both(both(known, ended), Known(start.ran, start.passed, start.failed))
        return known


def _sifted_in_vain(commands: list[Command], sifted: dict[int, str], found: list[Report]) -> dict[int, str]:
    """Of a check that went through `grep`, the want of a failure is not enough: it must be seen to report success."""
    succeeded = {kind for report in found if not report.failure for kind in report.source}
    doubted = [command for command in commands if command.index in sifted and not blame.kinds_of(command) & succeeded]
    return {command.index: sifted[command.index] for command in doubted}


def _is_noise(report: Report, found: list[Report], commands: list[Command]) -> bool:
    """A complaint about something that the line does not name, from a check that went on to report success."""
    if report.source or not report.about or any(report.about in command.words for command in commands):
        return False
    return not found[-1].failure


def _echoed(command: Command) -> str:
    """The last line that an `echo` or `printf` prints, with its variables as they are written."""
    if command.program not in ("echo", "printf"):
        return ""
    text = (printing.echoed if command.program == "echo" else printing.formatted)(list(command.words[1:]))
    return (text or "").rstrip().rpartition("\n")[2]


def _numbers_between(before: str, after: str, lines: list[str]) -> list[str]:
    framed = (line for line in lines if line.startswith(before) and line.endswith(after))
    middles = (line[len(before) : len(line) - len(after)] for line in framed)
    return [middle for middle in middles if middle.isdecimal() and len(middle) <= 3]
