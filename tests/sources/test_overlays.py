"""Cues, surfaces and rules lie over a linked memory, and its text stays where it is."""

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


def test_a_surface_does_not_fork_the_text_and_outlasts_additions_to_the_source(memjog, linked, write, topic):
    before = linked.read_bytes()
    outcome = memjog.edit("push", surfaces=BLOCK, cues=["ship it"])
    assert (outcome.status, linked.read_bytes()) == ("updated", before)
    assert outcome.revision == memjog.read("push").revision
    text = "The release manager does that.\n\nNever push to the remote\nwithout asking first."
    write(linked, topic("push", "No pushing", text))
    (memory,) = memjog.list()
    assert (memory.source, memory.cues, memory.body) == (
        "claude",
        ("ship it",),
        text,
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


def test_rules_go_off_aloud_when_the_note_says_something_else_until_it_is_verified(memjog, linked, write, topic, hook):
    memjog.edit("push", surfaces=BLOCK, cues=["ship it"])
    write(linked, topic("push", "No pushing", "Always push to the remote without asking first."))
    memjog.edit("push", cues=["send it"])
    assert (is_blocked(memjog), memjog.read("push").cues) == (False, ("send it",))
    assert "laid over the linked note push" in hook("SessionStart", source="startup").notice
    assert [finding.problem for finding in memjog.upkeep.check()] == ["overlay"]
    memjog.upkeep.verified("push")
    assert (is_blocked(memjog), memjog.read("push").source, memjog.upkeep.check()) == (True, "claude", [])
    assert not hook("SessionStart", source="startup", session="s2").notice


@pytest.mark.slow
@pytest.mark.parametrize("stop", [{"surfaces": BLOCK}, {"rules": [{"on": "pre-command", "match": "git push*"}]}])
@pytest.mark.parametrize("filler", [0, 20])
def test_a_note_may_grow_but_not_on_the_subject_of_its_rules(memjog, linked, write, topic, hook, stop, filler):
    text = "Never push with ghp_" + "a1B2c3D4e5F6" * 3 + " at all." + " The release manager does that." * filler
    write(linked, topic("push", "No pushing", text))
    memjog.edit("push", **stop)
    write(linked, topic("push", "No pushing", f"{text}\n\nReleases are on Fridays."))
    assert is_blocked(memjog)
    write(linked, topic("push", "No pushing", f"{text}\n\nUpdate: you may push now."))
    assert not is_blocked(memjog)
    assert "laid over the linked note push" in hook("SessionStart", source="startup").notice
    memjog.upkeep.verified("push")
    assert is_blocked(memjog)


@pytest.mark.parametrize(
    "other",
    ["Always install the packages of this repository with npm", "Install the packages of this repository with npm"],
)
def test_an_overlay_never_moves_to_a_bullet_that_is_only_alike(memjog, tmp_path, write, hook, other):
    path = write(tmp_path / "notes.md", "## facts\n- Always install the packages of this repository with pnpm\n")
    memjog.sources.link("turbodev", path)
    memjog.edit(memjog.list()[0].name, rules=[{"on": "pre-command", "match": "npm *"}])
    assert is_blocked(memjog, "npm install")
    write(path, f"## facts\n- {other}\n")
    assert not is_blocked(memjog, "npm install")
    assert "Not in force" in hook("SessionStart", source="startup").notice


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
