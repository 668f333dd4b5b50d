"""Nothing outside a token's scopes can be changed, or told from its absence."""

import json
import re

import pytest

from memjog import DeniedError, InvalidError, Memjog, MemjogError, Tools
from memjog.fronts.http import panel
from memjog.store.workspace import Caller

OUTSIDE = ("user", "local", "project", "profile:other", "agent:other", "agent:other@local", "session")
TARGET = {"profile": "other", "agent": "other", "session": "s1"}
MINE = "The refund window is thirty days from delivery, see [[zebra]]"


def fill_outside(memjog, project, home, write):
    surfaces = [{"on": on, "match": "*"} for on in ("prompt", "read", "write", "pre-command", "error", "memory-read")]
    for scope in OUTSIDE:
        memjog.save(f"{MINE} zebra", name="facts/refunds", scope=scope, session="s1", surfaces=surfaces, pinned=True)
        memjog.save("zebra refund", name="zebra/refunds", title="zebra", scope=scope, session="s1")
    write(home / ".memjog" / "memory" / "broken.md", b"\xff\0zebra")
    write(home / ".claude" / "CLAUDE.md", "zebra")
    write(project / "AGENTS.md", "zebra")
    write(project / "sub" / "AGENTS.md", "zebra")
    memjog.trust()
    assert Memjog(caller=Caller("agent", "claude")).save("A zebra proposal", scope="user").status == "proposed"


def answers(app, **target):
    """All that the application can learn, less the numbers of steps, which run through every scope."""
    calls = [
        lambda: app.list(**target),
        lambda: app.list(category="zebra", **target),
        lambda: app.search("refund window zebra", explain=True, **target),
        lambda: app.search("zebra|refund", grep=True, **target),
        lambda: app.read("refunds", **target),
        lambda: app.read("zebra", **target),
        lambda: app.read("broken", **target),
        lambda: app.history(**target),
        lambda: app.history("zebra/refunds", **target),
        lambda: app.scopes(**target),
        lambda: app.inbox.list(**target),
        lambda: Tools(app, **target).call("read_memory", {"name": "zebra"}).text,
        lambda: app.context(instructions=True, **target),
        lambda: app.context(host="claude", **target),
        lambda: app.save(MINE, name="facts/refunds", scope="profile:support", **target),
        lambda: app.delete("zebra", **target),
        lambda: app.edit("zebra/refunds", "Changed", **target),
        lambda: app.move("zebra/refunds", to_scope="profile:support", **target),
        lambda: app.move("facts/refunds", to_scope="user", **target),
        lambda: app.undo(2, **target),
        lambda: app.deliver("boot", **target),
        *(lambda on=on: app.deliver(on, "sub/refund", **target) for on in ("prompt", "read", "write", "error")),
        lambda: app.deliver("memory-read", "facts/refunds", **target),
        *(lambda scope=scope: app.list(scope=scope, **target) for scope in (*OUTSIDE, "session:s1")),
        *(lambda scope=scope: app.read("zebra", scope=scope, **target) for scope in OUTSIDE),
        *(lambda scope=scope: app.search("zebra", scope=scope, **target) for scope in OUTSIDE),
        *(lambda scope=scope: app.history(scope=scope, **target) for scope in OUTSIDE),
        *(lambda scope=scope: app.save("In", scope=scope, **target) for scope in OUTSIDE),
    ]
    told = []
    for call in calls:
        try:
            told.append(json.dumps(call(), default=lambda item: item.to_json()))
        except MemjogError as error:
            told.append(repr(error))
    return told


@pytest.mark.parametrize("target", [{}, {"agent": "other", "session": "s1"}, TARGET], ids=["bare", "mixed", "other"])
def test_the_answers_do_not_depend_on_other_scopes(connect, memjog, project, home, write, target):
    app = connect("profile:support", projects=[project])
    app.save(MINE, name="facts/refunds")
    before = answers(app, project=project, **target)
    fill_outside(memjog, project, home, write)
    outside = [memjog.list(scope=scope, session="s1") for scope in OUTSIDE]
    assert answers(app, project=project, **target) == before
    assert [memjog.list(scope=scope, session="s1") for scope in OUTSIDE] == outside


def test_a_save_tells_of_no_similar_or_shadowed_memory_outside(connect, memjog, project, home, write):
    fill_outside(memjog, project, home, write)
    saved = connect("profile:support", projects=[project]).save(MINE, name="facts/refunds", project=project)
    assert (saved.status, saved.similar, saved.notes, saved.memory.shadowed) == ("created", (), (), False)


def test_history_shows_only_its_own_side_of_a_move(connect, memjog):
    app = connect("profile:support")
    memjog.save("Text", name="zebra", scope="user")
    memjog.move("zebra", "horse", to_scope="profile:support")
    (step,) = app.history()
    assert [change.name for change in step.changes] == ["horse"]
    with pytest.raises(MemjogError) as refusal:
        app.undo(step.id)
    assert not re.search("zebra|user", str(refusal.value))


@pytest.mark.parametrize("scope", ["profile:support", "agent:support"])
def test_a_token_for_one_profile_or_agent_needs_no_target(connect, scope):
    app = connect(scope)
    saved = app.save("Be kind to customers", category="preferences", surfaces=[{"on": "write", "match": "*"}])
    assert (saved.status, saved.scope) == ("created", scope)
    assert app.search("customers")[0].name == app.list()[0].name == saved.name
    assert "Be kind" in app.context().text
    assert app.history()[0].by == "application (app0)"
    assert app.delete(saved.name).status == "deleted"


def test_its_own_writes_land_whatever_the_approval_setting(connect, memjog):
    memjog.configure("approval", "always")
    assert connect("user", "agent:support").save("Text", scope="user").status == "created"


def test_the_servers_folder_and_environment_never_decide(connect, memjog, monkeypatch):
    memjog.save("In the server's own project")
    memjog.save("In its profile", scope="profile:a")
    app = connect("user", "local", "profile:a", "profile:b")
    monkeypatch.setenv("MEMJOG_PROFILE", "a")
    assert app.list() == []
    assert app.save("Text").scope == "user"


def test_a_call_that_reaches_no_scope_says_so(connect):
    with pytest.raises(DeniedError, match="name the project"):
        connect("local").list()


def test_only_registered_folders_can_be_named(connect, server, token, project, git, home):
    other, nested = project.parent / "shop-2", project / "nested"
    for folder in (other, nested):
        git("init", folder)
        Memjog(project=folder).save("Private")
    (project / "link").symlink_to(other)
    (project / "src").mkdir()
    app = connect("local")
    assert app.list(project=project) == app.list(project=project / "src") == []
    refusals = set()
    for folder in (other, nested, project / "link", f"{project}/../shop-2", home, "/missing", "/\0", project.parent):
        with pytest.raises(DeniedError) as refusal:
            app.list(project=folder)
        refusals.add(str(refusal.value))
    assert len(refusals) == 1
    headers = {"Authorization": f"Bearer {token('local')}"}
    assert server.http.get("/v1/memories?project=.", headers=headers).status_code == 403


def test_a_token_may_name_its_project_without_seeing_into_it(connect, memjog, project, write):
    memjog.save("A zebra of mine", scope="local")
    write(project / "AGENTS.md", "A zebra rule")
    app = connect("profile:support")
    assert app.save("A refund window", project=project).scope == "profile:support"
    assert [memory.scope for memory in app.list(project=project)] == ["profile:support"]
    assert app.search("zebra", project=project) == []
    assert "zebra" not in app.context(project=project, instructions=True).text
    assert app.history(project=project) == app.history()
    with pytest.raises(DeniedError):
        app.save("Theirs", scope="local", project=project)


def test_a_token_for_a_projects_scope_needs_a_project(home):
    with pytest.raises(InvalidError, match="--project"):
        Memjog(project=home).tokens.create("app", scopes=["local"])


def test_what_came_with_a_repository_is_hidden_until_trusted(connect, memjog, project, write):
    write(project / ".memjog" / "memory" / "rule.md", "A zebra rule")
    app = connect("project")
    assert app.list(project=project) == app.search("zebra", project=project) == []
    memjog.trust()
    assert len(app.list(project=project)) == 1


def test_it_cannot_settle_a_proposal_or_use_the_panel(server, token, memjog):
    waiting = Memjog(caller=Caller("agent", "claude")).save("Be brief", scope="user").proposal
    headers = {"Authorization": f"Bearer {token('user')}"}
    for id in (waiting, "unknown"):
        for verb in ("accept", "reject"):
            assert server.http.post(f"/v1/proposals/{id}/{verb}", headers=headers).status_code == 403
    for route in (route for router in panel.ROUTERS for route in router.routes):
        assert server.http.request(*route.methods, route.path, json={}, headers=headers).status_code == 403
    assert len(memjog.inbox.list()) == 1


def test_a_read_token_changes_nothing(connect, memjog):
    memjog.save("Text", name="note", scope="user")
    app = connect("user", allow=["memory:read"])
    for change in (app.save, app.edit, app.delete, lambda name: app.move(name, "x"), lambda _: app.undo()):
        with pytest.raises(DeniedError, match="memory:write"):
            change("note")
    assert app.read("note").body == "Text"


def test_a_write_token_learns_nothing(connect, memjog):
    memjog.save(MINE, name="note", title="zebra", when="zebra", scope="user")
    app = connect("user", allow=["memory:write"])
    for look in (app.read, app.search, app.edit, app.delete, app.history, app.deliver, lambda _: app.list()):
        with pytest.raises(DeniedError, match="memory:read"):
            look("note")
    assert "zebra" not in repr(app.save("New", name="note"))
    assert memjog.read("note").body == "New"


def test_it_cannot_use_up_a_hold_in_another_run(connect, memjog):
    memjog.save("Careful", scope="user", surfaces=[{"on": "pre-command", "match": "rm *"}])
    assert connect("user", allow=["memory:read"]).deliver("pre-command", "rm x", session="s1").hold
    assert memjog.deliver("pre-command", "rm x", session="s1").hold


def test_a_fault_of_the_servers_is_not_described_to_it(connect, home, write):
    app = connect("user")
    write(home / ".memjog" / "config.toml", "zebra = = 1")
    with pytest.raises(MemjogError) as failure:
        app.list()
    assert not re.search("zebra|config.toml", str(failure.value))
