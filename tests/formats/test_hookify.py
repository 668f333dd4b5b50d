"""hookify's rules come over as rules that refuse no more than they did, or as notes with the reason."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memjog.formats.grammars.regex_globs import END, START, path_globs, spellings
from memjog.memory.globs import match_path


def conditions(*triples):
    lines = (
        f"  - field: {field}\n    operator: {operator}\n    pattern: {pattern}" for field, operator, pattern in triples
    )
    return "conditions:\n" + "\n".join(lines)


@pytest.fixture
def bring(memjog, project, write):
    def bring(head):
        write(project / ".claude/hookify.guard.local.md", f"---\nname: guard\naction: block\n{head}\n---\nMind this.\n")
        (item,) = memjog.sources.import_(apply=True).items
        assert (item.action, item.format, item.name, item.scope) == ("create", "hookify", "rules/guard", "local")
        assert "Mind this" not in memjog.context().text
        return item

    return bring


@pytest.mark.parametrize(
    ("head", "refused", "allowed"),
    [
        (r"pattern: terraform\s+destroy", "cd infra && Terraform  destroy", "terraform plan"),
        (r'pattern: "\bsudo\s+"', "sudo ls", "pseudo ls"),
        (r'pattern: "rm\\s+-rf"', "rm -rf x", "rm x"),
        ("pattern: ^curl", "curl x", "cat <<EOF\ncurl x\nEOF"),
        (
            conditions(("command", "contains", "push"), ("command", "regex_match", "main|master")),
            "git push o main",
            "git push",
        ),
        (
            conditions(("command", "contains", "--force"), ("command", "not_contains", "--dry-run")),
            "x --force",
            "x --force --dry-run",
        ),
    ],
)
def test_a_rule_on_commands(memjog, bring, head, refused, allowed):
    assert bring(f"event: bash\n{head}").rules
    assert [memjog.deliver("pre-command", command).hold for command in (refused, allowed)] == [True, False]


@pytest.mark.parametrize(
    ("head", "refused", "allowed"),
    [
        (r"pattern: console\.log\(", ("a.js", "console.log(1)"), ("a.js", "log(1)")),
        (
            conditions(("file_path", "regex_match", r"\.tsx?$"), ("new_text", "contains", ": any")),
            ("src/a.tsx", "let a: any"),
            ("src/a.ts.md", "let a: any"),
        ),
        (conditions(("file_path", "regex_match", r"\.env$|secrets")), ("ops/secrets/a", "x"), ("a.env.example", "x")),
        (
            conditions(("new_text", "contains", "print("), ("file_path", "not_contains", "tests/")),
            ("a.py", "print(1)"),
            ("x/tests/a.py", "print(1)"),
        ),
    ],
)
def test_a_rule_on_files(memjog, bring, head, refused, allowed):
    bring(f"event: file\n{head}")
    assert [memjog.deliver("write", path, content=text).hold for path, text in (refused, allowed)] == [True, False]


def test_words_in_a_prompt_become_a_surface(memjog, bring):
    bring("event: prompt\naction: warn\npattern: deploy (to )?prod")
    assert "Mind this" in memjog.deliver("prompt", "please deploy to prod").text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("head", "why"),
    [
        ("enabled: false\nevent: bash\npattern: ls", "switched off"),
        ("event: stop\n" + conditions(("transcript", "not_contains", "pytest")), "`stop` rule"),
        ("event: file\n" + conditions(("old_text", "contains", "a"), ("file_path", "contains", "b")), "`old_text`"),
        ("event: file\n" + conditions(("file_path", "regex_match", r"v\d+/")), "as globs"),
        (
            "event: bash\n" + conditions(("command", "contains", "ls"), ("command", "not_contains", "make")),
            "whole command",
        ),
        ("event: bash\npattern: ls(", "not a valid regular"),
        ("event: bash", "no conditions"),
        ("event: all\ntool_matcher: Read\npattern: x", "tool_matcher"),
    ],
)
def test_what_cannot_be_expressed_is_reported_and_refuses_nothing(memjog, bring, head, why):
    assert why in bring(head).warnings[0]
    memory = memjog.read("rules/guard")
    assert (memory.rules, memory.surfaces) == ((), ())


PIECES = ["a", "b", "/", r"\.", ".*", "(a|b/)", "b?", "|", "$", "(^|/)"]


@settings(max_examples=1_000)
@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=5),
    st.from_regex(r"[ab][ab.]{0,2}(/[ab][ab.]{0,2}){0,2}", fullmatch=True),
)
def test_a_path_that_the_globs_match_is_matched_by_the_expression(pieces, path):
    regex = "".join(pieces)
    texts = [text for text in spellings(regex) or () if not re.search(f".{START}|{END}.", text)]
    if any(match_path(glob, path) for text in texts for glob in path_globs(text)):
        assert re.search(regex, path) or re.search(regex, f"/{path}")


def test_a_stop_pattern_is_a_rule_on_the_final_answer(memjog, bring):
    bring("event: stop\npattern: ought to work")
    assert memjog.deliver("stop", "It Ought to work.", session="a").hold
    assert not memjog.deliver("stop", "The tests pass.", session="b").hold
