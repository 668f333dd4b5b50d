"""What the programs that a check is piped to, such as `tail` and `grep`, leave of its report."""

from __future__ import annotations

import re

from memjog.shell.arguments import Arguments
from memjog.shell.reports import plain_lines, reports

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.shell.command import Command

KEEP_EVERY_LINE = ("cat", "tee", "less", "more", "bat", "nl", "ts", "expand", "ansi2txt", "strip-ansi", "ansifilter")
_KEEP_THE_END = (*KEEP_EVERY_LINE, "tr", "col", "fold", "uniq", "strings", "xcpretty", "xcbeautify", "echo", "printf")
_CUT_BY_THE_HOST = r"(?i)\b(?:truncated|omitted)\b|lines hidden|output too large"


def keeps_the_end(command: Command) -> bool:
    """Whatever it is given."""
    if command.program == "sed":  # as when it takes out colour codes or shortens paths
        return all(word.startswith(("s/", "s|", "s#", "s,", "-e", "-E", "-r", "-u")) for word in command.words[1:])
    if command.program == "tail":
        return {"0", "-0", "-n0"}.isdisjoint(command.words)
    return command.program in _KEEP_THE_END


def cut_nothing(command: Command, output: str) -> bool:
    """Whether it keeps only so many lines, as `head -50` does, and the whole line printed fewer."""
    limit = _limit(command)
    if not limit or re.search(_CUT_BY_THE_HOST, output):
        return False
    count = output.count("\n")
    if output and not output.endswith("\n"):
        count += 1
        # A host that trims the output may have taken an empty line off its end, unless that end is a check's own.
        if not any(not report.failure for report in reports(plain_lines(output)[-1:])):
            count += 1
    return count < limit


def keeps_failures(command: Command) -> bool:
    """Whether it is a `grep` that would let a report of failure through."""
    if command.program not in ("grep", "egrep", "rg"):
        return False
    given = Arguments(list(command.words[1:]), "-e -A -B -C -m")
    patterns = "|".join(given.values("-e") or given.operands[:1])
    if given.has("-c -q -o -l -m --count --quiet --only-matching"):
        return False
    if given.has("-v --invert-match"):
        return not any(word in patterns.lower() for word in ("fail", "error", "issue", "problem"))
    if given.has("-i --ignore-case"):
        return "fail" in patterns.lower()
    return "FAIL" in patterns or ("failed" in patterns and "passed" in patterns)


def _limit(command: Command) -> int:
    """0 if it has none, or the line does not tell it."""
    words = " ".join(command.words[1:])
    if command.program in ("head", "tail"):
        found = re.fullmatch(r"(?:-|-n ?|--lines[= ])(\d{1,9})(?: [^-].*)?", words or "-10")
    else:
        found = re.fullmatch(r"-n 1,(\d{1,9})p(?: [^-].*)?", words) if command.program == "sed" else None
    return int(found[1]) if found else 0
