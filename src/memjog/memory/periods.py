"""The WHEN of `--since` and `--until`: a date, a time, or a span back from now."""

from __future__ import annotations

import math
import re
import time
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from memjog.errors import InvalidError
from memjog.memory.text import shorten

_DAY = 86_400
_LAST_SECOND = 1 << 34
"""Some 500 years on. Not every system can tell the local time outside of that."""
_UNITS = {
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3_600),
    **dict.fromkeys(("d", "day"), _DAY),
    **dict.fromkeys(("w", "week"), 7 * _DAY),
    **dict.fromkeys(("mo", "month"), 30 * _DAY),
    **dict.fromkeys(("y", "year"), 365 * _DAY),
}
_SPAN = re.compile(r"(?:(\d{1,6}(?:\.\d{1,6})?) ?|(?:last|an?) )(" + "|".join(_UNITS) + r")(?:(?<!m)s)?(?: ago)?")
_CALENDAR = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?")
_DAYS_BACK = {"today": 0, "yesterday": 1}


class Period(NamedTuple):
    """In seconds since the epoch, both ends included. An open end is infinite."""

    since: float = -math.inf
    until: float = math.inf

    def holds(self, at: float) -> bool:
        return self.since <= at <= self.until


def period(since: str | None = None, until: str | None = None, *, now: float | None = None) -> Period:
    """From the start of `since` to the end of `until`, so a day, month or year that is named counts whole.

    Dates and times are local unless they state a zone. Raises InvalidError, which says what is understood.
    """
    now = time.time() if now is None else now
    start = _named("since", since, now).since if since else -math.inf
    end = _named("until", until, now).until if until else math.inf
    if start > end:
        raise InvalidError(f"`since` ({since}) is later than `until` ({until}), so nothing could match. Swap them.")
    return Period(start, end)


def timestamp(text: str) -> float | None:
    """Seconds since the epoch for an ISO date or time, which is UTC unless it says otherwise."""
    try:
        at = datetime.fromisoformat(text)
        return at.replace(tzinfo=at.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def local_date(at: float) -> str:
    """The day as it is shown, and as `period` reads it."""
    return time.strftime("%Y-%m-%d", time.localtime(min(max(at, 0), _LAST_SECOND)))


def as_written(at: float) -> float:
    """A file's bare date is read as midnight in UTC. Whoever wrote it meant that day, wherever they are."""
    if not 0 < at < _LAST_SECOND or at % _DAY >= 1:
        return at
    return datetime.fromtimestamp(at, UTC).replace(tzinfo=None).timestamp()


def _named(option: str, text: str, now: float) -> Period:
    try:
        return _read(" ".join(text.lower().split()), now)
    except (ValueError, OverflowError, OSError):
        raise InvalidError(
            f"`{option}` cannot be `{shorten(text, 40)}`. Give a date (2026-03-14, 2026-03), a time (2026-03-14T09:30),"
            " a span back from now (90m, 12h, 7d, 2w, 6mo, 1y), `today` or `yesterday`."
        ) from None


def _read(text: str, now: float) -> Period:
    if text in _DAYS_BACK:
        return _days(date.fromtimestamp(now) - timedelta(_DAYS_BACK[text]), 1)
    if found := _CALENDAR.fullmatch(text):
        return _calendar(*(int(part) for part in found.groups() if part))
    if text == "now":
        at = now
    elif found := _SPAN.fullmatch(text):
        at = now - float(found[1] or 1) * _UNITS[found[2]]
    elif text.isdigit():
        return _days(date.fromisoformat(text), 1)
    else:
        at = datetime.fromisoformat(text.upper()).timestamp()
    return Period(at, at)


def _calendar(year: int, month: int | None = None, day: int | None = None) -> Period:
    if month is None:
        first, following = date(year, 1, 1), date(year + 1, 1, 1)
    elif day is None:
        first, following = date(year, month, 1), date(year + month // 12, month % 12 + 1, 1)
    else:
        return _days(date(year, month, day), 1)
    return _days(first, (following - first).days)


def _days(first: date, count: int) -> Period:
    midnight = datetime(first.year, first.month, first.day)
    return Period(midnight.timestamp(), math.nextafter((midnight + timedelta(count)).timestamp(), -math.inf))
