"""What an agent saves, where it goes, and who is given it."""

import pytest

from tests.agents.model_server import text_of
from tests.agents.programs import FIRST_FIVE, PROGRAMS
from tests.conftest import program

DONE = {"say": "FINAL"}
TABS = {"mcp": "memjog/save_memory", "args": {"content": "Indent with tabs", "category": "preferences"}}
REVIEWER = "---\nname: reviewer\ndescription: Reviews changes\n{}---\nYou review.\n"
DELEGATIONS = {
    "claude": ("Agent", {"description": "look", "prompt": "SUBLANE", "run_in_background": False}, "subagent_type"),
    "gemini": ("invoke_agent", {"prompt": "SUBLANE"}, "agent_name"),
    "opencode": ("task", {"description": "look", "prompt": "SUBLANE"}, "subagent_type"),
    "qwen": ("agent", {"description": "look", "prompt": "SUBLANE", "run_in_background": False}, "subagent_type"),
    "copilot": ("task", {"description": "look", "prompt": "SUBLANE", "name": "look", "mode": "sync"}, "agent_type"),
}


def first_request(result):
    return text_of(next(request for request in result["requests"] if request["kind"] == "main"))


def saving(content, **arguments):
    return {"mcp": "memjog/save_memory", "args": {"content": content, **arguments}}


def delegating(host, agent_type, steps):
    tool, arguments, key = DELEGATIONS[host]
    end = {"tool": "complete_task", "args": {"result": "done"}} if host == "gemini" else {"say": "done"}
    return [{"tool": tool, "args": {**arguments, key: agent_type}}, *({**s, "lane": "SUBLANE"} for s in [*steps, end])]


def test_a_preference_reaches_the_next_run_on_trial_until_it_is_accepted(installed, memjog):
    assert "memjog review" in text_of(installed("claude", [TABS, DONE])["requests"][-1])
    waiting = first_request(installed("claude", [DONE]))
    assert "1 proposal" in waiting
    assert "Indent with tabs [on trial" in waiting

    [proposal] = memjog.inbox.list()
    memjog.inbox.accept(proposal.id)
    accepted = first_request(installed("claude", [DONE]))
    assert "Indent with tabs" in accepted
    assert "[on trial" not in accepted


def test_with_no_approval_a_preference_reaches_the_next_run(installed, memjog):
    memjog.configure("approval", "never")
    installed("claude", [TABS, DONE])
    assert "Indent with tabs" in first_request(installed("claude", [DONE]))


def test_a_memory_saved_in_each_agent_reaches_the_next(installed, memjog):
    hosts = [*FIRST_FIVE, "claude"]
    for number, host in enumerate(hosts):
        arguments = ["--approval-mode", "default"] if host == "gemini" else None
        script = [saving(f"The {host} build takes {number} minutes", name=f"fact-{number}"), DONE]
        request = first_request(installed(host, script, args=arguments))
        assert "save_memory" in request
        assert all(f"The {hosts[n]} build takes {n} minutes" in request for n in range(number)), host


@pytest.mark.parametrize("host", PROGRAMS)
def test_the_tools_and_the_shell_know_the_session(installed, memjog, home, host):
    by_shell = {"shell": f"{program('memjog')} add --scope session --name by-shell Step two is half done"}
    arguments = ["--dangerously-bypass-hook-trust", "-s", "danger-full-access"] if host == "codex" else None
    installed(
        host, [saving("The flaky test is the third", name="by-tool", scope="session"), by_shell, DONE], args=arguments
    )
    [run] = memjog.why.runs()
    saved = memjog.list(scope="session", session=run.session)
    assert [memory.name.rpartition("/")[2] for memory in saved] == ["by-shell", "by-tool"]
    assert all(memory.origin["host"] == host for memory in saved)
    assert not list((home / ".memjog/calls").iterdir())


@pytest.mark.parametrize("host", DELEGATIONS)
def test_a_named_subagent_has_its_roles_memory_and_writes_only_there(installed, memjog, home, write, host):
    folder = ".config/opencode" if host == "opencode" else f".{host}"
    write(home / folder / "agents/reviewer.md", REVIEWER.format("mode: subagent\n" * (host == "opencode")))
    memjog.save("Look at the tests first", scope="agent:reviewer")
    memjog.save("The shop runs on Postgres")
    steps = [
        {"shell": f"{program('memjog')} add --name by-shell Authors forget the changelog"},
        saving("Diffs are often too long", name="by-tool"),
        saving("Everyone should know this", name="refused", scope="local"),
    ]

    result = installed(host, [*delegating(host, "reviewer", steps), saving("The review is over", name="parent"), DONE])

    requests = {kind: [text_of(r) for r in result["requests"] if r["kind"] == kind] for kind in ("main", "SUBLANE")}
    briefed = requests["SUBLANE"][1 if host in ("gemini", "qwen") else 0]
    assert "Look at the tests first" in briefed
    assert "The shop runs on Postgres" in briefed
    assert "Look at the tests first" not in requests["main"][-1]
    assert "can change only its own scopes" in requests["SUBLANE"][-1]
    scopes = {memory.name.rpartition("/")[2]: memory.scope for memory in memjog.list(agent="reviewer")}
    assert scopes["by-shell"] == scopes["by-tool"] == "agent:reviewer@local"
    assert scopes["parent"] == "local"
    assert "refused" not in scopes


def test_a_generic_subagent_writes_as_its_parent_does(installed, memjog):
    installed("claude", [*delegating("claude", "general-purpose", [saving("The shop runs on Postgres")]), DONE])
    assert [memory.scope for memory in memjog.list()] == ["local"]


def test_a_named_subagent_of_codex_has_its_roles_memory_and_writes_there(installed, memjog, home, write):
    role = 'name = "reviewer"\ndescription = "Reviews changes"\ndeveloper_instructions = "You review."\n'
    write(home / ".codex/agents/reviewer.toml", role)
    memjog.save("Look at the tests first", scope="agent:reviewer")
    spawn = {
        "tool": "spawn_agent",
        "namespace": "multi_agent_v1",
        "args": {"message": "SUBLANE", "agent_type": "reviewer"},
    }
    wait = {"shell": "for i in $(seq 300); do test -e done && break; sleep 0.1; done"}
    own = [{**step, "lane": "SUBLANE"} for step in (saving("Diffs are often too long"), {"shell": "touch done"})]
    result = installed("codex", [spawn, *own, wait, wait, wait, DONE])
    assert "Look at the tests first" in text_of(next(r for r in result["requests"] if r["kind"] == "SUBLANE"))
    assert len(memjog.list(scope="agent:reviewer@local")) == 1


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_an_agent_can_be_read_only(installed, memjog, host):
    result = installed(host, [saving("The shop runs on Postgres"), DONE], env={"MEMJOG_ACCESS": "read"})
    assert "read-only for this caller" in text_of(result["requests"][-1])
    assert not memjog.list()
