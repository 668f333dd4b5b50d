"""Cues, surfaces and rules lie over a linked memory, or a line of AGENTS.md, and its text stays where it is."""

import pytest

from memjog import ConflictError, InvalidError, Memjog

BLOCK = [{"on": "pre-command", "match": "git push*", "block": True}]


def is_blocked(memjog, command="git push"):
    return memjog.deliver("pre-command", command).hold


@pytest.fixture
def linked(memjog, claude_store, write, topic):
    path = write(
        claude_store / "push.md", topic("push", "No pushing", "Never push to the remote without asking first.")
    )
    memjog.sources.link("claude")
    return path


def test_a_surface_does_not_fork_the_text_and_outlasts_edits_of_the_source(memjog, linked, write, topic):
    before = linked.read_bytes()
    outcome = memjog.edit("push", surfaces=BLOCK, cues=["ship it"])
    assert (outcome.status, linked.read_bytes()) == ("updated", before)
    assert outcome.revision == memjog.read("push").revision
    write(linked, topic("push", "No pushing", "The release manager does all of that."))
    (memory,) = memjog.list()
    assert (memory.source, memory.cues, memory.body) == (
        "claude",
        ("ship it",),
        "The release manager does all of that.",
    )
    assert "No pushing" in memjog.deliver("pre-command", "git push").text


def test_an_overlay_is_undone_and_emptied_like_any_change(memjog, home, linked):
    memjog.edit("push", cues=["ship it"])
    memjog.edit("push", surfaces=BLOCK)
    assert memjog.edit("push", surfaces=BLOCK).status == "unchanged"
    with pytest.raises(ConflictError):
        memjog.edit("push", cues=["other"], revision="0" * 16)
    memjog.undo()
    assert (is_blocked(memjog), memjog.read("push").cues) == (False, ("ship it",))
    memjog.edit("push", cues=[])
    assert list((home / ".memjog").rglob("*.md")) == []


def test_an_overlay_follows_a_renamed_file_and_is_edited_under_the_new_name(memjog, linked):
    memjog.edit("push", surfaces=BLOCK)
    linked.rename(linked.with_name("feedback_git.md"))
    assert is_blocked(memjog)
    memjog.edit("feedback_git", surfaces=[])
    assert not is_blocked(memjog)


def test_an_overlay_follows_a_reworded_bullet_and_no_other(memjog, tmp_path, write):
    path = write(tmp_path / "notes.md", "## facts\n- Never push to the remote without asking\n- The port is 8081\n")
    memjog.sources.link("turbodev", path)
    memjog.edit("facts/never-push-to-the-remote-without-asking", surfaces=BLOCK)
    write(path, "## facts\n- The port is 8081\n- Do not push to the remote without asking\n")
    assert {memory.body[:6]: len(memory.surfaces) for memory in memjog.list()} == {"Do not": 1, "The po": 0}


def test_the_sources_own_surfaces_stay_live(memjog, project, write):
    rule = write(project / ".windsurf/rules/py.md", "---\ntrigger: glob\nglobs: a/**\n---\nAnnotate.")
    memjog.sources.link("windsurf")
    memjog.edit("rules/py", surfaces=[*memjog.read("rules/py").surfaces, *BLOCK])
    write(rule, "---\ntrigger: glob\nglobs: b/**\n---\nAnnotate.")
    assert {surface.match for surface in memjog.read("rules/py").surfaces} == {("b/**",), ("git push*",)}


def test_an_agent_may_lay_cues_but_asks_to_lay_or_lift_a_block(memjog, linked):
    agent = memjog.for_model()
    assert agent.edit("push", cues=["ship it"]).status == "updated"
    proposed = agent.edit("push", surfaces=BLOCK)
    assert (proposed.status, is_blocked(memjog)) == ("proposed", False)
    memjog.inbox.accept(proposed.proposal)
    assert is_blocked(memjog)
    assert agent.edit("push", surfaces=[]).status == "proposed"


def test_overlays_travel_by_sync_beside_the_memories(memjog, home, tmp_path, write, git):
    write(home / ".fx/memories.json", '["Never push without asking"]')
    git("init", "-q", "--bare", remote := tmp_path / "remote.git")
    other = Memjog(tmp_path / "other")
    for machine in (memjog, other):
        machine.sources.link("fx")
    memjog.edit("preferences/never-push-without-asking", surfaces=BLOCK)
    for machine in (memjog, other):
        assert machine.sync.run(str(remote)).notes == []
    assert is_blocked(other)
    assert "overlays/memory/preferences/" in git("--git-dir", remote, "ls-tree", "-r", "--name-only", "main")
    other.undo()
    assert not is_blocked(other)


def test_the_folder_of_overlays_is_no_scope_to_work_in(memjog):
    with pytest.raises(InvalidError, match="linked into"):
        memjog.save("Text", scope="overlays:local")


def test_a_line_of_agents_md_takes_an_overlay_without_a_link(memjog, project, write):
    path = write(project / "AGENTS.md", text := "# Shop\n\n- Use tabs\n- Never push to the remote without asking\n")
    name = "AGENTS/never-push-to-the-remote-without-asking"
    with pytest.raises(InvalidError, match="edit its text there"):
        memjog.edit(name, "Push at will")
    assert memjog.edit(name, surfaces=BLOCK).scope == "local"
    assert path.read_text() == text
    assert [memory.name for memory in memjog.list()] == [name]
    assert "push" not in memjog.context().text
    write(path, "- Please never push to any remote without asking\n")
    assert "any remote" in memjog.deliver("pre-command", "git push").text
    write(path, "- Use tabs\n")
    assert not is_blocked(memjog)
    assert "no longer has the line" in memjog.problems()[0]


def test_lines_are_named_by_their_file_and_a_teams_overlay_is_committed(memjog, home, project, write):
    write(project / ".claude/CLAUDE.md", "- Never push")
    write(project / "api/AGENTS.md", "- No mocks")
    write(home / ".codex/AGENTS.md", "- Be brief")
    assert memjog.edit("dot-codex/AGENTS/be-brief", cues=["too long"]).scope == "user"
    assert memjog.edit("api/AGENTS/no-mocks", cues=["stub it"]).scope == "local"
    memjog.edit("dot-claude/CLAUDE/never-push", surfaces=BLOCK, scope="project")
    (overlay,) = (project / ".memjog").rglob("*.md")
    assert str(home.parent) not in overlay.read_text()
    memjog.trust()
    assert (len(memjog.list()), is_blocked(memjog)) == (3, True)
