"""A module for each kind of rule. Each has a subject: the part of an action that such a rule is about."""

from __future__ import annotations

from memjog.memory.frozen import Frozen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.memory.regexes import TimedSearch
    from memjog.rules.rule import Patterns, Rule

_BEFORE_A_MATCH, _AFTER_A_MATCH = 400, 4_000


class UncheckedError(Exception):
    """A subject is past a limit, so a rule cannot be tried on it. The message is a clause that says which."""


class Offence(Frozen):
    """What in a subject goes against a rule. `lines` are those in which `content` was found. None of it is redacted."""

    what: str
    lines: tuple[str, ...] = ()


class Subject:
    """`what` is how a refusal names it, and `text` is what `content` and `lacks` see: None if it is not known."""

    what = ""

    @property
    def topic(self) -> str:
        """The same for a later try at the same thing, and not for something else that the rule also covers."""
        return self.what

    def matches(self, patterns: Patterns) -> bool:
        return True

    def text(self) -> str | None:
        return None

    def offence(self, rule: Rule, search: TimedSearch) -> Offence | None:
        """For a rule whose `match` holds: None unless its `content`, `lacks` and `change` hold too."""
        if not (rule.content or rule.lacks):
            return Offence(self.what)
        text = self.text()
        if text is None:
            return None
        spans = search.spans(rule.content, text, 1) if rule.content else []
        if (rule.content and not spans) or (rule.lacks and search.finds(rule.lacks, text)):
            return None
        return Offence(self.what, tuple(line_at(text, *span) for span in spans))


def line_at(text: str, start: int, end: int) -> str:
    """The lines that a match lies in; of long ones, the part around it."""
    earliest, latest = max(start - _BEFORE_A_MATCH, 0), end + _AFTER_A_MATCH
    first = text.rfind("\n", earliest, start + 1 if end > start + 1 else start) + 1
    if earliest and not first:  # only whole words are cut off, since half a secret would not be recognised
        first = text.rfind(" ", max(start - _AFTER_A_MATCH, 0), start - _BEFORE_A_MATCH // 2) + 1
        first = first or max(start - _AFTER_A_MATCH, 0)
    last = text.find("\n", max(start, end - 1), latest)
    return text[first : latest if last < 0 else last].strip()
