import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.errors import InvalidError
from memjog.memory.globs import expand, match_command, match_name, match_path, match_text, match_words, needle

MATCHERS = [match_path, match_command, match_name, match_words, match_text]


@pytest.mark.parametrize(
    ("matcher", "pattern", "hit", "miss"),
    [
        (match_path, "db/**", "db/a/.b", "x/db/a"),
        (match_path, "src/*", "src/.env", "src/a/b.py"),
        (match_path, "src/**/*.py", "src/a.py", "src/a.pyc"),
        (match_path, "*.sql", "a/b/c.sql", "a.sql/b"),
        (match_path, "./Makefile", "Makefile", "a/Makefile"),
        (match_path, "/Makefile", "Makefile", "a/Makefile"),
        (match_path, "./**", "a/b", "/etc/hosts"),
        (match_path, "/etc/*", "/etc/hosts", "/var/etc/hosts"),
        (match_path, "etc/*", "etc/hosts", "/etc/hosts"),
        (match_path, "docs/", "docs/a/b.md", "docs2/a"),
        (match_path, "db/seed", "db/seed/a.sql", "db/seeds"),
        (match_path, "tmp", "a/tmp/b", "/tmp/b"),
        (match_path, "app/[id]/*.tsx", "app/[id]/page.tsx", "app/id/page.tsx"),
        (match_path, "v[0-9]?.md", "v1a.md", "va1.md"),
        (match_command, "git push", "git  push origin", "git pushy"),
        (match_command, "git push *", "git push", "legit push"),
        (match_command, "rm *.db", "rm -f a/b.db", "rm a.db b"),
        (match_name, "Deploy*", "facts/deploy-it", "facts/redeploy"),
        (match_name, "**/a/b", "a/b", "a/c"),
        (match_words, "deploy", "Redeploy, then DEPLOY.", "redeployment"),
        (match_words, "roll back", "roll\n back", "roll backwards"),
        (match_words, "migrat*", "a migration", "emigrate"),
        (match_words, "C++", "in c++17", "abc++"),
        (match_words, "部署", "请部署到生产", "部门"),
        (match_words, "api", "调用API接口", "rapid"),
        (match_text, "port * in use", "Error: PORT 80 in use!", "in use: port 80"),
    ],
)
def test_matching(matcher, pattern, hit, miss):
    assert matcher(pattern, hit)
    assert not matcher(pattern, miss)
    assert needle(pattern) in hit.casefold()


def test_braces_expand():
    assert expand("{a,b}/*.{ts,js}") == ["a/*.ts", "a/*.js", "b/*.ts", "b/*.js"]


@pytest.mark.parametrize("pattern", ["{a,b}" * 30, "{1..99999999999}", "{" * 200, "a" * 2000])
def test_expansion_is_bounded(pattern):
    with pytest.raises(InvalidError):
        expand(pattern)


@pytest.mark.parametrize("matcher", MATCHERS)
@pytest.mark.parametrize("pattern", ["*a" * 200 + "b", "*a?" * 200 + "b", "**/a/" * 100 + "b"])
def test_no_pattern_backtracks(matcher, pattern):
    assert not matcher(pattern, "a" * 5000)
    assert not matcher(pattern, "a/" * 1000)


def test_the_needle_is_the_longest_literal():
    assert [needle(p) for p in ("db/Migrations/**", "git push*", "./**", "[abc]x")] == ["migrations", "push", "", "x"]


@given(st.lists(st.tuples(st.text("aB/ .ß[]", max_size=3), st.sampled_from(["", "*", "?", "[ab]"])), max_size=4))
def test_whatever_matches_contains_the_needle(pieces):
    pattern = "".join(literal + wildcard for literal, wildcard in pieces)
    text = "".join(literal + "a" * bool(wildcard) for literal, wildcard in pieces)
    assert needle(pattern) in text.casefold() or not any(matcher(pattern, text) for matcher in MATCHERS)
