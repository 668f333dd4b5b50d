import math
import time
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog import InvalidError
from memjog.memory.periods import local_date, period

NOW = datetime.fromisoformat("2026-03-09T15:00-04:00").timestamp()  # the day after New York's clocks went forward


@pytest.fixture(autouse=True)
def new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


def shown(at):
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(at))


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("today", "2026-03-09 00:00", "2026-03-09 23:59"),
        (" Yesterday", "2026-03-08 00:00", "2026-03-08 23:59"),
        ("2026-02-03", "2026-02-03 00:00", "2026-02-03 23:59"),
        ("2026/2/3", "2026-02-03 00:00", "2026-02-03 23:59"),
        ("20260203", "2026-02-03 00:00", "2026-02-03 23:59"),
        ("2025-12", "2025-12-01 00:00", "2025-12-31 23:59"),
        ("2024", "2024-01-01 00:00", "2024-12-31 23:59"),
        ("2026-02-03 09:30", "2026-02-03 09:30", "2026-02-03 09:30"),
        ("2026-02-03T09:30:00Z", "2026-02-03 04:30", "2026-02-03 04:30"),
    ],
)
def test_a_date_counts_whole_and_is_local(text, start, end):
    assert tuple(map(shown, period(text, text, now=NOW))) == (start, end)


@pytest.mark.parametrize(
    ("text", "hours"),
    [("now", 0), ("90m", 1.5), ("12H", 12), ("1.5d", 36), ("3 days ago", 72), ("last week", 168), ("6mo", 4320)],
)
def test_a_span_goes_back_from_now(text, hours):
    assert period(text, now=NOW) == (NOW - hours * 3600, math.inf)


@pytest.mark.parametrize("text", ["7", "5ms", "-7d", "soon", "2026-13-01", "2026-02-30", "03/04/2026", "0000", " "])
def test_what_is_not_a_time_is_refused_with_the_forms_that_are(text):
    with pytest.raises(InvalidError, match=r"`until` cannot be .* 7d"):
        period(until=text)


def test_ends_in_the_wrong_order_are_refused():
    with pytest.raises(InvalidError, match="Swap them"):
        period("1d", "7d")


@given(st.floats(0, 4e9))
def test_a_time_lies_within_the_day_that_is_shown_for_it(at):
    assert period(local_date(at), local_date(at)).holds(at)


@given(st.text("0123456789-/:.+ TZdwmoy", max_size=25))
def test_any_text_is_a_period_or_a_clear_refusal(text):
    try:
        found = period(text, text)
    except InvalidError as error:
        message = str(error)
    else:
        message = "Give a date" if found.since <= found.until else ""
    assert "Give a date" in message
