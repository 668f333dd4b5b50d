"""A change to a hand-written list leaves each comment with what it is about."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog.memory.document import Document

FILE = """\
---
rules:  # the team's
  # npm broke the lock file
  - on: pre-command
    match:
      - npm install*  # also with a package
      # the short form
      - npm i
    do: warn  # until May

  # generated
  - {on: write, match: "gen/**"}  # by make proto
  - on: stop  # last
    lacks: Done
---
Text
"""
NPM, GENERATED, STOP = RULES = Document(FILE.encode()).fields["rules"]


def edited(rules, text=FILE):
    return Document(text.encode()).edited({"rules": rules}).decode()


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("rules", "old", "new"),
    [
        ([NPM | {"do": "block"}, GENERATED, STOP], "do: warn", "do: block"),
        ([NPM | {"match": ["npm install*", "npm i", "yarn"]}, GENERATED, STOP], "- npm i\n", "- npm i\n      - yarn\n"),
        (
            [NPM, GENERATED | {"match": "out/**"}, STOP],
            '{on: write, match: "gen/**"}',
            '{"on": write, match: "out/**"}',
        ),
        ([NPM, GENERATED, STOP | {"do": "remind"}], "Done\n", "Done\n    do: remind\n"),
        ([NPM, GENERATED, STOP | {"on": "tool"}], "- on: stop", '- "on": tool'),
        ([NPM, STOP], '\n  # generated\n  - {on: write, match: "gen/**"}  # by make proto\n', ""),
        ([*RULES, {"on": "tool", "match": "x"}], "Done\n", 'Done\n  - "on": tool\n    match: x\n'),
    ],
)
def test_only_what_is_changed_differs(rules, old, new, line_end):
    assert edited(rules, FILE.replace("\n", line_end)) == FILE.replace(old, new).replace("\n", line_end)


def test_a_comment_stays_with_its_rule_when_another_goes_in_the_same_edit():
    lines = edited([GENERATED | {"do": "remind"}]).splitlines()
    assert lines[3:5] == ["  # generated", '  - {"on": write, match: "gen/**", do: remind}  # by make proto']
    assert "npm" not in "".join(lines)


@pytest.mark.parametrize("indent", ["", "\t", "    "])
def test_comments_stay_in_a_list_with_the_slips_of_a_hand_edit(indent):
    lines = ["# one", "- on: write", "  match: *.go", "# two", "- on: stop", "  lacks: Done"]
    text = "---\nrules:\n" + "".join(f"{indent}{line}\n" for line in lines) + "---\nText"
    after = edited([{"on": "write", "match": "*.go"}, {"on": "stop", "lacks": "Over"}], text)
    lines[2], lines[5] = "  match: '*.go'", "  lacks: Over"
    assert after.splitlines()[2:-2] == [indent.expandtabs(2) + line for line in lines]


VALUES = st.recursive(
    st.text("ab #:-'\"\n*", max_size=6),
    lambda inner: st.lists(inner) | st.dictionaries(st.just("k"), inner),
    max_leaves=4,
)
CHANGES = st.dictionaries(st.sampled_from(["on", "match", "do", "lacks"]), VALUES, max_size=2)


@given(st.lists(st.builds(dict.__or__, st.sampled_from(RULES), CHANGES) | CHANGES, min_size=1, max_size=4))
def test_any_change_reads_back_as_it_was_meant(rules):
    document = Document(edited(rules).encode())
    assert (document.fields, document.faults, document.body) == ({"rules": rules}, [], "Text")


WRITE, TOOL = {"on": "write", "match": "a, #b"}, {"on": "tool"}


@pytest.mark.parametrize(
    ("written", "rules", "expected"),
    [
        (
            "rules: [  # all\n  # first\n  {on: write, match: 'a, #b'},  # one, \n  {on: tool}  # two\n]",
            [WRITE, TOOL | {"do": "warn"}],
            "rules:  # all\n  # first\n  - {on: write, match: 'a, #b'}  # one,\n  - {\"on\": tool, do: warn}  # two",
        ),
        (
            "rules:\n  - on: write\n    match: [\n      a,  # one\n      b,  # two\n    ]",
            [{"on": "write", "match": ["b", "c"]}],
            "rules:\n  - on: write\n    match:\n      - b  # two\n      - c",
        ),
        (
            "rules:\n  # lone\n  on: write  # when\n  match: a  # which",
            [{"on": "write", "match": "b"}, TOOL],
            'rules:\n  # lone\n  - on: write  # when\n    match: b  # which\n  - "on": tool',
        ),
        (
            "rules:\n  - on: tool\n    # do: warn\n  # second\n  - on: stop\n    lacks: Done",
            [TOOL],
            "rules:\n  - on: tool\n    # do: warn",
        ),
        (
            "rules:\n  - on: tool\n    # do: warn\n  # second\n  - on: stop\n    lacks: Done",
            [STOP],
            "rules:\n  # second\n  - on: stop\n    lacks: Done",
        ),
    ],
    ids=["in brackets", "patterns in brackets", "with no dash", "a comment at its end stays", "and goes with it"],
)
def test_comments_stay_with_their_rules_however_those_are_laid_out(written, rules, expected):
    assert edited(rules, f"---\n{written}\n---\nText") == f"---\n{expected}\n---\nText"
