"""A module for each kind of rule. Each has a subject: the part of an action that such a rule is about."""

from __future__ import annotations

from memjog.memory.frozen import Frozen
from memjog.rules.files import MAX_TEXT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.rules.rule import Patterns, Rule
    from memjog.rules.searching import TimedSearch


class Offence(Frozen):
    """What in a subject goes against a rule. `lines` are those in which `content` was found. None of it is redacted."""

    what: str
    lines: tuple[str, ...] = ()


class Subject:
    """`what` is how a refusal names it, and `text` is what `content` and `lacks` see: None if it is not known."""

    what = ""

    def matches(self, patterns: Patterns) -> bool:
        return True

    def text(self) -> str | None:
        return None

    def offence(self, rule: Rule, search: TimedSearch) -> Offence | None:
        """For a rule whose `match` holds: None unless its `content`, `lacks` and `change` hold too."""
        if not (rule.content or rule.lacks):
            return Offence(self.what)
        if (text := self.text()) is None:
            return None
        spans = search.spans(rule.content, text[:MAX_TEXT], 1) if rule.content else []
        if (rule.content and not spans) or (rule.lacks and (len(text) > MAX_TEXT or search.finds(rule.lacks, text))):
            return None
        return Offence(self.what, tuple(line_at(text, *span) for span in spans))


def line_at(text: str, start: int, end: int) -> str:
    """The lines that a match lies in; of long ones, the part around it."""
    first, last = text.rfind("\n", 0, start + 1 if end > start + 1 else start) + 1, text.find("\n", max(start, end - 1))
    last = len(text) if last < 0 else last
    # Only whole words are cut off, since half a secret would not be recognised.
    if start - first > 400:
        first = text.rfind(" ", first, start - 200) + 1 or first
    return text[first : min(last, end + 4_000)].strip()
