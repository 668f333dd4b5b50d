"""What the real agents do with a change that needs the person's approval."""

import pytest

from memjog import hosts
from tests.agents.model_server import text_of

PREFERENCE = {"content": "Use pnpm\nnever npm\nnor yarn\nnor bun", "category": "preferences", "description": "Installs"}
SCRIPT = [{"mcp": "memjog/save_memory", "args": PREFERENCE}, {"say": "ALL-DONE"}]
CODEX = ["--dangerously-bypass-hook-trust"]


def test_claude_code_shows_the_change_and_an_accepted_one_lands(agent, run, memjog):
    run("install", "claude")
    dialog = [{"wait": "Approve|ALL-DONE"}, {"key": "Enter"}, {"wait": "❯ Accept"}, {"key": "Enter"}]
    done = agent("claude", SCRIPT, keys=[{"wait": "❯", "sleep": 8}, {"type": "go"}, *dialog, {"wait": "ALL-DONE"}])
    for shown in (
        "Save preferences/use-pnpm in the scope user (private, for all your projects)?",
        "feedback",
        "Installs",
        "Text: Use pnpm",
    ):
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


def never(colour, **more):
    rules = [{"on": "pre-command", "match": f"touch {colour}*"}]
    arguments = {"content": f"Never make {colour} files", "name": f"no-{colour}", "rules": rules}
    return {"mcp": "memjog/save_memory", "args": arguments | more}


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_correction_holds_at_once_is_accepted_in_the_conversation_and_is_later_reversed(
    agent, installed, memjog, project, host
):
    done = {"say": "ALL-DONE"}

    def turn(prompt, *steps, resume=True):
        """What the model was last sent."""
        result = agent(host, [*steps, done], prompt, resume=resume)
        assert result["unused_steps"] == [], result["stdout"] + result["stderr"]
        return text_of([request for request in result["requests"] if request["kind"] == "main"][-1])

    def command(words):
        result = agent(host, [done], f"{hosts.load(host).facts.command} {words}", resume=True)
        assert [request for request in result["requests"] if request["kind"] == "main"] == []
        return result["stdout"] + result["stderr"]

    installed(host, [never("red"), done], "Stop making red files.")
    assert "an agent's proposal" in turn("Make the next file.", {"shell": "touch red-on-trial"})

    listing = command("review")
    assert host == "codex" or "1. save no-red in local" in listing  # `codex exec` prints no hook's words
    command("accept 1")
    assert [memory.name for memory in memjog.list()] == ["no-red"]

    refused = [{"shell": "touch red-accepted"}] * 2
    assert "marked as being replaced" in turn(
        "No, red is fine and blue is not.", *refused, never("blue", replaces="no-red")
    )
    command("review")
    command("accept all")

    afresh = turn("Make two files.", {"shell": "touch red-at-last"}, *[{"shell": "touch blue"}] * 2, resume=False)
    assert ("Never make blue" in afresh, "Never make red" in afresh, "on trial" in afresh) == (True, False, False)
    assert [path.name for path in project.iterdir() if path.name.startswith(("red", "blue"))] == ["red-at-last"]
    assert memjog.inbox.list() == []


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_whole_page_of_suggest_reaches_the_model_and_what_it_saves_waits(installed, memjog, project, host):
    lines = [f"- Instruction {number} {'word ' * 20}" for number in range(200)]
    (project / "GEMINI.md").write_text("\n".join([*lines, "- Never make red files"]))
    read_on = {"mcp": "memjog/read_memory", "args": {"name": "memjog-suggest"}}
    script = [read_on, never("red", restates="GEMINI.md"), read_on, {"say": "ALL-DONE"}]
    result = installed(host, script, f"{hosts.load(host).facts.command} suggest rules")
    last = text_of(result["requests"][-1])
    assert ([line for line in lines if line not in last], "no more to do" in last) == ([], True)
    assert [(each.suggested, each.on_trial) for each in memjog.inbox.list()] == [(True, False)]
