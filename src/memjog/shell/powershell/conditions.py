"""PowerShell's conditions on how earlier commands went, as the words that POSIX's `[` would be given."""

from __future__ import annotations

import re

from memjog.shell.powershell.words import variable_name

_COMPARISON = r"(!|-not)?(?:(0|\$true|\$false)-(eq|ne))?\$(\?|[\w:]+)(?:-(eq|ne|gt)(0|\$true|\$false))?"
UNTOLD = "?"
"""What stands for a part of a condition that asks about something else."""


def as_test(condition: str, truths: set[str]) -> list[str]:
    """`truths` are the variables that hold whether a command succeeded, and not its exit code."""
    pieces = ["".join(piece.split()) for piece in re.split(r"-(and|or)\b", condition.lower())]
    first, joiners, others = pieces[0], pieces[1::2], pieces[2::2]
    if len(set(joiners)) > 1 or any(map(_negates_what_follows, pieces[:-1])):
        return [UNTOLD]
    words = _comparison(first, truths)
    for joiner, other in zip(joiners, others, strict=True):
        words += ["-a" if joiner == "and" else "-o", *_comparison(other, truths)]
    return words


def _negates_what_follows(part: str) -> bool:
    """As the first part of `-not ($a -and $b)` does."""
    negated = part.replace("-not(", "!(").partition("!(")[2]
    return bool(negated) and negated.count("(") >= negated.count(")")


def _comparison(text: str, truths: set[str]) -> list[str]:
    found = re.fullmatch(_COMPARISON, re.sub(r"[()]", "", text))
    if not found:
        return [UNTOLD]
    name, comparison, other = variable_name(found[4]), found[3] or found[5], found[2] or found[6]
    asks_for_false = bool(comparison) and (comparison == "eq") == (other != "$true")
    asks_for_success = (asks_for_false != bool(found[1])) != (name in truths)
    return [f"${name}", "-eq" if asks_for_success else "-ne", "0"]
