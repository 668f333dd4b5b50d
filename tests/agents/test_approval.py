"""What the real agents do with a change that needs the person's approval."""

import pytest

from tests.agents.model_server import text_of

PREFERENCE = {"content": "Use pnpm\nnever npm\nnor yarn\nnor bun", "category": "preferences", "description": "Installs"}
SCRIPT = [{"mcp": "memjog/save_memory", "args": PREFERENCE}, {"say": "ALL-DONE"}]
CODEX = ["--dangerously-bypass-hook-trust"]


def test_claude_code_shows_the_change_and_an_accepted_one_lands(agent, run, memjog):
    run("install", "claude")
    dialog = [{"wait": "Approve|ALL-DONE"}, {"key": "Enter"}, {"wait": "❯ Accept"}, {"key": "Enter"}]
    done = agent("claude", SCRIPT, keys=[{"wait": "❯", "sleep": 8}, {"type": "go"}, *dialog, {"wait": "ALL-DONE"}])
    for shown in ("Save preferences/use-pnpm in the scope user?", "feedback", "Installs", "Text: Use pnpm"):
        assert shown in done["stdout"]
    assert (len(memjog.list()), memjog.inbox.list()) == (1, [])


@pytest.mark.parametrize("interactive", [False, True])
def test_codex_set_never_to_ask_neither_approves_nor_drops_it(agent, run, memjog, interactive):
    run("install", "codex")
    keys = [{"wait": "›", "sleep": 8}, {"type": "go"}, {"wait": "Approve|ALL-DONE"}]
    options = {"keys": keys, "model": "gpt-6.2-sol"} if interactive else {}
    done = agent("codex", SCRIPT, args=[*CODEX, "-s", "danger-full-access", *["-a", "never"] * interactive], **options)
    assert "On trial in this project" in "".join(map(text_of, done["requests"]))
    assert (memjog.list(), len(memjog.inbox.list())) == ([], 1)
