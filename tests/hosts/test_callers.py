import json

import pytest

from memjog.fronts.hook import respond
from memjog.hosts.callers import started_by_an_agent
from memjog.runs.events import Origin

CLAUDES_HOOK = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "before a /clear"}


@pytest.mark.parametrize(
    ("host", "variables", "is_an_agents"),
    [
        ("claude", CLAUDES_HOOK, False),
        ("claude", CLAUDES_HOOK | {"CLAUDE_CODE_EXECPATH": "/bin/claude"}, True),
        ("claude", CLAUDES_HOOK | {"GEMINI_CLI": "1"}, True),
        ("codex", {}, False),
        ("codex", {"CODEX_THREAD_ID": "s"}, False),
        ("codex", {"CODEX_THREAD_ID": "another"}, True),
        ("codex", CLAUDES_HOOK, True),
        ("kilo", {"KILO": "1", "OPENCODE": "1"}, False),
        ("opencode", {"KILO": "1", "OPENCODE": "1"}, True),
        ("copilot", {"COPILOT_CLI": "1"}, False),
        ("pi", {"PI_CODING_AGENT": "true"}, False),
    ],
)
def test_the_marks_of_an_agents_shell_give_a_nested_run_away(memjog, monkeypatch, host, variables, is_an_agents):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert started_by_an_agent(memjog.home, Origin(host, "s"), "/memjog allow x") == is_an_agents


@pytest.mark.parametrize(
    ("session", "line", "is_an_agents"),
    [
        ("outer", "opencode run '/memjog allow x'", True),
        ("outer", "memjog search opencode", False),
        ("s", "opencode run '/memjog allow x'", False),
    ],
)
def test_so_does_another_runs_command_that_holds_the_prompt(memjog, session, line, is_an_agents):
    call = {"event": "before", "session": session, "tool": "bash", "input": {"command": line}}
    respond("opencode", json.dumps(call).encode())
    assert started_by_an_agent(memjog.home, Origin("opencode", "s"), "/memjog allow x") == is_an_agents
