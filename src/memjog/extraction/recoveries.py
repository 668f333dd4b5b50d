"""A command that failed, with what then worked. One that recurs is a pitfall, and worth a memory."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

from memjog.conversations import passages
from memjog.conversations.types import Conversation, Item, ToolCall
from memjog.errors import MemjogError
from memjog.memory.actions import ChangeFiles, RunCommand

_MOST_TRIES = 3
_COMPLAINT = (
    r"(?im)^.{0,200}?(?:error|err!|fatal|fail|denied|refused|not found|no such|no module|cannot|can't|could not|unable"
    r"|unknown|unrecogni|invalid|missing|not allowed|requires).{0,200}"
)
_STATUS = r"(?im)^(?:exit code:? -?\d+|command exited with code -?\d+)$"


@dataclass(frozen=True)
class Recovery:
    """Redacted. `worked` ends in the failed command or its like, after whatever had to be run first."""

    failed: str
    error: str
    worked: tuple[str, ...]
    at: float

    @property
    def pitfall(self) -> str:
        """The same each time that this goes wrong: the first complaint, less its numbers and folders."""
        found = re.search(_COMPLAINT, self.error)
        complaint = found[0] if found else self.error.partition("\n")[0]
        return " ".join(re.sub(r"\S*/|\d+", "", complaint).lower().split())


class RecoveryFinder:
    """Follows a conversation. A failure that an edit puts right is a bug in the work at hand, and is passed over."""

    def __init__(self) -> None:
        self._failure: tuple[str, ToolCall] | None = None
        self._since: list[str] = []

    def see(self, item: Item) -> Recovery | None:
        if not isinstance(item, ToolCall) or item.refused:
            return None
        if isinstance(item.action, ChangeFiles) or len(self._since) >= _MOST_TRIES:
            self._failure, self._since = None, []
        if not isinstance(item.action, RunCommand):
            return None
        line = item.action.line
        if passages.has_failed(item):
            self._failure, self._since = self._failure if self._is_another_try(line) else (line, item), []
        elif self._failure:
            self._since.append(line)
            if self._is_another_try(line):
                (failed, call), worked = self._failure, self._since
                self._failure, self._since = None, []
                error = passages.cleaned(re.sub(_STATUS, "", call.output), "error")
                if error and worked != [failed]:  # the same again, with nothing done between, was only luck
                    cleaned = [passages.cleaned(each, "ran") for each in (failed, *worked)]
                    return Recovery(cleaned[0], error, tuple(cleaned[1:]), call.at)
        return None

    def _is_another_try(self, line: str) -> bool:
        tried = set(re.findall(r"\w+", self._failure[0])) if self._failure else set()
        return bool(tried) and 2 * len(tried & set(re.findall(r"\w+", line))) >= len(tried)


class Pitfalls:
    """Tells which recoveries recur. The conversations are read only once there is one to ask about."""

    def __init__(self, conversations: Callable[[], Iterable[Conversation]]) -> None:
        self._conversations = conversations
        self._counts: Counter[str] | None = None
        self._given: set[str] = set()

    def is_due(self, recovery: Recovery) -> bool:
        """Whether it recurs, and has not been given to the model in this run."""
        if self._counts is None:
            # A copy of a conversation repeats its times, so it adds nothing.
            occasions = {(each.pitfall, each.at or number) for number, each in enumerate(self._all())}
            self._counts = Counter(pitfall for pitfall, _ in occasions)
        is_due = self._counts[recovery.pitfall] > 1 and recovery.pitfall not in self._given
        self._given.add(recovery.pitfall)
        return is_due

    def _all(self) -> Iterator[Recovery]:
        for conversation in self._conversations():
            with suppress(OSError, MemjogError):
                yield from filter(None, map(RecoveryFinder().see, conversation.read("")))
