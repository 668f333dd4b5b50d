"""Regular expressions that a memory supplies, compiled and run within bounds."""

from __future__ import annotations

import functools
import re
import time

from memjog.errors import InvalidError

TYPE_CHECKING = False
if TYPE_CHECKING:
    import regex

MAX_LENGTH = 500
MAX_UNROLLED_LENGTH = 50_000
SEARCH_SECONDS = 0.005
TOTAL_SECONDS = 0.05

# With no group or repeat nothing can backtrack, so the import of `regex` is spared.
_STRAIGHT = r"[\w /.^$|-]*"
# Recursion can exhaust memory within the time-out, and verbose mode would hide repeats from the estimate.
_UNSUPPORTED = r"\(\?(?:[-\w]*x|R|[-+]?\d|&|P[>&])"


class Searcher:
    """A series of searches that share one allowance of processor time."""

    def __init__(self) -> None:
        self._seconds_left = TOTAL_SECONDS

    def finds(self, pattern: str, text: str, ignore_case: bool) -> bool:
        """Whether `pattern` matches somewhere in `text`.

        Raises TimeoutError when this search or the series has taken too long, and InvalidError, whose
        text continues "The regular expression ...", for a pattern that cannot be used.
        """
        if self._seconds_left <= 0:
            raise TimeoutError
        straight = len(pattern) <= MAX_LENGTH and re.fullmatch(_STRAIGHT, pattern)
        if not straight:
            import regex  # noqa: F401 (loaded before the clock starts, since that is no pattern's fault)
        started = time.thread_time()
        try:
            if straight:
                return bool(re.search(pattern, text, re.IGNORECASE if ignore_case else 0))
            return bool(compiled(pattern, ignore_case).search(text, timeout=SEARCH_SECONDS, concurrent=False))
        finally:
            self._seconds_left -= time.thread_time() - started


@functools.lru_cache(maxsize=64)
def compiled(pattern: str, ignore_case: bool) -> regex.Pattern[str]:
    """Raises InvalidError, whose text continues "The regular expression ...". Search with a time-out."""
    import regex

    if len(pattern) > MAX_LENGTH:
        raise InvalidError(f"is longer than {MAX_LENGTH} characters; shorten it")
    if re.search(_UNSUPPORTED, pattern):
        raise InvalidError("uses recursion or verbose mode; write it without")
    if unrolled_length(pattern) > MAX_UNROLLED_LENGTH:
        raise InvalidError("repeats too much; use smaller counts or fewer repeated groups")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0, cache_pattern=False)
    except RecursionError:
        raise InvalidError("is nested too deeply; simplify it") from None
    except (regex.error, ValueError, KeyError, OverflowError) as error:
        raise InvalidError(f"is not valid ({error}); correct it") from None


def unrolled_length(pattern: str) -> int:
    """An upper bound on the compiled size: `regex` copies what is repeated, once per required repeat."""
    groups, atoms = 1, 1
    for closer, count in re.findall(r"(\)?)(?:\+|\{(\d+))", pattern):
        copies = int(count or 1) + 1
        if closer:
            groups *= copies
        else:
            atoms = max(atoms, copies)
    return len(pattern) * groups * atoms
