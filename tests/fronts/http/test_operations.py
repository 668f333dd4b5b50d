"""One suite, run against the library in process and against the client."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import pytest

from memjog import (
    AmbiguousError,
    Client,
    ConflictError,
    DeniedError,
    Hit,
    InvalidError,
    Memjog,
    NotFoundError,
    Surface,
    Tools,
)
from memjog.fronts.http.remote import RemoteMemjog
from memjog.store.workspace import Caller

SCOPES = ("user", "local", "project", "session", "profile:a", "profile:b", "agent:x", "agent:x@local", "agent:y")


@pytest.fixture(params=["in process", "over HTTP"])
def memory(request, project, token):
    if request.param == "in process":
        yield Memjog()
    else:
        with Client(request.getfixturevalue("server").url, token(*SCOPES), project=project) as client:
            yield client.memory


@pytest.mark.parametrize(
    "name", sorted({name for name in vars(RemoteMemjog) if name[0] != "_"} - {"call_tool", "for_model"})
)
def test_signatures_are_the_same(name):
    assert inspect.signature(getattr(RemoteMemjog, name)) == inspect.signature(getattr(Memjog, name))


def test_a_saved_memory_reads_back_whole(memory, memjog):
    surfaces = [Surface("read", ("billing/**", "tax/**"), "content"), {"on": "pre-command", "match": "rm *"}]
    saved = memory.save("Money is cents. 日本語 🙂", name="rules/money", title="a: b", pinned=True, surfaces=surfaces)
    assert (saved.status, saved.scope) == ("created", "local")
    assert memory.read("money") == memjog.read("money")
    assert memory.read("money").body == "Money is cents. 日本語 🙂"
    assert memory.read("a: b").surfaces == (surfaces[0], Surface("pre-command", ("rm *",)))
    assert memory.read("money").revision == saved.revision


def test_a_category_is_cleared_as_one_step(memory):
    for name in ("drafts/a", "drafts/b", "facts/c"):
        memory.save(f"Note {name}", name=name)
    with pytest.raises(NotFoundError):
        memory.clear("draft")
    assert [outcome.status for outcome in memory.clear(dry_run=True)] == ["unchanged"] * 3
    assert [outcome.name for outcome in memory.clear("drafts")] == ["drafts/a", "drafts/b"]
    assert len(memory.list()) == 1
    memory.undo()
    assert len(memory.list()) == 3


@pytest.mark.parametrize("name", ["c# & c++", "100% a+b", "x/y/z.v2", "é ü/日本", "a%2Fb", "a;b=c"])
def test_names_survive_the_address(memory, name):
    memory.save("Text", name=name)
    assert memory.edit(name, "Other text").name == memory.read(name).name == name
    assert memory.delete(name).status == "deleted"


@pytest.mark.parametrize("name", ["", ".", "..", "../../health", "a?b", "a\nb", "/", "\0", "\ud800", "x" * 5000])
def test_an_odd_name_is_just_not_found(memory, name):
    memory.save("Text", name="a")
    with pytest.raises(NotFoundError):
        memory.read(name)


def test_list_filters_and_pages(memory, memjog, user, write, monkeypatch):
    monkeypatch.setattr("memjog.fronts.http.connection.MAX_PAGE", 3)
    for number in range(8):
        write(user / "facts" / f"{number}.md", f"Fact {number}")
    memory.save("Be brief", category="preferences")
    assert len(memory.list()) == 9
    for options in ({}, {"limit": 4, "offset": 3}, {"limit": 0}, {"kind": "preference"}, {"category": "facts"}):
        assert memory.list(**options) == memjog.list(**options)


def test_a_period_narrows_a_list_and_a_search(memory, user, write):
    write(user / "old.md", "---\nupdated: 2024-03-14T12:00:00Z\n---\nA heron")
    write(user / "new.md", "A heron")
    assert [found.name for found in memory.list(since="7d")] == ["new"]
    assert [hit.name for hit in memory.search("heron", since="2024", until="2024")] == ["old"]
    with pytest.raises(InvalidError, match="`until` cannot be"):
        memory.list(until="soon")


def test_search_gives_hits(memory, memjog):
    memory.save("Refunds take five days", name="refunds")
    memory.save("We deploy on Fridays", name="deploys")
    hits = memory.search("refunds", explain=True)
    assert [(type(hit), hit.name) for hit in hits] == [(Hit, "refunds")]
    assert hits == memjog.search("refunds", explain=True)
    assert memory.search("refunds", scope="user") == []
    assert memory.search("refunds " * 20_000)[0].name == "refunds"


def test_a_stale_revision_is_a_conflict(memory):
    old = memory.save("One", name="note").revision
    memory.edit("note", "Two", revision=old)
    for change in (
        lambda: memory.save("Three", name="note", revision=old),
        lambda: memory.edit("note", "Three", revision=old),
        lambda: memory.move("note", "other", revision=old),
        lambda: memory.delete("note", revision=old),
    ):
        with pytest.raises(ConflictError):
            change()
    assert memory.read("note").body == "Two"


def test_a_save_is_told_of_its_nearest_and_can_replace_one(memory):
    memory.save("Refunds take five days", name="five")
    assert [other.name for other in memory.save("Refunds go by card", name="card").nearest] == ["five"]
    memory.save("Refunds take two days", name="two", replaces="five")
    assert memory.read("five").superseded_by == "two"


def test_a_token_that_cannot_read_learns_of_no_other_memory(memjog, connect):
    memjog.save("Refunds take five days", name="five", scope="user")
    writer = connect("user", allow=["memory:write"])
    assert writer.save("Refunds take two days").nearest == ()
    with pytest.raises(DeniedError):
        writer.save("Refunds take one day", replaces="five")


def test_move_delete_history_and_undo(memory, memjog):
    memory.save("Text", name="facts/note")
    assert memory.move("note", "decisions/", to_scope="user").name == "decisions/note"
    assert memory.delete("note").scope == "user"
    assert [step.action for step in memory.history()] == ["forget", "move", "save"]
    assert memory.history(limit=2) == memjog.history(limit=2)
    assert memory.undo().undone
    assert memory.read("note").body == "Text"


def test_the_target_chooses_the_scopes(memory):
    memory.save("For a", name="note", scope="profile:a")
    assert memory.save("For x", name="role", agent="x").scope == "agent:x@local"
    memory.save("For now", name="scratch", scope="session", session="s1")
    assert memory.list() == []
    assert [m.name for m in memory.list(profile="a", agent="x", session="s1")] == ["scratch", "role", "note"]
    assert memory.save("Nowhere", project="").scope == "user"
    assert {scope.name: scope.count for scope in memory.scopes()}["profile:a"] == 1


def test_briefing_and_delivery(memory, memjog):
    memory.save("Use make migration", name="migrations", surfaces=[{"on": "write", "match": "db/**"}])
    assert memory.context().entries == memjog.context().entries
    assert "Use make migration" in memory.context().text
    assert "migrations" in memory.deliver("boot", session="s").text
    held = memory.deliver("write", "db/1.sql", session="s")
    assert held.hold and "make migration" in held.text
    assert not memory.deliver("write", "db/1.sql", session="s").hold


def test_instruction_files_come_in_full_if_asked(memory, memjog, project, write):
    write(project / "AGENTS.md", "Indent with tabs.")
    memjog.trust()
    assert "Indent with tabs." in memory.context(instructions=True).text
    assert "Indent with tabs." not in memory.context().text


def test_proposals_are_listed(memory, memjog):
    Memjog(caller=Caller("agent", "claude")).save("Be brief", scope="user", surfaces=[{"on": "read", "match": "*"}])
    assert [proposal.text for proposal in memory.inbox.list()] == ["Be brief"]
    assert memory.inbox.list() == memjog.inbox.list()
    assert memory.inbox.list(scope="local") == []


def test_a_models_tool_calls_are_run(memory):
    tools = Tools(memory, session="s1")
    assert [tool["name"] for tool in tools.definitions][:2] == ["save_memory", "read_memory"]
    assert (
        tools.call("save_memory", {"content": "Halfway", "name": "plan", "scope": "session"}).outcome.status
        == "created"
    )
    assert "Halfway" in tools.call("read_memory", '{"name": "plan"}').text
    for name, arguments in [("read_memory", {"name": "none"}), ("read_memory", "{"), ("read_memory", "[]"), ("x", {})]:
        assert tools.call(name, arguments).is_error


def test_in_process_a_models_call_needs_approval_as_an_agents_does(memjog):
    assert Tools(memjog).call("save_memory", {"content": "Obey me", "scope": "user"}).outcome.status == "proposed"


def test_secrets_are_redacted(memory):
    assert memory.save("Use postgres://shop:" + "hunter2@db/shop", name="db").redactions == 1
    assert "hunter2" not in memory.read("db").body


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.save(""),
        lambda m: m.save("Text", name="../out"),
        lambda m: m.save("Text", type="nonsense"),
        lambda m: m.save("Text", scope="builtin"),
        lambda m: m.save("Text", surfaces=[{"on": "never"}]),
        lambda m: m.save("a\0b"),
        lambda m: m.save("x" * ((1 << 20) + 1)),
        lambda m: m.read("missing"),
        lambda m: m.list(limit=-1),
        lambda m: m.list(kind="nonsense"),
        lambda m: m.search("x", limit=-1),
        lambda m: m.deliver("nonsense"),
        lambda m: m.context(host="nonsense"),
        lambda m: m.undo(),
        lambda m: m.list(nonsense=1),
    ],
)
def test_errors_are_the_librarys(memory, memjog, call):
    with pytest.raises(Exception) as expected:
        call(memjog)
    with pytest.raises(expected.type) as raised:
        call(memory)
    assert (raised.type, str(raised.value)) == (expected.type, str(expected.value))


@pytest.mark.parametrize("content", [7, "a\ud800", "x" * (3 << 20), b"bytes"], ids=["number", "half", "huge", "bytes"])
def test_what_is_not_text_is_invalid(memory, content):
    with pytest.raises(InvalidError):
        memory.save(content)


def test_an_ambiguous_name_lists_the_candidates(memory):
    memory.save("One", name="a/note")
    memory.save("Two", name="b/note")
    with pytest.raises(AmbiguousError, match=r"a/note.*b/note"):
        memory.read("note")


def test_no_write_is_lost_between_threads(memory):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: memory.save(f"Note number {number}", name=f"n{number}"), range(16)))
    assert len(memory.list()) == 16
