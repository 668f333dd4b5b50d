import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.index.terms import is_pair, passages, spellings, stem, terms


@pytest.mark.parametrize(
    "family",
    [
        "migrate migrated migrating migrations",
        "deploy deploys deployed deployment",
        "retry retries retried retrying",
        "cache caches cached caching",
        "commit commits committed",
        "use uses used using",
        "status statuses",
        "class classes",
        "validate validation validator",
    ],
)
def test_the_forms_of_a_word_share_a_stem(family):
    assert len({stem(word) for word in family.split()}) == 1


@pytest.mark.parametrize("pair", ["plan plane", "comment come", "string str", "need ne", "css cs", "state stat"])
def test_different_words_keep_different_stems(pair):
    assert len({stem(word) for word in pair.split()}) == 2


@pytest.mark.parametrize("spelling", ["stopGrace", "stop_grace", "STOP-GRACE", "Stop/grace", "stop the grace"])
def test_an_identifier_gives_one_pair_however_it_is_spelt(spelling):
    assert terms(spelling)[1] == ["stop grace"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++, C# and C", ["c++", "c#", "c"]),
        ("a+b #12", ["b", "12"]),
        ("parseHTTPBody", ["pars", "http", "bodi", "parsehttpbodi"]),
        ("URLs", ["url"]),
        ("Ｃafe\u0301 STRASSE Straße", ["cafe", "strass", "strass"]),
        ("用pnpm安装依赖。", ["用", "pnpm", "安装", "装依", "依赖"]),
        ("हिन्दी", ["हिन्दी"]),
        ("ship—now ✅️", ["ship"]),
    ],
)
def test_words(text, words):
    assert terms(text)[0] == words


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_gives_terms_that_can_be_stored_and_told_apart(text):
    words, pairs = terms(text)
    assert all(word.encode() and word.split() == [word] and not is_pair(word) for word in words)
    assert all(len(pair.split()) == 2 for pair in pairs)


@given(st.text("ab \n"), st.integers(2, 20))
def test_passages_are_the_whole_text_in_bounded_pieces(text, size):
    pieces = passages(text, size)
    assert "".join(pieces) == text
    assert max(map(len, pieces)) <= size


def test_terms_are_shown_as_a_text_spells_them():
    text = "Two RETRIES, then the café's DrainController gives up. 生产数据库"
    wanted = ["retri", "drain control", "cafe", "数据", "retri drain", "absent"]
    assert spellings(wanted, text, 5) == ["retries", "draincontroller", "café", "数据"]
