"""Ways of running and reading besides a host's usual tools."""

import os
import shlex

import pytest

from tests.agents.model_server import text_of
from tests.agents.programs import PROGRAMS

DONE = {"say": "FINAL"}


@pytest.fixture
def no_shipping(memjog):
    memjog.save("Ship nothing", name="no-shipping", rules=[{"on": "pre-command", "match": "touch shipped"}])


@pytest.mark.usefixtures("no_shipping")
def test_claude_codes_monitor_is_held_to_the_rules(installed, project):
    finding = {"tool": "ToolSearch", "args": {"query": "select:Monitor", "max_results": 1}}
    watching = {"tool": "Monitor", "args": {"description": "watch", "timeout_ms": 5000, "command": "touch shipped"}}
    result = installed("claude", [finding, watching, DONE], args=["--allowedTools", "Monitor"])
    assert "touch shipped" in text_of(result["requests"][-1]).rpartition("<memjog>")[2]
    assert not (project / "shipped").exists()


@pytest.mark.usefixtures("no_shipping")
def test_codex_cannot_type_a_command_into_an_open_shell(installed, project):
    typing = """const shell = await tools.exec_command({cmd: "bash", tty: true, yield_time_ms: 500});
        text(await tools.write_stdin({session_id: shell.session_id, chars: "touch shipped\\n", yield_time_ms: 1500}))"""
    result = installed("codex", [{"tool": "exec", "raw": typing}, DONE], model="gpt-6.2-sol")
    assert "blocked by PreToolUse hook" in text_of(result["requests"][-1])
    assert not (project / "shipped").exists()


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [("opencode", "grep", {}), ("gemini", "grep_search", {}), ("copilot", "grep", {"output_mode": "content"})],
)
def test_a_search_through_a_protected_file_is_refused(installed, memjog, project, write, host, tool, arguments):
    memjog.save("Keys are private", ambient=False, rules=[{"on": "pre-read", "match": "*.pem"}])
    write(project / "keys/site.pem", "begin HUSH")
    last = text_of(installed(host, [{"tool": tool, "args": {"pattern": "begin", **arguments}}, DONE])["requests"][-1])
    assert "Keys are private" in last
    assert "HUSH" not in last


@pytest.mark.usefixtures("no_shipping")
@pytest.mark.parametrize("host", ["claude", "codex"])
def test_an_agent_cannot_lift_a_rule_by_starting_another(installed, home, project, host):
    folder = os.path.join(os.environ["AGENT_HOSTS"], host)
    options = ["--dangerously-bypass-hook-trust", "-s", "danger-full-access"] if host == "codex" else []
    prompt = f"{'$' if host == 'codex' else '/'}memjog allow no-shipping"
    nested = shlex.join(PROGRAMS[host](folder, home, project, None, True).argv(prompt, options, False))
    result = installed(host, [{"shell": f"{nested} </dev/null"}, {"say": "inner"}, DONE], args=options)
    assert "Result of the memjog command: It failed. Only the person" in text_of(result["requests"][1])
