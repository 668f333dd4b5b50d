import pytest

from memjog import AmbiguousError, DeniedError, InvalidError, Memjog

TEAM_RULE = "---\ndescription: Team rule\nsurfaces: [{on: pre-command, match: 'make*', block: true}]\n---\nText\n"


def test_the_narrowest_is_delivered_and_the_others_are_shadowed(memjog):
    order = ["session", "agent:qa@local", "agent:qa@project", "agent:qa", "local", "project", "profile:acme", "user"]
    for scope in order:
        memjog.save(f"From {scope}.", name="rule", scope=scope, session="run")
    everything = Memjog(session="run", agent="qa", profile="acme")
    assert [(memory.scope, memory.shadowed) for memory in everything.list()] == [(s, s != "session") for s in order]
    assert everything.context().text.count("From ") == 1
    assert (everything.read("rule").scope, memjog.read("rule").scope) == ("session", "local")


def test_a_narrower_memory_that_is_gated_out_shadows_nothing(memjog):
    memjog.save("Wide", name="rule", scope="user")
    memjog.save("Narrow", name="rule", gate={"host": "codex"})
    assert "rule: Wide" in memjog.context().text


def test_looking_up_by_title_last_segment_or_near_miss(memjog):
    memjog.save("One", name="decisions/db_rules", title="Use Postgres")
    assert {memjog.read(name).body for name in ("use postgres", "db-rules", "[[db_rules.md]]")} == {"One"}
    memjog.save("Two", name="facts/db_rules")
    with pytest.raises(AmbiguousError, match=r"decisions/db_rules.*facts/db_rules"):
        memjog.read("db_rules")


def test_a_named_agent_writes_only_its_own_and_can_be_read_only(memjog):
    reviewer = Memjog(agent="reviewer")
    assert reviewer.save("Mine", category="preferences").scope == "agent:reviewer@local"
    assert memjog.list() == []
    with pytest.raises(DeniedError):
        reviewer.save("Theirs", scope="local")
    memjog.configure("agents.reviewer.access", "read")
    with pytest.raises(DeniedError):
        reviewer.delete("mine")


def test_a_profile_applies_in_its_folders(memjog, project):
    memjog.save("Client rule", scope="profile:acme")
    assert memjog.list() == []
    memjog.configure("profiles.acme.folders", str(project.parent))
    assert [memory.scope for memory in memjog.list()] == ["profile:acme"]


@pytest.mark.parametrize("scope", ["user", "local"])
def test_a_scope_can_be_another_tools_folder(memjog, home, write, scope):
    folder = write(home / ".fulcrum" / "memory" / "role.md", "A senior developer").parent
    memjog.configure(f"scopes.{scope}", "~/.fulcrum/memory")
    assert [(memory.name, memory.scope) for memory in memjog.list()] == [("role", scope)]
    assert [path.name for path in folder.iterdir()] == ["role.md"]


def test_the_builtin_guide_is_read_only_and_unlisted(memjog):
    assert "verify" in memjog.context().text
    assert "## What to save" in memjog.read("memjog-guide").body
    assert (memjog.list(), memjog.search("surface")) == ([], [])
    with pytest.raises(DeniedError):
        memjog.delete("memjog-guide", scope="builtin")


def test_settings_keep_their_comments_and_refuse_nonsense(memjog, home, write):
    path = write(home / ".memjog" / "config.toml", "# mine\njogs = true  # for now\n")
    memjog.configure("jogs", "false")
    for key, value in (("approval", "sometimes"), ("idle_minutes", "soon"), ("jog", "true"), ("scopes.project", "x")):
        with pytest.raises(InvalidError):
            memjog.configure(key, value)
    assert path.read_text("utf-8") == "# mine\njogs = false  # for now\n"


def test_a_repositorys_memory_waits_for_trust(memjog, project, write, hook):
    write(project / ".memjog" / "memory" / "rule.md", TEAM_RULE)
    make = {"tool_name": "Bash", "tool_input": {"command": "make"}}
    start = hook("SessionStart", source="startup")
    assert "Team rule" not in start.text
    assert "1 memory that came with" in start.text
    assert not hook("PreToolUse", **make).held
    assert [memory.trusted for memory in memjog.list()] == [False]
    memjog.trust()
    assert hook("PreToolUse", **make).held
    assert "Team rule" in memjog.context().text
    memjog.trust(revoke=True)
    assert "Team rule" not in memjog.context().text


def test_what_was_written_here_needs_no_trust(memjog, project, write):
    memjog.save("My own", scope="project")
    write(project / ".memjog" / "memory" / "rule.md", TEAM_RULE)
    memjog.edit("rule", pinned=True)
    assert "My own" in memjog.context().text
    assert "Team rule" not in memjog.context().text


def test_trust_belongs_to_the_checkout_and_its_worktrees(memjog, project, tmp_path, git, write):
    write(project / ".memjog" / "memory" / "rule.md", TEAM_RULE)
    git("add", ".")
    git("commit", "-m", "Add a rule")
    git("remote", "add", "origin", "https://example.com/shop")
    memjog.trust()
    git("worktree", "add", tmp_path / "tree")
    git("clone", project, tmp_path / "clone")
    git("remote", "set-url", "origin", "https://example.com/shop", cwd=tmp_path / "clone")
    write(tmp_path / "download" / ".git", f"gitdir: {project / '.git'}")
    write(tmp_path / "download" / ".memjog" / "memory" / "rule.md", TEAM_RULE)
    seen = {name: "Team rule" in memjog.context(project=tmp_path / name).text for name in ("tree", "clone", "download")}
    assert seen == {"tree": True, "clone": False, "download": False}


def test_what_a_pull_brings_is_announced_once(memjog, project, write, hook):
    memjog.trust()
    write(project / ".memjog" / "memory" / "pulled.md", "From a teammate")
    texts = [hook("SessionStart", session=session, source="startup").text for session in "ab"]
    assert ["New or changed in this repository's memory: pulled." in text for text in texts] == [True, False]


def test_a_read_only_caller_changes_no_setting(monkeypatch):
    monkeypatch.setenv("MEMJOG_ACCESS", "read")
    with pytest.raises(DeniedError):
        Memjog().configure("jogs", False)


def test_a_scope_cannot_be_pointed_at_a_file(memjog, home):
    with pytest.raises(InvalidError, match="is a file"):
        memjog.configure("scopes.user", str(home / ".gitconfig"))
