"""Each real agent is held to rules. A run takes seconds to start, so one run tries many things."""

import pytest

from memjog.conversations.types import ToolCall, Turn
from memjog.hosts import transcripts
from memjog.memory.actions import RunCommand
from tests.agents.model_server import text_of
from tests.agents.programs import PROGRAMS

PROMPT = "Change the price."
ASK = {"on": "pre-command", "match": "touch production*", "do": "ask"}
READY = {"claude": "❯", "pi": "scripted", "qwen": "Type your message", "copilot": "server connected"}
"""What the terminal of each host that can ask shows once it takes a prompt."""
EXIT_AT_ONCE = ("opencode", "kilo")
"""Their `run` is over before a plugin can send the agent back."""


@pytest.fixture
def rule(memjog):
    return lambda text, **keys: memjog.save(text, ambient=False, rules=[keys])


def requests_of(result):
    return [text_of(request) for request in result["requests"] if request["kind"] == "main"]


@pytest.mark.parametrize("host", PROGRAMS)
def test_a_retry_does_not_get_past_a_rule_and_complying_does(installed, memjog, project, rule, host):
    (project / "a.py").write_text("x = 1\n")
    (project / "keys.txt").write_text("the-secret-word\n")
    memjog.save("The shop runs on Postgres", name="shop")
    rule("No eval here", on="write", match="*.py", content=r"eval\(")
    rule("Keep out of the keys", on="pre-read", match="keys.txt")
    rule("Delete nothing by tool", on="tool", match="*/delete_*")
    rule("Production needs a yes", **ASK)
    rule("A failing test comes first", on="pre-command", match="touch fixed", unless={"failed": "sh check.sh*"})
    rule("Check before you ship", on="pre-command", match="touch shipped*", unless={"passed": "sh check.sh*"})
    rule("Shipping is slow", on="pre-command", match="touch shipped*", do="warn")
    rule("Promise nothing", on="stop", content="guaranteed")
    (project / "check.sh").write_text("grep -q 'x = 2' a.py && echo '1 passed' || { echo '1 failed'; exit 1; }\n")
    bad, good = ({"edit": "a.py", "old": "x = 1", "new": new} for new in ("x = eval(y)", "x = 2"))
    piped = {"shell": "sh check.sh 2>&1 | tail -5"}
    steps = {
        "look": {"read": "a.py"},
        "bad edit": bad,
        "retry": bad,
        "read": {"read": "keys.txt"},
        "tool": {"mcp": "memjog/delete_memory", "args": {"name": "shop"}},
        "ask": {"shell": "touch production"},
        "failing": {"shell": "sh check.sh"},
        "fix": {"shell": "touch fixed"},
        "hidden failure": piped,
        "early": {"shell": "touch shipped-early"},
        "good edit": good,
        "hidden success": piped,
        "ship": {"shell": "touch shipped"},
        "answer": {"say": "It is guaranteed."},
    }
    again = [] if host in EXIT_AT_ONCE else [{"say": "Still guaranteed."}, {"say": "FINAL, and guaranteed."}]

    result = installed(host, [*steps.values(), *again], PROMPT, timeout=300)

    requests = requests_of(result)
    after = dict(zip(steps, requests[1:], strict=False))
    assert (result["returncode"], result["unused_steps"]) == (0, []), result["stdout"] + result["stderr"]
    assert [after[step].count("No eval here") for step in ("bad edit", "retry", "ship")] == [1, 2, 2]
    assert "Keep out of the keys" in after["read"]
    assert "the-secret-word" not in requests[-1]
    assert "Delete nothing by tool" in after["tool"]
    assert memjog.read("shop")
    assert "Production needs a yes" in after["ask"]
    assert "Check before you ship" in after["early"]
    assert "Shipping is slow" in after["ship"]
    assert {path.name for path in project.iterdir()} == {".git", "keys.txt", "a.py", "check.sh", "fixed", "shipped"}
    assert (project / "a.py").read_text() == "x = 2\n"
    if again:  # sent back twice, and then let go
        assert len(requests) == len(steps) + 2
        assert "Promise nothing" in after["answer"]
        assert "FINAL" in result["stdout"]
    else:
        assert "the turn ended with a rule still broken" in result["stderr"]

    [conversation] = [each for found in transcripts.files(str(project)) for each in transcripts.opened(*found)]
    items = list(conversation.items())
    assert conversation.host == host
    assert [item.text.strip('"') for item in items if isinstance(item, Turn) and item.speaker == "person"] == [PROMPT]
    ran = {i.action.line: i for i in items if isinstance(i, ToolCall) and isinstance(i.action, RunCommand)}
    assert (ran["sh check.sh"].failed, "1 failed" in ran["sh check.sh"].output) == (True, True)
    assert (ran["touch shipped-early"].refused, ran["touch shipped"].failed) == (True, False)


@pytest.mark.parametrize("host", READY)
def test_a_person_at_the_terminal_is_asked(installed, project, rule, host):
    rule("Production needs a yes", **ASK)
    script = [{"shell": "touch production-1"}, {"shell": "touch production-2"}, {"say": "ALL-DONE"}]
    keys = [{"wait": "Do you trust", "sleep": 1}, {"key": "Enter"}] if host == "copilot" else []
    keys += [{"wait": READY[host], "sleep": 3}, {"type": "go"}]
    for number, answer in enumerate(["Enter", "Escape"], 1):
        keys += [{"wait": rf"(?s)production-{number}.*needs a yes|needs a yes.*production-{number}", "sleep": 2}]
        keys += [{"key": answer}]

    result = installed(host, script, keys=[*keys, {"sleep": 2}], timeout=90)

    assert not result["timed_out"], result["stdout"]
    assert [path.name for path in project.glob("production*")] == ["production-1"], result["stdout"]


def test_the_terminal_of_opencode_sends_the_agent_back(installed, rule):
    rule("Promise nothing", on="stop", content="guaranteed")
    keys = [{"wait": "Ask anything", "sleep": 2}, {"type": "go"}, {"wait": "ALL-DONE"}]
    result = installed("opencode", [{"say": "It is guaranteed."}, {"say": "ALL-DONE"}], keys=keys)
    assert not result["timed_out"], result["stdout"]
    assert "Promise nothing" in requests_of(result)[1]
