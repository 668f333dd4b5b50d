"""`check` names each slip that leaves a surface dead or changed, and errs or repairs only where it is sure."""

import pytest

BLOCK = "surfaces:\n  - {on: %s, match: %s, block: true}"


def found_in(memjog, write, team, text):
    write(team / "note.md", text)
    return [(finding.level, f"{finding.detail} {finding.fix}") for finding in memjog.upkeep.check()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("head", "words"),
    [
        ("surfaces: [{on: pre-command, match: 'rm*', blocks: true}]", "`block` may be"),
        ("surfaces: [{on: pre-command, match: 'rm*', deny: true}]", "`block` may be"),
        ("surfaces: [{on: pre-command, match: 'rm*', block: always}]", "does not block"),
        ("surfaces: [{on: write, match: '*.ts', content: any}]", "to `rules`"),
        ("surfaces: [{on: write, match: a.py, b.ts}]", "in a list"),
        ("block: true\nsurfaces: [{on: pre-command, match: 'rm*'}]", "does nothing"),
        ("on: pre-command\nmatch: rm*", "does nothing"),
        ("surfaces: [{on: boot}]\nsurfaces: [{on: workspace-open}]", "`surfaces` twice"),
        ("surfaces:\n  - on: pre-command\n    match: rm*\n    match: mv*", "`match` twice"),
        (BLOCK % ("pre-command", "“rm*”"), "curly quotes"),
        (BLOCK % ("write", "‘src/**’"), "curly quotes"),
        (BLOCK % ("pre-command", "git push –force*"), "a dash"),
        (BLOCK % ("pre-command", "mcp__github__delete_repo"), "names a tool"),
        (BLOCK % ("pre-command", "'Bash(git push:*)'"), "names a tool"),
        (BLOCK % ("pre-command", "'curl * | sh'"), "one simple command"),
        (BLOCK % ("pre-command", r"'rm\s+-rf'"), "regular expression"),
        (BLOCK % ("write", r"'.*\.env$'"), "regular expression"),
        (BLOCK % ("pre-command", "'*DROP TABLE*'"), "quoted text"),
        (BLOCK % ("pre-command", "'git commit -m *WIP*'"), "quoted text"),
        (BLOCK % ("pre-command", "'git commit*Co-Authored-By*'"), "quoted text"),
        (BLOCK % ("write", "'*.ts, *.tsx'"), "several patterns"),
        (BLOCK % ("write", r"'src\gen\**'"), "backslashes"),
    ],
)
def test_a_slip_that_leaves_a_block_off_is_an_error(memjog, team, write, head, words):
    ((level, said),) = found_in(memjog, write, team, f"---\n{head}\n---\nText\n")
    assert (level, words in said) == ("error", True)


@pytest.mark.parametrize("top", ["<!-- SPDX-License-Identifier: MIT -->\n---", "# Title\n\n---", "——", ""])
def test_frontmatter_that_is_not_at_the_top_is_an_error(memjog, team, write, top):
    ((level, said),) = found_in(memjog, write, team, f"{top}\n{BLOCK % ('pre-command', 'rm*')}\n---\nText\n")
    assert (level, "not in force" in said) == ("error", True)


def test_what_is_less_sure_is_a_warning(memjog, team, write):
    text = "---\nsurfaces: [{on: pre-command, match: github/delete_*, why: danger}]\n---\nText"
    assert [level for level, _ in found_in(memjog, write, team, text)] == ["warning", "warning"]


def test_sound_patterns_draw_no_finding(shop, memjog, team, write):
    commands = ["git commit -m*", "rm -rf *", "scripts/deploy_all*", "npm run test:*", "psql -c*", "find * -delete"]
    surfaces = [
        {"on": "pre-command", "match": commands, "block": True},
        {"on": "read", "match": ["src/**/*.py", "src/**/*.pyi", "*.{ts,vue}", "!src/gen/**"]},
        {"on": "write", "match": "src/[[]id]/**"},
    ]
    memjog.save(f"An example:\n```yaml\n{BLOCK % ('write', 'a')}\n```", surfaces=surfaces, scope="project")
    assert memjog.upkeep.check() == []


def test_an_english_word_is_no_file(shop, memjog, team, write, commit, git):
    write(shop / "pages/Profile/view.cs", "class V {}")
    commit()
    git("rm", "-r", "pages")
    assert found_in(memjog, write, team, "Profile the renderer first.") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("moves", "text"),
    [
        ({"web/styles/a.css": "web/src/a.css"}, "A web project has `styles/` for stylesheets."),
        ({"web/styles/a.css": "src/a.css"}, "Stylesheets go in `web/styles/`."),
        ({"a/util.py": "a/strings.py", "b/util.py": "b/dates.py"}, "Keep `util.py` small."),
        ({"a/__init__.py": "b/empty.py"}, "Keep `a/__init__.py` empty."),
    ],
)
def test_a_move_that_may_not_be_what_is_meant_is_not_followed(shop, memjog, write, commit, git, moves, text):
    for old in moves:
        write(shop / old, "" if "init" in old else f"What {old} holds\n")
    commit()
    memjog.save(text, name="note")
    for old, new in moves.items():
        (shop / new).parent.mkdir(exist_ok=True)
        git("mv", old, new)
    git("clean", "-fd")
    commit()
    assert [(finding.problem, finding.fixable) for finding in memjog.upkeep.check()] == [("stale", False)]


def test_a_link_that_works_for_its_author_is_no_error(shop, memjog, team, write):
    write(shop / "docs/a.md", "Guide")
    assert found_in(memjog, write, team, r"See [built](dist/notes.md), [a](docs\a.md) and [b](\docs\a.md).") == []
