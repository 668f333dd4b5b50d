import math
from collections import Counter
from itertools import chain

from hypothesis import given
from hypothesis import strategies as st

from memjog.index.keywords import low_bits, memory_of
from memjog.index.terms import words
from memjog.search import snippets
from memjog.search.ranking import Ranking

PASSAGES = st.builds(lambda id, number: low_bits(id, number, 0), st.integers(1, 12), st.integers(0, 1))
GAINS = st.dictionaries(PASSAGES, st.sampled_from([0.1, 0.5, 0.5, 1.0, 4.0]), max_size=12)


@given(st.dictionaries(st.sampled_from("abcde"), GAINS), st.dictionaries(st.sampled_from(["a b", "b c"]), GAINS))
def test_scoring_as_far_as_is_asked_gives_the_order_of_scoring_everything(by_word, by_pair):
    best = Counter()
    for passage, count in Counter(chain(*by_word.values())).items():
        total = sum(gains.get(passage, 0) for gains in (by_word | by_pair).values()) * math.sqrt(count)
        best[memory_of(passage)] = max(best[memory_of(passage)], total)
    ranked = list(Ranking(set(), by_word, by_pair).best_first())
    assert sorted(id for id, _ in ranked) == sorted(best)
    assert all(math.isclose(score, best[id] / max(best.values())) for id, score in ranked)
    assert [score for _, score in ranked] == sorted((score for _, score in ranked), reverse=True)


@given(
    st.lists(
        st.sampled_from(["Flies", "using", "studied", "parseHTTPHeaders", "C++", "café", "数据库", "x", "Operator"])
        | st.from_regex(r"[a-z]{1,6}(ies|ied|ing|ed|ation|ly|y|e|s)?", fullmatch=True),
        min_size=1,
    ),
    st.sampled_from([" ", "\n", "-", ", "]),
)
def test_every_word_of_a_text_is_marked_when_it_is_searched_for(said, gap):
    text = gap.join(said)
    for word in said:
        for stem in chain(*words(word)):
            assert snippets._words(text, {stem})
