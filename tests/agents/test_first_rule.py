"""The README's way to a first rule, in the real Claude Code."""

from tests.agents.model_server import text_of

DONE = {"say": "ALL-DONE"}
INSTRUCTION = "Never make red files."


def test_suggest_then_accept_leads_to_a_caught_breach(agent, installed, project):
    (project / "CLAUDE.md").write_text(f"- {INSTRUCTION}\n")
    rule = {"on": "pre-command", "match": "touch red*"}
    memory = {"content": INSTRUCTION, "name": "no-red", "restates": "CLAUDE.md", "rules": [rule]}

    installed("claude", [{"mcp": "memjog/save_memory", "args": memory}, DONE], "/memjog suggest")
    assert "Refuse `touch red`" in agent("claude", [DONE], "/memjog review", resume=True)["stdout"]
    assert "Saved no-red" in agent("claude", [DONE], "/memjog accept all", resume=True)["stdout"]
    result = agent("claude", [{"shell": "touch red"}, {"shell": "touch red"}, {"shell": "touch blue"}, DONE])

    assert f"no-red: {INSTRUCTION}" in text_of(result["requests"][-1])
    assert ((project / "red").exists(), (project / "blue").exists()) == (False, True)
