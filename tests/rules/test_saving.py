"""Writing rules: what is refused, and that the reason lets the author mend it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog import InvalidError
from memjog.memory.document import Document
from memjog.memory.rules import described, read_rules

LINT = "on: pre-command, match: 'git commit*', after: {wrote: '*.go'}, unless: {passed: 'make lint*'}"


def test_examples_that_hold_are_kept_with_the_rule(rule, memjog):
    breaks = "[[{write: a.go}, {run: 'make lint', fails: true}, {run: git commit}]]"
    rule(f"{{{LINT}, breaks: {breaks}, keeps: [[{{write: a.go}}, {{run: make lint}}, {{run: git commit}}]]}}")
    assert memjog.read("the-rule").rules[0]["breaks"][0][1] == {"run": "make lint", "fails": True}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"{{{LINT}, breaks: [[{{run: git commit}}]]}}", "no `after` step has happened"),
        (f"{{{LINT}, breaks: [[{{write: a.go}}, {{run: git push}}]]}}", "`match` does not match"),
        (f"{{{LINT}, breaks: [[{{write: a.go}}, {{run: make lint}}, {{run: git commit}}]]}}", "an `unless` step"),
        (f"{{{LINT}, keeps: [[{{write: a.go}}, {{run: git commit}}]]}}", "`keeps` example 1 breaks it"),
        ("{on: stop, breaks: [[{run: ls}]]}", "must be a `stop`"),
        ("{on: write, content: x, breaks: [{write: a}]}", "has no `text`"),
        ("{on: write, content: x, breaks: [{write: a, was: x, text: x}]}", "only the lines that `text` adds"),
        ("{on: write, breaks: [{write: a, content: x}]}", "no key `content`"),
        ("{on: read, match: .env}", "Did you mean `pre-read`?"),
        ("{on: stop, match: x}", "takes no `match`"),
        ("{on: pre-read, content: x}", "no text"),
        ("{on: tool, change: edit}", "Only a `write` rule"),
        ("{on: write, after: {edited: x}}", "no step `edited`"),
        ("{on: write, do: deny}", "Use block, remind, ask, warn"),
        ("{match: x}", "needs `on`"),
        ("{on: write, content: ghp_" + "aB3dE6gH9j" * 3 + "kL2mN4}", "holds a secret"),
    ],
)
def test_a_bad_rule_is_refused_with_the_reason(rule, memjog, text, reason):
    with pytest.raises(InvalidError) as refusal:
        rule(text)
    assert reason in str(refusal.value)
    assert memjog.list() == []


@pytest.mark.parametrize("pattern", [r"password\s*=\s*['\"]\w+", "sk_live_[0-9a-zA-Z]{24}", r"postgres://\w+:\w+@"])
def test_a_pattern_that_describes_a_secret_is_not_redacted(memjog, pattern):
    memjog.save("No secrets", name="a", rules=[{"on": "write", "content": pattern}])
    assert (memjog.read("a").rules[0]["content"], memjog.read("a").warnings) == (pattern, ())


@pytest.mark.slow
def test_the_cli_adds_and_removes_rules(run, project):
    run("add", "--name", "a", "--rule", r"{on: write, content: '\bany\b'}", "--rule", "on: stop, lacks: x", "Text")
    assert run("edit", "a", "--rule", "on: tool\nmatch: a/b", "--json").json["rules"] == [
        {"on": "write", "content": r"\bany\b"},
        {"on": "stop", "lacks": "x"},
        {"on": "tool", "match": "a/b"},
    ]
    assert "single quotes" in run("edit", "a", "--rule", r'{on: write, content: "\d"}', status=1).stderr
    assert run("edit", "a", "--no-rules", "--json").json["rules"] == []


KEYS = ["on", "match", "content", "lacks", "change", "after", "unless", "do", "breaks", "run", "wrote", "gate"]
shapes = st.recursive(
    st.none() | st.booleans() | st.sampled_from(["write", "stop", "warn", "edit", "*"]) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=4,
)


@given(st.sampled_from(["write", "stop", "tool"]), st.dictionaries(st.sampled_from(KEYS), shapes, max_size=3))
def test_any_rule_is_in_order_or_off_and_reads_back_as_it_was_written(on, keys):
    rules = [{"on": on} | keys]
    assert sum(map(len, read_rules(rules))) == len(list(described(rules))) == 1
    assert Document(Document().edited({"rules": rules}, "Text")).fields["rules"] == rules
