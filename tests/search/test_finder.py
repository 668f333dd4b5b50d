import os
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog import Memjog
from memjog.errors import InvalidError
from memjog.search import grep
from memjog.search.finder import Hit

NOTES = {
    "facts/friday": "We don't deploy on Fridays.",
    "facts/release": "Release 2026.4.10 broke the login page.",
    "facts/numbers": "In 2026 we had 10 outages, 4 of them at night, and 358 alerts.",
    "facts/ticket": "POL-358 tracks the policy engine.",
    "facts/split": "The a/b split lives in experiments.py.",
    "facts/naming": "Columns are in snake_case.",
    "facts/engine": "The renderer is written in C++.",
    "facts/plugin": "The plugin is written in C#.",
    "facts/null": "Every column is NOT NULL.",
    "facts/lookup": "Call getUserById, which reads PostgreSQL.",
    "facts/chinese": "生产数据库每周五进行备份。",
    "facts/japanese": "本番環境へのデプロイは金曜日に行わない。",
    "facts/korean": "배포는 금요일에하지 않습니다.",
    "facts/cafe": "The Zürich café closes early.",
    "decisions/migrations": "---\ntype: feedback\ndescription: Generated, never written\n---\nRun make migration.",
}


@pytest.fixture
def notes(memjog, user, write):
    for name, text in NOTES.items():
        write(user / f"{name}.md", text)
    return memjog


def names(hits):
    return [hit.name for hit in hits]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("don't", "friday"),
        ("2026.4.10", "release"),
        ("POL-358", "ticket"),
        ("a/b", "split"),
        ("snake_case", "naming"),
        ("C++", "engine"),
        ("c#", "plugin"),
        ("NOT", "null"),
        ("getuserbyid", "lookup"),
        ("get_user_by_id", "lookup"),
        ("postgres", "lookup"),
        ("备份", "chinese"),
        ("库", "chinese"),
        ("金曜", "japanese"),
        ("요일", "korean"),
        ("zurich cafe", "cafe"),
        ("Which day is bad for deploying?", "friday"),
    ],
)
def test_the_memory_that_is_meant_comes_first_with_its_match_marked(notes, query, name):
    first = notes.search(query)[0]
    assert first.name == f"facts/{name}"
    assert marked(first)


@pytest.mark.parametrize("query", ['"', '""', "", " ", "*", "(", "\0", "\ud800", "zebra", "备用", "NEAR(x y)"])
def test_what_matches_nothing_finds_nothing(notes, query):
    assert notes.search(query) == []


@given(st.text() | st.lists(st.sampled_from([*'"*^:()-+ \n', "AND", "NOT", "column", "数据"])).map("".join))
def test_no_query_is_an_error_and_highlights_stay_in_the_snippet(notes, query):
    for hit in notes.search(query):
        edges = [0, *(edge for span in hit.highlights for edge in span), len(hit.snippet)]
        assert edges == sorted(edges)
        assert "\n" not in hit.snippet


def test_a_quoted_query_must_match_as_a_phrase(notes):
    assert names(notes.search('"is written in"')) == names(notes.search('"written in"')) != []
    assert notes.search('"in written"') == []
    assert names(notes.search('"每周五"')) == ["facts/chinese"]
    assert names(notes.search('renderer "columns are in"'))[:2] == ["facts/naming", "facts/engine"]


def test_filters_apply_before_the_limit(notes, user, write):
    for number in range(250):
        write(user / "facts" / f"written{number}.md", "written written")
    for narrowing in ({"type": "feedback"}, {"kind": "preference"}, {"category": "decisions"}):
        assert names(notes.search("written", limit=1, **narrowing)) == ["decisions/migrations"]
    assert notes.search("written", scope="local") == []


def test_another_project_neither_shows_nor_sways_the_ranking(notes, git, tmp_path):
    before = [(hit.name, hit.score) for hit in notes.search("column deploy")]
    git("init", "-q", tmp_path / "other")
    other = Memjog(project=tmp_path / "other")
    other.save("We deploy each column by hand.", scope="local")
    assert len(other.search("column deploy")) == len(before) + 1
    assert [(hit.name, hit.score) for hit in notes.search("column deploy")] == before


def test_a_long_file_is_ranked_and_shown_by_its_best_passage(notes, user, write):
    filler = "Nothing of note happened on this line.\n" * 500
    write(user / "together.md", f"{filler}The quorum needs three brokers.\n{filler}")
    write(user / "apart.md", f"{filler}quorum\n{filler}brokers\n{filler}")
    first, second = notes.search("broker quorum")
    assert (first.name, second.name) == ("together", "apart")
    assert first.snippet.startswith("…The quorum needs three brokers.")
    assert marked(first) == ["quorum", "brokers"]


def test_a_superseded_memory_is_found_behind_its_successor(notes, user, write):
    write(user / "old.md", "---\nsuperseded_by: new\n---\nHosting is on Heroku; hosting, hosting.")
    write(user / "new.md", "Hosting is on Fly.")
    new, old = notes.search("hosting", explain=True)
    assert (new.name, old.name) == ("new", "old")
    assert old.explanation["it is superseded by new"] < 0


def test_an_explanation_adds_up_to_the_score_and_survives_json(notes):
    assert notes.search("policy engine")[0].explanation == {}
    hits = notes.search("policy engine", explain=True)
    assert '"polici engin"' in hits[0].explanation
    for hit in hits:
        assert sum(hit.explanation.values()) == pytest.approx(hit.score, abs=0.001)
        assert Hit.from_json(hit.to_json()) == hit


def test_grep_takes_a_pattern_and_minds_case_only_if_it_has_a_capital(notes):
    (hit,) = notes.search(r"pol-\d+", grep=True)
    assert marked(hit) == ["POL-358"]
    assert notes.search(r"Pol-\d+", grep=True) == []
    assert names(notes.search(r"^generated", grep=True)) == ["decisions/migrations"]


@pytest.mark.parametrize("pattern", ["(", "(?R)", "(x|xx)+$"])
def test_grep_refuses_a_pattern_that_is_invalid_or_would_hang(notes, user, write, monkeypatch, pattern):
    monkeypatch.setattr(grep, "_SECONDS", 0.2)
    write(user / "trap.md", "x" * 200 + "!")
    with pytest.raises(InvalidError, match="The regular expression"):
        notes.search(pattern, grep=True)


def test_the_command_shows_snippets_and_explains(notes, run):
    shown = run("search", "make", "migrations", "--explain", "--type", "feedback").stdout
    assert re.match(r"decisions/migrations  user  \d{4}-\d\d-\d\d\n  Run make migration.\n  score 1.00: ", shown)
    assert run("search", "--grep", "snake_.ase", "--json").json[0]["highlights"] == [[15, 25]]
    assert "is not valid" in run("search", "--grep", "(", status=1).stderr
    nothing = run("search", "zebra")
    assert (nothing.stdout, nothing.stderr) == ("", "No memory matches.\n")


def test_longer_words_start_with_what_was_typed_and_not_with_its_stem(memjog):
    memjog.save("One job is in flight", name="jobs")
    memjog.save("The app flies to Frankfurt", name="hosting")
    assert [hit.name for hit in memjog.search("fly")] == ["hosting"]
    assert {hit.name for hit in memjog.search("fli")} == {"hosting", "jobs"}


@pytest.mark.slow
@pytest.mark.parametrize("zone", ["UTC0", "WEST8", "EAST-13"])
def test_a_period_narrows_lists_and_searches_to_what_changed_in_it(memjog, user, write, run, zone):
    write(user / "dated.md", "---\ncreated: 2020-01-01\nupdated: 2024-03-14\n---\nA heron")
    os.utime(write(user / "undated.md", "A heron"), (1_650_000_000, 1_650_000_000))
    memjog.save("A heron, again", name="new", scope="user")

    def listed(*options):
        return [line.split()[:3:2] for line in run("list", *options, env={"TZ": zone}).stdout.splitlines()]

    assert listed("--since", "2024-03-14", "--until", "2024-03-14") == [["dated", "2024-03-14"]]
    assert [(name, date[:7]) for name, date in listed("--until", "2023")] == [("undated", "2022-04")]
    assert run("search", "heron", "--since", "2024", "--until", "2024", env={"TZ": zone}).stdout.split()[:3] == [
        *("dated", "user", "2024-03-14")
    ]
    assert [hit.name for hit in memjog.search("heron", since="yesterday")] == ["new"]
    assert [hit.name for hit in memjog.search("heron", until="2023", limit=1)] == ["undated"]
    with pytest.raises(InvalidError, match="`since` cannot be `soon`"):
        memjog.list(since="soon")
