import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from memjog import InvalidError
from memjog.memory.regexes import TimedSearch, check

PIECES = ["a", "b+", "(a|b)", "[ab]*", "^", "$", r"\s", ".", "{id}", "(?i:B)", "é", r"\b", "(?=a)"]


def on_another_thread(work, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(work, *arguments).result()


@pytest.fixture(params=[lambda work, *arguments: work(*arguments), on_another_thread], ids=["main", "other"])
def on_a_thread(request):
    return request.param


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join), st.text("ab Bé\n{id}\udc80"))
def test_any_thread_finds_what_re_does(pattern, text):
    assume("(" in pattern or "+" in pattern or "{" in pattern)
    expected = [match.span() for match in re.finditer(pattern, text, re.MULTILINE)][:5]
    assert TimedSearch(5, 5).spans(pattern, text, 5) == expected
    assert on_another_thread(TimedSearch(5, 5).spans, pattern, text, 5) == expected


def test_a_runaway_search_is_stopped_and_the_next_one_works(on_a_thread):
    search = TimedSearch(0.05, 1)
    with pytest.raises(TimeoutError):
        on_a_thread(search.finds, "(a+)+b", "a" * 60)
    assert on_a_thread(search.finds, "/users/{id}", "GET /users/{id}")


def test_searches_share_their_time(on_a_thread):
    search = TimedSearch(0.05, 0.05)
    for text in ("a" * 60, "ab"):
        with pytest.raises(TimeoutError):
            on_a_thread(search.finds, "(a+)+b", text)


@pytest.mark.parametrize(("pattern", "reason"), [("[[:space:]]x", "does not know"), (r"\p{L}", "not valid")])
def test_what_only_other_engines_know_is_refused(pattern, reason):
    with pytest.raises(InvalidError, match=reason):
        check(pattern)
