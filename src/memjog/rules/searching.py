"""Running a rule's regular expression, within a time that no pattern can escape."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would cost the hook a millisecond
import re
import time
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

PATTERN_SECONDS = 0.5
EVENT_SECONDS = 3.0
MOST_MATCHES = 1_000


class TimedSearch:
    """Searches that share one allowance of processor time. One that is stopped raises TimeoutError."""

    def __init__(self) -> None:
        self._seconds_left = EVENT_SECONDS

    def spans(self, pattern: str, text: str, most: int = MOST_MATCHES) -> list[tuple[int, int]]:
        """`^` and `$` match at each line."""
        if self._seconds_left <= 0:
            raise TimeoutError
        started = time.thread_time()
        try:
            return _spans(pattern, text, most, min(PATTERN_SECONDS, self._seconds_left))
        finally:
            self._seconds_left -= time.thread_time() - started

    def finds(self, pattern: str, text: str) -> bool:
        return bool(self.spans(pattern, text, 1))


def _spans(pattern: str, text: str, most: int, seconds: float) -> list[tuple[int, int]]:
    """`re` can be stopped only by a signal, and `regex`, which has a time-out, is too slow to import in the hook."""
    try:
        former = _signal.signal(_signal.SIGVTALRM, _stop)
    except (AttributeError, ValueError):  # Windows, or not the main thread
        import regex

        found = regex.compile(pattern, regex.MULTILINE).finditer(text, timeout=seconds, concurrent=False)
        return [match.span() for match in islice(found, most)]
    try:
        _signal.setitimer(_signal.ITIMER_VIRTUAL, seconds)
        return [match.span() for match in islice(re.finditer(pattern, text, re.MULTILINE), most)]
    finally:
        _signal.setitimer(_signal.ITIMER_VIRTUAL, 0)
        _signal.signal(_signal.SIGVTALRM, former)


def _stop(*_: object) -> NoReturn:
    raise TimeoutError
