"""How each command of a line went, from the line's exit status and its output.

Evidence is taken from the surest to the least sure, and each piece is kept only if the line could have gone that way:
the status, what the line's own `echo` commands printed, reports of failure, and last the want of any.
"""

from __future__ import annotations

import re

from memjog.memory.frozen import Frozen
from memjog.shell import printing
from memjog.shell.flow import STATUS_VARIABLE, Facts, Flow, both, either
from memjog.shell.outputs import IN_BACKGROUND, Outputs
from memjog.shell.reports import plain_lines, reports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.shell.lines import Command, Line
    from memjog.shell.reports import Report

MAX_WEIGHED = 100
"""In a line of more commands than this, the exit status is the only evidence."""

# These fail only with a message that names them, so they are not suspected when a line fails.
_RELIABLE = (
    *("cd", "pushd", "popd", "export", "unset", "source", "echo", "printf", "sleep", "pwd", "date", "mkdir", "touch"),
    *("cat", "tee", "head", "tail", "wc", "sort", "uniq", "cut", "tr", "sed", "ls", "rm", "cp", "mv", "chmod"),
)
_CONDITIONS = ("test", "[", "[[", "grep", "rg", "which", "command", "pgrep")
_NO_CHECKS = (*_RELIABLE, *_CONDITIONS, "git", "gh", "find", "awk", "jq", "true", "false", "exit")
_KINDS = {
    "test": "test tests spec e2e pytest unittest jest vitest mocha rspec phpunit gotestsum nextest tox ctest",
    "lint": "lint fmt format typecheck vet clippy ruff mypy pyright flake8 pylint black eslint prettier biome tsc",
    "build": "build compile gcc clang javac",
}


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


def _result(known: Facts, index: int, reasons: dict[int, str], background: bool) -> Result:
    bit = 1 << index
    if not known.may_have_run & bit:
        return Result(ran=False)
    if (known.passed | known.failed) & bit and not background:
        return Result(ran=True, passed=bool(known.passed & bit), failed=bool(known.failed & bit))
    return Result(bool(known.ran & bit) or None, reason=reasons.get(index, "the line does not show how it ended"))


class _Inquiry:
    """What is `known` of a line, which grows with each supposition that fits."""

    def __init__(self, line: Line, failed: bool | None) -> None:
        self._line, self._failed = line, failed
        self._passed: dict[int, bool] = {}
        self._printed_zero: dict[int, bool] = {}
        self._reached: set[int] = set()
        self._skipped: set[int] = set()
        self._flow = Flow(line.script)
        self.known = Facts(may_have_run=(1 << len(line.commands)) - 1)
        # No command can have given a status that does not fit, so a time-out or a signal did.
        self._was_cut_short = False
        if not self._fits():
            self._failed, self._was_cut_short = None, bool(failed)
            self._fits()

    def weigh(self, output: str) -> dict[int, str]:
        """Learn what the output can tell. Returns the reasons why it cannot tell of some commands."""
        outputs, lines = Outputs(self._line), plain_lines(output)
        commands = [command for command in self._line.commands if command.index not in outputs.shells]
        shown = [command for command in commands if command.index not in outputs.hidden]
        unseen = self._read_echoes(shown, lines)
        found = reports(lines) if any(self._is_open(command) for command in commands) else []
        blamed = _blamed([command for command in commands if not self.known.passed >> command.index & 1], shown, found)
        for command in filter(self._is_open, blamed):
            self._place(self._reached, command)
            self._suppose(self._passed, command, False)
        self._trust([command for command in commands if _is_reliable(command) and command not in blamed], lines)
        if self._was_cut_short:
            return {command.index: "the line was cut short" for command in commands}
        for command in unseen if any(lines) or not self._failed else ():
            self._place(self._skipped, command)
        self._acquit([command for command in shown if command not in blamed], has_output=any(lines))
        return outputs.hidden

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
            if command.program in _CONDITIONS:  # which fail without a word
                is_cleared = has_output and command not in suspects and "$" not in "".join(command.words)
            else:  # a known check that failed would have said so; another program might not
                is_cleared = command not in suspects or (has_output and bool(_kinds(command)))
            if is_cleared and self.known.ran >> command.index & 1:
                self._suppose(self._passed, command, True)

    def _suspects(self, commands: list[Command]) -> list[Command]:
        """If the line cannot have gone as it did with all commands passing, those whose failure would explain it."""
        passing = {
            command.index: True for command in self._line.commands if self._is_open(command) and command in commands
        }
        if self._known_with(passing | self._passed):
            return []
        return [c for c in commands if self._is_open(c) and self._known_with(passing | self._passed | {c.index: False})]

    def _read_echoes(self, commands: list[Command], lines: list[str]) -> list[Command]:
        """Take note of each `echo` whose text is in the output, and return those whose text is not."""
        texts = {command: text for command in commands if (text := _echoed(command))}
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
        return bool((self.known.may_have_run & ~self.known.passed & ~self.known.failed) >> command.index & 1)

    def _suppose(self, suppositions: dict[int, bool], command: Command, value: bool) -> None:
        if command.index not in suppositions:
            suppositions[command.index] = value
            if not self._fits():
                del suppositions[command.index]

    def _place(self, among: set[int], command: Command) -> bool:
        among.add(command.index)
        if not self._fits():
            among.remove(command.index)
        return command.index in among

    def _fits(self) -> bool:
        known = self._known_with(self._passed)
        self.known = known or self.known
        return known is not None

    def _known_with(self, passed: dict[int, bool]) -> Facts | None:
        flow = Flow(self._line.script, passed, frozenset(self._skipped), self._printed_zero)
        known = either(*flow.ends) if self._failed is None else flow.ends[self._failed]
        for index in self._reached:
            start = flow.starts.get(index)
            fits = known and start and known.may_have_run >> index & 1
            ended = Facts(1 << index, (passed.get(index) is True) << index, (passed.get(index) is False) << index)
            known = both(both(known, ended), Facts(start.ran, start.passed, start.failed)) if start and fits else None
        return known


def _blamed(commands: list[Command], shown: list[Command], found: list[Report]) -> list[Command]:
    """For each report of failure, the commands most likely to have printed it, in the line's order."""
    failures: dict[tuple[frozenset[str], str], list[int]] = {}
    for report in found:
        if report.failure:
            failures.setdefault((report.source, report.about), []).append(report.number)
    blamed: set[Command] = set()
    for (source, about), numbers in list(failures.items())[:MAX_WEIGHED]:
        scores = {command: _likelihood(command, source, about, command in shown) for command in commands}
        best = max(scores.values(), default=0)
        likeliest = [command for command in commands if scores[command] == best > 0]
        # Where the same check runs twice, a success before or after all the failures is the first or last run's.
        successes = [
            each.number for each in found if not each.failure and likeliest and each.source & _kinds(likeliest[0])
        ]
        if len(likeliest) > 1 and successes and successes[-1] > numbers[-1]:
            likeliest.pop()
        if len(likeliest) > 1 and successes and successes[0] < numbers[0]:
            likeliest.pop(0)
        blamed.update(likeliest)
    return sorted(blamed, key=lambda command: command.index)


def _likelihood(command: Command, source: frozenset[str], about: str, is_shown: bool) -> int:
    """How well a report fits the command; 0 if it cannot be about it."""
    names, kinds = _names(command), _kinds(command)
    if about and (
        about in command.words[:1] or (source <= names and about in command.words and not _is_reliable(command))
    ):
        return 12
    if command.program in _NO_CHECKS or not command.words or _is_reliable(command):
        return 6 if command.program in source - _KINDS.keys() else int(command.program in ("git", "gh") and not about)
    if source == {"git"}:
        return 0
    same_program, same_kind = bool((source - _KINDS.keys()) & names), bool(source & kinds)
    other_kind = bool(kinds and source & _KINDS.keys()) and not same_kind
    return 4 + 2 * same_program + 3 * same_kind - 2 * other_kind - (not is_shown)


def _names(command: Command) -> set[str]:
    """The parts of the program's name, and of its subcommands or targets."""
    words = [command.program, *(word for word in command.words[1:4] if word[:1].isalpha() and "/" not in word)]
    return set("".join(letter if letter.isalnum() else " " for letter in " ".join(words)[:200].lower()).split())


def _kinds(command: Command) -> set[str]:
    if command.program in _NO_CHECKS:
        return set()
    by_program = {kind for kind, names in _KINDS.items() if command.program in names.split()}
    return by_program or {kind for kind, names in _KINDS.items() if _names(command).intersection(names.split())}


def _is_reliable(command: Command) -> bool:
    first_form = command.forms[0] if command.forms else ""
    return not command.words or command.program in _RELIABLE or first_form.startswith(("source ", ". ", "git add "))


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
