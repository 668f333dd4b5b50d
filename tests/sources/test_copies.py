"""An imported copy beside its original: outdated, moved, purged, or replaced by a link."""

import pytest

BLOCK = [{"on": "pre-command", "match": "git push*", "block": True}]


@pytest.fixture
def push(memjog, claude_store, write, topic):
    """Rewrites the source of the imported memory `push`."""

    def push(text):
        return write(claude_store / "push.md", topic("push", "Pushing", text))

    push("Also push after each commit.")
    memjog.sources.import_(apply=True)
    return push


def outdated(memjog):
    return {finding.name: finding.detail for finding in memjog.upkeep.check() if finding.problem == "outdated"}


def test_check_reports_a_copy_whose_source_has_changed_or_gone(memjog, push):
    assert outdated(memjog) == {}
    path = push("Never push without asking.")
    assert "has changed" in outdated(memjog)["push"]
    memjog.sources.import_(apply=True)
    assert outdated(memjog) == {}
    path.unlink()
    assert "no longer has it" in outdated(memjog)["push"]
    path.parent.rmdir()  # as on another machine
    assert outdated(memjog) == {}


def test_check_follows_the_entries_of_one_file(memjog, project, write):
    write(project / "GEMINI.md", "- Be kind\n## Gemini Added Memories\n- The port of staging is 8081\n- Likes tea\n")
    memjog.sources.import_(apply=True)
    memjog.sources.import_("instructions", apply=True)
    assert outdated(memjog) == {}
    write(project / "GEMINI.md", "- Be kind\n## Gemini Added Memories\n- Likes tea\n- The port of staging is 9090\n")
    assert {name.rpartition("/")[2] for name in outdated(memjog)} == {"the-port-of-staging-is-8081"}


def test_what_was_added_to_a_copy_is_no_edit_and_outlasts_an_update(memjog, push):
    memjog.edit("push", cues=["ship it"], surfaces=BLOCK)
    push("Never push without asking.")
    assert memjog.sources.import_(apply=True).counts == {"update": 1}
    memory = memjog.read("push")
    assert (memory.body, memory.cues, len(memory.surfaces)) == ("Never push without asking.", ("ship it",), 1)


def test_a_link_takes_the_place_of_unedited_copies_in_every_project(memjog, home, push, claude_store, write):
    write(claude_store / "port.md", "The port is 8081")
    memjog.sources.import_(apply=True)
    memjog.edit("port", "The port is 9090")
    memjog.edit("push", surfaces=BLOCK)
    push("Never push without asking.")
    assert memjog.sources.link("claude", project=home).replaced == 1
    assert [(m.name, m.source) for m in memjog.list()] == [("port", ""), ("port", "claude"), ("push", "claude")]
    assert memjog.read("push").body == "Never push without asking."
    assert memjog.deliver("pre-command", "git push").hold
    memjog.undo()
    assert memjog.read("push").body == "Also push after each commit."


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_moved_copy_does_not_return_and_is_kept_up_to_date(memjog, push, scope):
    memjog.move("push", "rules/git", to_scope=scope)
    assert memjog.sources.import_(apply=True).counts == {"unchanged": 1}
    push("Never push without asking.")
    assert memjog.sources.import_(apply=True).counts == {"update": 1}
    assert [(m.name, m.scope, m.body) for m in memjog.list()] == [("rules/git", scope, "Never push without asking.")]
    memjog.delete("rules/git")
    assert memjog.sources.import_().counts == {"skipped": 1}


def test_a_purged_copy_does_not_return(memjog, push):
    memjog.upkeep.purge("push")
    (item,) = memjog.sources.import_(apply=True).items
    assert (item.action, "purged" in item.reason, memjog.list()) == ("skipped", True, [])


def test_a_purge_names_the_source_that_still_has_the_text(memjog, push):
    path = push("Also push after each commit.")
    assert f"{path}, from which it was imported" in memjog.upkeep.purge("push").message


@pytest.fixture
def renamed(memjog, push, write, topic):
    """The source of `push`, which has gained a block, is given another name and title."""
    memjog.edit("push", surfaces=BLOCK)
    (old := push("")).unlink()
    write(old.with_name("feedback_git.md"), topic("git", "On git", "Also push after each commit."))


def test_a_link_takes_the_place_of_a_copy_whose_source_was_renamed(memjog, renamed):
    assert memjog.sources.link("claude").replaced == 1
    assert [(m.name, m.source) for m in memjog.list()] == [("feedback_git", "claude")]
    assert memjog.deliver("pre-command", "git push").hold


def test_an_import_follows_a_source_that_was_renamed(memjog, renamed):
    assert [memjog.sources.import_(apply=True).counts for _ in range(2)] == [{"update": 1}, {"unchanged": 1}]
    assert ([m.name for m in memjog.list()], outdated(memjog)) == (["push"], {})
    assert memjog.deliver("pre-command", "git push").hold


def test_a_link_leaves_the_copy_that_is_all_that_remains_of_a_note(memjog, push):
    push("").unlink()
    assert (memjog.sources.link("claude").replaced, [m.name for m in memjog.list()]) == (0, ["push"])


def test_check_follows_a_copy_that_was_shared_with_the_team(memjog, push):
    memjog.move("push", to_scope="project")
    assert outdated(memjog) == {}
    push("Never push without asking.")
    assert "has changed" in outdated(memjog)["push"]


def test_no_path_of_this_machine_is_committed(memjog, project, tmp_path, push, write):
    memjog.move("push", to_scope="project")
    outside = write(tmp_path / "notes.md", "## facts\n- The port is 8081\n")
    for counts in ({"create": 1}, {"unchanged": 1}):
        assert memjog.sources.import_("turbodev", outside, scope="project", apply=True).counts == counts
    committed = "".join(path.read_text() for path in (project / ".memjog").rglob("*.md"))
    assert [word in committed for word in (tmp_path.name[:20].replace("_", "-"), str(tmp_path), "~/")] == [False] * 3


def test_check_reads_overlays_and_names_those_with_nothing_under_them(memjog, home, push, write):
    memjog.sources.link("claude")
    memjog.edit("push", surfaces=BLOCK)
    assert memjog.upkeep.check() == []
    (overlay,) = (home / ".memjog").rglob(".overlays/push.md")
    write(overlay, overlay.read_text().replace("block:", "blocks:"))
    assert [(f.problem, f.path) for f in memjog.upkeep.check()] == [("surface", str(overlay))]
    push("").unlink()
    assert [(f.problem, f.level) for f in memjog.upkeep.check()] == [("overlay", "warning")]
