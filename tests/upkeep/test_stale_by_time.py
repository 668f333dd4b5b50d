"""A citation is stale by when it was written, whatever the words around it."""

import os
import shutil
from datetime import datetime

import pytest

from memjog import Memjog
from memjog.store.caches import drop_orphans


@pytest.fixture
def on(git, monkeypatch):
    """Commits everything at noon on a day of January 2024."""

    def on(day, minute=0, authored=None):
        with monkeypatch.context() as patch:
            patch.setenv("GIT_COMMITTER_DATE", f"2024-01-{day:02}T12:{minute:02}:00Z")
            patch.setenv("GIT_AUTHOR_DATE", f"2024-01-{authored or day:02}T12:{minute:02}:00Z")
            git("add", "-A")
            git("commit", "-qm", "Change", "--allow-empty")

    return on


@pytest.fixture
def old(project, write, on):
    write(project / "src/auth.py", "def check_token(token):\n    return token\n")
    write(project / "src/cart.py", "class ShoppingCart:\n    items = ()\n")
    on(1)
    return project


@pytest.fixture
def levels(memjog, found):
    """Those of the stale findings. The mark on a delivered memory must agree with them."""

    def levels():
        memjog.trust()
        marked = any(memjog.read(each.name).warnings for each in memjog.list() if each.scope != "builtin")
        stale = [finding.level for finding in found("stale")]
        assert marked == bool(stale)
        return stale

    return levels


@pytest.fixture
def local(memjog):
    path = memjog.save("Only here for its folder", name="other").path
    return lambda name: os.path.join(os.path.dirname(path), name)


@pytest.mark.slow
@pytest.mark.parametrize("text", ["Never use `src/auth.py`", "- [x] Fixed `check_token`", "`src/auth.py` was removed"])
def test_wording_counts_for_nothing(old, memjog, git, on, levels, text):
    memjog.save(text, name="2024-journal")
    git("rm", "src/auth.py")
    assert levels() == ["error"]
    memjog.save(f"As to this: {text}", name="2024-journal")
    assert levels() == []


def test_what_had_gone_but_was_not_yet_committed_is_no_finding(old, memjog, git, commit, write, levels):
    git("mv", "src/auth.py", "src/login.py")
    memjog.save("Nobody misses `src/auth.py`", name="note")
    write(old / "src/more.py", "")
    commit()
    assert levels() == []
    assert memjog.upkeep.fix().fixed == ()


def test_what_one_worktree_saw_at_a_save_outlasts_it(old, home, git, commit, levels):
    git("worktree", "add", "-b", "topic", old.parent / "topic")
    git("rm", "src/auth.py", cwd=old.parent / "topic")
    Memjog(project=old.parent / "topic").save("Nobody misses `src/auth.py`", name="note")
    git("worktree", "remove", "--force", old.parent / "topic")
    assert drop_orphans(str(home / ".memjog/cache"))
    git("rm", "src/auth.py")
    commit()
    assert levels() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("created: 2024-01-05T00:00:00Z", ["error", "error"]),
        ("created: 2024-01-05", ["error", "error"]),
        ("created: 2024-01-10", []),
        ("created: 2024-01-15T00:00:00Z", []),
        ("created: 2024-01-05\nverified: 2024-01-15", []),
        ("created: 2023-01-05\nverified: 2024-01-05", ["error", "error"]),
        ("created: 2023-01-05", ["warning", "warning"]),
        ("created: 2024-01-10T11:50:00Z", ["warning", "warning"]),
    ],
)
def test_a_stated_time_is_held_against_the_commits(old, git, on, local, levels, head, expected):
    git("rm", "src/auth.py")
    on(10)
    with open(local("note.md"), "w") as file:
        file.write(f"---\n{head}\n---\nSee `check_token` in src/auth.py")
    assert levels() == expected


def test_a_removal_that_was_made_before_and_rebased_after_is_in_doubt(old, git, on, local, levels):
    git("rm", "src/auth.py")
    on(10, authored=3)
    with open(local("note.md"), "w") as file:
        file.write("See src/auth.py")
    os.utime(local("note.md"), (0, datetime.fromisoformat("2024-01-05T00:00:00Z").timestamp()))
    assert levels() == ["warning"]


@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_to_change_something_else_in_a_memory_hides_nothing(old, memjog, git, on, local, home, levels, cache):
    with open(local("note.md"), "w") as file:
        file.write("---\ncreated: 2024-01-05\n---\nLogin is in src/auth.py.\n")
    git("rm", "src/auth.py")
    on(10)
    memjog.edit("note", pinned=True)
    memjog.save("Login is in src/auth.py.\n\nIt is slow.", name="note")
    if cache == "deleted":
        shutil.rmtree(home / ".memjog/cache")
    assert levels() == ["error"]


@pytest.mark.parametrize("way", ["import", "link", "team"])
def test_git_dates_each_line_of_a_committed_text(old, memjog, write, git, on, found, way):
    folder = old / (".memjog/memory" if way == "team" else ".serena/memories")
    write(folder / "first.md", "# Layout\n\nLogin is in src/auth.py.\nThe cart is `ShoppingCart`.\n")
    on(2)
    git("rm", "src/auth.py", "src/cart.py")
    on(3)
    git("mv", folder / "first.md", folder / "layout.md")
    on(4)
    write(folder / "layout.md", "# Layout\n\n- **Login** is in `src/auth.py`.\n- We do without `ShoppingCart`.\n")
    on(5)
    if way == "import":
        memjog.sources.import_("serena", apply=True)
        git("rm", folder / "layout.md")
    elif way == "link":
        memjog.sources.link("serena")
    assert [(finding.level, "src/auth.py" in finding.detail) for finding in found("stale")] == [("error", True)]


def test_a_memory_that_was_committed_with_a_removal_tells_of_it(old, team, write, git, on, levels):
    write(team / "note.md", "---\ncreated: 2024-01-05\n---\nNobody misses src/auth.py")
    git("rm", "src/auth.py")
    on(10)
    assert levels() == []


def test_a_symbol_is_found_in_the_file_that_had_it_then(old, team, write, git, on, found):
    write(team / "note.md", "Call `check_token`")
    on(2)
    git("mv", "src/auth.py", "src/login.py")
    on(3)
    git("rm", "src/login.py")
    on(4)
    assert [(finding.level, "It was in src/auth.py" in finding.detail) for finding in found("stale")] == [
        ("error", True)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "text",
    [
        "The tool reads `.chain` from whichever folder it is run in.",
        "Each shop has a `shop/.chain`.",
        "We mean to rename `examples/shop/.chain` to `.tool.chain`.",
    ],
)
def test_what_is_in_doubt_is_a_warning_and_is_never_repaired(old, memjog, write, git, commit, levels, text):
    write(old / "examples/shop/.chain", "a\nb\nc\n")
    commit()
    memjog.save(text, name="note")
    git("mv", "examples/shop/.chain", "examples/shop/.tool.chain")
    commit()
    assert levels() == ["warning"]
    memjog.upkeep.fix()
    assert memjog.read("note").body == text


def test_the_rename_of_a_later_file_at_the_same_path_is_not_followed(old, memjog, write, git, commit, found):
    memjog.save("Tokens are checked in src/auth.py", name="note")
    git("rm", "src/auth.py")
    commit()
    write(old / "src/auth.py", "AUTHORS = ['a', 'b']\n")
    commit()
    git("mv", "src/auth.py", "src/authors.py")
    commit()
    assert [(finding.level, finding.fixable) for finding in found("stale")] == [("error", False)]


def test_what_a_sparse_checkout_leaves_out_is_not_gone(old, memjog, git, levels):
    memjog.save("See `check_token` in src/auth.py", name="note")
    git("sparse-checkout", "set", "docs")
    assert levels() == []


def test_what_was_seen_at_a_save_goes_with_a_moved_memory(old, memjog, git, levels):
    memjog.save("Tokens are checked in `src/auth.py`", name="auth")
    git("rm", "src/auth.py")
    memjog.move("auth", "tokens")
    assert levels() == ["error"]
