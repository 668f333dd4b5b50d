"""What a release stored opens whole. Each test uses one part of a home that `record.MAKE_HOME` made with it."""

import json
import subprocess

import pytest

from memjog import Client, DeniedError
from tests.released import record
from tests.released.conftest import serving

RELEASES = sorted(path.stem for path in record.HERE.glob("homes/*.txt"))

since_rules = pytest.mark.parametrize("memjog", [name for name in RELEASES if name != "6cebe81"], indirect=True)
"""The first release had no rules, cues, overlays or conversations."""


@pytest.fixture(params=RELEASES)
def memjog(request, stored_home):
    return stored_home(request.param)


def installed_hook(settings, event, **payload):
    """Run the command that the release wrote into a host's settings."""
    command = json.loads(settings.read_text("utf-8"))["hooks"][event][0]["hooks"][0]["command"]
    payload = {"hook_event_name": event, "session_id": "later-run", "cwd": str(settings.parents[2] / "shop"), **payload}
    return subprocess.check_output(command, shell=True, input=json.dumps(payload), encoding="utf-8", timeout=120)


def before_command(home, command, session="later-run"):
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "later"}
    return installed_hook(home / ".claude/settings.json", "PreToolUse", session_id=session, **call)


def test_the_memories_of_every_scope_are_there_and_unchanged(memjog, home):
    files = {path: path.read_bytes() for path in home.parent.rglob("*.md")}
    found = memjog.list(profile="support", agent="reviewer", session="first-run")
    assert {(memory.scope, memory.name) for memory in found} >= {
        ("session", "plan"),
        ("agent:reviewer@local", "habits/naming"),
        ("local", "decisions/hosting"),
        ("project", "merging"),
        ("profile:support", "policies/refunds"),
        ("user", "preferences/use-two-spaces"),
    }
    assert memjog.search("websockets")[0].name == "decisions/hosting"
    assert memjog.problems() == []
    assert {path: path.read_bytes() for path in files} == files


def test_the_settings_hold(memjog):
    assert memjog.settings("keep_days") == {"keep_days": 0}
    with pytest.raises(DeniedError):
        memjog.for_model().save("A note", agent="auditor")


def test_history_is_read_undone_and_added_to(memjog):
    edit, creation = memjog.history("decisions/hosting")
    assert "+We deploy to Fly" in edit.changes[0].diff and not creation.changes[0].before
    memjog.undo(edit.id)
    assert memjog.read("decisions/hosting").body.strip() == "We deploy to Heroku"
    memjog.undo(memjog.history("facts/dropped")[0].id)
    assert "called blue" in memjog.read("facts/dropped").body
    memjog.save("A new fact", name="facts/new")
    assert memjog.history()[0].changes[0].name == "facts/new"


def test_a_proposal_still_waits_and_can_be_accepted(memjog):
    (proposal,) = memjog.inbox.list()
    assert memjog.inbox.accept(proposal.id).status == "created"
    assert "Two approvals" in memjog.read("reviews", scope="project").body
    assert memjog.inbox.list() == []


def test_a_rejected_proposal_is_not_made_again(memjog):
    memjog.for_model().save("Skip the tests on Fridays", name="unwanted", scope="project")
    assert [proposal.name for proposal in memjog.inbox.list()] == ["reviews"]


def test_the_checkout_is_still_trusted(memjog):
    assert "Squash before merging" in memjog.context().text
    memjog.trust(revoke=True)
    assert "Squash before merging" not in memjog.context().text


def test_the_token_opens_its_scope_and_no_other(memjog, home):
    with serving() as url, Client(url, (home.parent / "token.txt").read_text()) as client:
        assert [memory.name for memory in client.memory.list()] == ["policies/refunds"]
        assert client.memory.save("Shipping is free").scope == "profile:support"
        with pytest.raises(DeniedError):
            client.memory.list(scope="user")


def test_the_link_is_live(memjog, home):
    assert memjog.read("Editor").source == "fulcrum"
    (home / "notes/shell.md").write_text("---\nname: Shell\ndescription: Uses fish\ntype: user\n---\nUses fish.\n")
    assert memjog.search("fish")[0].title == "Shell"


def test_the_receipts_are_read(memjog):
    run, receipts = memjog.why.receipts("first-run")
    assert run.host == "claude"
    assert {("preferences/use-two-spaces", "briefing"), ("rules/push", "pre-command")} <= {
        (receipt.name, receipt.event) for receipt in receipts
    }


def test_a_run_that_the_release_began_can_go_on(memjog, home):
    assert "Never discard work" in before_command(home, "git reset --hard", session="first-run")
    assert "Run make test" in before_command(home, "git push")
    assert not (home / ".memjog/errors.log").exists()


@since_rules
@pytest.mark.parametrize(
    ("command", "reason"),
    [("git commit -m Fix", "Lint first"), ("npm install", "Use pnpm"), ("nano a.txt", "Helix")],
    ids=["a memory's", "an instruction line's", "a linked note's"],
)
def test_the_rules_refuse(memjog, home, command, reason):
    refusal = before_command(home, command)
    assert '"deny"' in refusal and reason in refusal


@since_rules
def test_the_allowance_lets_one_breach_through(memjog, home):
    assert '"deny"' not in before_command(home, "dropdb shop")
    assert '"deny"' in before_command(home, "dropdb shop")


@since_rules
def test_the_cues_find_their_memories(memjog):
    assert memjog.search("rabbitmq")[0].name == "facts/queue"
    assert memjog.search("kakoune")[0].title == "Editor"


@since_rules
def test_the_archived_conversation_is_found_and_the_forgotten_one_is_not(memjog, home):
    assert "Lisbon" in (home / ".claude/projects/shop/forgotten.jsonl").read_text()
    assert [found.session for found in memjog.conversations.search("redis")] == ["archived"]
    assert list(memjog.conversations.search("lisbon")) == []


def test_sync_goes_on_from_where_it_was(memjog):
    synced = memjog.sync.run()
    assert [memory.name for memory in synced.received] == ["preferences/use-two-spaces"]
    assert [memory.name for memory in synced.sent] == ["facts/unsent"]
    assert not synced.conflicts
    assert "also in YAML" in memjog.read("preferences/use-two-spaces").body


@pytest.mark.parametrize(
    ("settings", "opening", "event", "tool"),
    [
        (".claude/settings.json", "SessionStart", "PreToolUse", "Bash"),
        (".codex/hooks.json", "SessionStart", "PreToolUse", "Bash"),
        (".gemini/settings.json", "BeforeAgent", "BeforeTool", "run_shell_command"),
    ],
)
def test_the_installed_hooks_brief_and_block(memjog, home, settings, opening, event, tool):
    assert "two spaces" in installed_hook(home / settings, opening, source="startup", prompt="Hello")
    refusal = installed_hook(home / settings, event, tool_name=tool, tool_input={"command": "git reset --hard"})
    assert '"deny"' in refusal and "Never discard work" in refusal


def test_the_installed_mcp_server_starts(memjog, home):
    entry = json.loads((home / ".claude.json").read_text("utf-8"))["mcpServers"]["memjog"]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    command = [entry["command"], *entry["args"]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        print(request, file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "memjog"


def test_uninstall_takes_out_what_the_release_installed(memjog, home, run):
    run("uninstall")
    left = [path for host in (".claude*", ".codex", ".gemini") for path in home.glob(f"{host}/**/*") if path.is_file()]
    assert [path for path in [*left, *home.glob(".claude.json")] if "memjog" in path.read_text("utf-8")] == []
