"""What broke a rule and what would satisfy it, in few words and with no secret."""

from __future__ import annotations

from memjog.memory import rule_words
from memjog.memory.text import counted, printable, shorten
from memjog.redaction import redact

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.rules.judge import Breach
    from memjog.rules.rule import RuleStep

_EXCERPT = 160
_REDACTED_AT_MOST = 8_000
_MUST_HOLD = {"write": "the file", "pre-command": "it", "tool": "the arguments", "stop": "your answer"}
_DONE_TO = {"write": "changing", "pre-read": "reading", "pre-command": "running", "tool": "calling"}


def excerpt(text: str) -> str:
    """It is redacted before it is cut, since half a secret would not be recognised."""
    return shorten(printable(redact(text[:_REDACTED_AT_MOST])[0]), _EXCERPT)


def action(breach: Breach) -> str:
    """The command, path or tool, or for an answer the offending line."""
    return excerpt(breach.offence.what or next(iter(breach.offence.lines), ""))


def cause(breach: Breach) -> str:
    """What broke the rule, as a clause."""
    rule, offence = breach.rule, breach.offence
    clause = f"{_DONE_TO[rule.on]} `{excerpt(offence.what)}`" if rule.on in _DONE_TO else "ending the turn"
    if offence.lines and offence.lines[0] != offence.what:
        more = f" (and {counted(len(offence.lines) - 1, 'more line')})" if offence.lines[1:] else ""
        clause += f" with `{excerpt(offence.lines[0])}`{more}"
    if rule.after:
        clause += f" after {rule_words.happened(_written(rule.after))}"
    return clause


def match(breach: Breach) -> str:
    """For a rule that was written as a surface, what matched. A command is not quoted, since it may hold a secret."""
    subject = "the command" if breach.rule.on == "pre-command" else excerpt(breach.offence.what)
    return f"{subject} matches `{'`, `'.join(breach.rule.match.written)}`"


def remedy(breach: Breach) -> str:
    """What would satisfy the rule, as sentences. Any one of its conditions failing will."""
    rule, ways = breach.rule, []
    if rule.unless:
        ways.append(f"first {rule_words.to_do(_written(rule.unless))}")
    if rule.content:
        ways.append(f"leave out what matches `{shorten(rule.content, _EXCERPT)}`")
    if rule.lacks:
        ways.append(f"make {_MUST_HOLD[rule.on]} match `{shorten(rule.lacks, _EXCERPT)}`")
    if rule.on == "pre-read" and not ways:
        ways.append("leave that file unread: a search can exclude it, or be kept to other files")
    doubt = f" The last run of that does not count: {breach.doubt}." if breach.doubt else ""
    return f"To keep the rule, {', or '.join(ways) or 'do without that, as the memory says'}.{doubt}"


def _written(steps: Sequence[RuleStep]) -> list[tuple[str, Sequence[str]]]:
    """With the commands that must pass together again, as they were written."""
    passed = list(dict.fromkeys(each for step in steps if step.kind == "passed" for each in step.patterns.written))
    others = [(step.kind, step.patterns.written) for step in steps if step.kind != "passed"]
    return [("passed", passed), *others] if passed else others
