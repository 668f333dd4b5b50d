"""Regular expressions that a person or a model supplies. Python's `re` runs them all, within a time limit.

Only a signal can stop `re`, and only the main thread of a POSIX process gets signals. Anywhere else the search is
handed to a small process, which runs `re` too.
"""

from __future__ import annotations

import re
import time
from itertools import islice

from memjog.errors import InvalidError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn

    Spans = list[tuple[int, int]]

MAX_LENGTH = 2_000

_CAN_BACKTRACK = frozenset("*+?{(")
_SURELY_QUICK = 1_000_000
"""A pattern that cannot backtrack takes at most its length times the text's. Up to this many steps need no timer."""
_POSIX_CLASS = r"\[[^\]\[]*\[:([a-z]+):\]"


def check(pattern: str) -> None:
    """Raises InvalidError, whose text continues "The regular expression ...", if the pattern cannot be used."""
    import warnings

    if len(pattern) > MAX_LENGTH:
        raise InvalidError(f"is longer than {MAX_LENGTH:,} characters; shorten it")
    if found := re.search(_POSIX_CLASS, pattern):
        raise InvalidError(f"has `[:{found[1]}:]`, which Python does not know; use `\\s`, `\\d`, `\\w` or a range")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except RecursionError:
        raise InvalidError("is nested too deeply; simplify it") from None
    except (re.error, OverflowError, ValueError) as error:
        raise InvalidError(f"is not valid ({error}); correct it") from None


class TimedSearch:
    """Searches that may take `each` seconds of processor time, and `in_all` together. Then they raise TimeoutError.

    The patterns have passed `check`. `^` and `$` match at each line.
    """

    def __init__(self, each: float, in_all: float) -> None:
        self._each, self._seconds_left = each, in_all

    def finds(self, pattern: str, text: str, *, ignore_case: bool = False) -> bool:
        return bool(self.spans_in(pattern, [text], 1, ignore_case=ignore_case)[0])

    def spans(self, pattern: str, text: str, most: int) -> Spans:
        return self.spans_in(pattern, [text], most)[0]

    def spans_in(self, pattern: str, texts: Sequence[str], most: int, *, ignore_case: bool = False) -> list[Spans]:
        """Where the first `most` matches lie in each text."""
        if self._seconds_left <= 0:
            raise TimeoutError
        flags = re.MULTILINE | re.IGNORECASE if ignore_case else re.MULTILINE
        if _CAN_BACKTRACK.isdisjoint(pattern) and len(pattern) * sum(map(len, texts)) < _SURELY_QUICK:
            return _spans_in(pattern, flags, texts, most)
        limit = spent = min(self._each, self._seconds_left)
        try:
            found, spent = _timed(pattern, int(flags), texts, most, limit)
        finally:
            self._seconds_left -= spent
        return found


def _timed(pattern: str, flags: int, texts: Sequence[str], most: int, seconds: float) -> tuple[list[Spans], float]:
    """The spans, and the seconds that they took."""
    import signal

    try:
        former = signal.signal(signal.SIGVTALRM, _stop)
    except (AttributeError, ValueError):  # Windows, or not the main thread
        from memjog.memory import regex_process

        return regex_process.search(pattern, flags, list(texts), most, seconds)
    started = time.thread_time()
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        return _spans_in(pattern, flags, texts, most), time.thread_time() - started
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, former)


def _spans_in(pattern: str, flags: int, texts: Sequence[str], most: int) -> list[Spans]:
    compiled = re.compile(pattern, flags)
    return [[match.span() for match in islice(compiled.finditer(text), most)] for text in texts]


def _stop(*_: object) -> NoReturn:
    raise TimeoutError
