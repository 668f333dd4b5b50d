"""The tokens that models were given and gave back, day by day, and the daily cap on them."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from memjog.errors import DeniedError, MemjogError
from memjog.extraction.queue import place
from memjog.store.locks import locked
from memjog.store.versions import RecordFormat

_FORMAT = RecordFormat({"days": dict})

KEPT_DAYS = 30
_LEAST_ANSWER_TOKENS = 256
_MOST_ANSWER_TOKENS = 10_000_000


class CapError(DeniedError):
    """The call would take today's spend past the cap."""


@dataclass
class Spend:
    tokens: int = 0
    calls: int = 0


@dataclass
class Charge:
    """`room` is the most that its answer may take. Set `tokens` to what it cost; until then that is an estimate."""

    room: int
    tokens: int


def day(ago: int = 0) -> str:
    """In local time."""
    return time.strftime("%Y-%m-%d", time.localtime(time.time() - ago * 86_400))


def by_day(home: str) -> dict[str, Spend]:
    path, oldest = place(home, "spend.json"), day(KEPT_DAYS - 1)
    try:
        days = _FORMAT.read(path).get("days", {})
        return {date: Spend(int(d["tokens"]), int(d["calls"])) for date, d in days.items() if date >= oldest}
    except (AttributeError, KeyError, TypeError, ValueError):
        raise MemjogError(f"{path} is damaged. Mend it, or delete it to start that record afresh.") from None


@contextmanager
def counting(home: str, question_tokens: int, answer_tokens: float, cap: float) -> Iterator[Charge]:
    """Charge for a call before it is made, so that neither a crash nor a second caller can slip past the cap."""
    date = day()
    with _changing(home, date) as spend:
        room = int(
            min(max(answer_tokens, _LEAST_ANSWER_TOKENS), _MOST_ANSWER_TOKENS, cap - spend.tokens - question_tokens)
        )
        if room < _LEAST_ANSWER_TOKENS:
            raise CapError(
                f"The model was not called: that takes about {question_tokens + _LEAST_ANSWER_TOKENS:,} tokens, and"
                f" {spend.tokens:,} of the daily cap of {cap:,.0f} are spent."
                " Try again tomorrow, or raise `extract_daily_tokens`."
            )
        spend.tokens += question_tokens + room
        spend.calls += 1
    call = Charge(room, question_tokens)
    try:
        yield call
    finally:
        with _changing(home, date) as spend:
            spend.tokens = max(0, spend.tokens + call.tokens - question_tokens - room)


@contextmanager
def _changing(home: str, date: str) -> Iterator[Spend]:
    with locked(place(home, "spend.lock"), 60):
        days = by_day(home)
        yield days.setdefault(date, Spend())
        _FORMAT.write(place(home, "spend.json"), {"days": {key: asdict(d) for key, d in days.items()}})
