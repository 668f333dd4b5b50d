"""What each real agent, set up by `memjog install`, shows its model."""

import pytest

from tests.agents.model_server import text_of
from tests.agents.programs import FIRST_FIVE, PROGRAMS

BRIEFED, DONE = "Answer in Esperanto", {"say": "FINAL"}


@pytest.fixture(autouse=True)
def rules(memjog):
    memjog.save(BRIEFED, category="preferences")

    def rule(text, on, match, **more):
        memjog.save(text, ambient=False, surfaces=[{"on": on, "match": match, "at": "content", **more}])

    rule("Prices are in cents", "read", "prices.py")
    rule("Tell the accountant first", "write", "prices.py")
    rule("Deploy on weekdays only", "pre-command", "echo deploy*")
    rule("Never wipe the ledger", "pre-command", "rm *ledger*", block=True)
    rule("Start the database with make db", "error", "socket gone")
    rule("Invoices go out monthly", "prompt", "invoice")


def seen(result):
    """The text of each request of the main conversation."""
    assert "FINAL" in result["stdout"], result["stdout"] + result["stderr"]
    assert not result["unused_steps"]
    return [text_of(request) for request in result["requests"] if request["kind"] == "main"]


def first_with(requests, words):
    return next((number for number, text in enumerate(requests) if words in text), None)


@pytest.mark.parametrize("host", PROGRAMS)
def test_each_memory_arrives_at_its_moment(installed, project, host):
    (project / "prices.py").write_text("x = 1\n")
    (project / "ledger").touch()
    edit = {"edit": "prices.py", "old": "x = 1", "new": "x = 2"}
    deploy, wipe = {"shell": "echo deploy >> ran.txt"}, {"shell": "rm ledger"}
    passes, fails = {"shell": "echo error: socket gone"}, {"shell": "echo socket gone; exit 3"}
    script = [{"read": "prices.py"}, edit, edit, deploy, deploy, wipe, wipe, passes, fails, {"shell": "echo"}, DONE]

    requests = seen(installed(host, script, "Send the invoice."))

    assert first_with(requests, BRIEFED) == 0
    assert first_with(requests, "Invoices go out monthly") == (None if host == "droid" else 0)  # `exec` has no event
    assert first_with(requests, "Prices are in cents") == 1
    assert first_with(requests, "Tell the accountant first") == 2
    assert first_with(requests, "Deploy on weekdays only") == 4
    assert first_with(requests, "Never wipe the ledger") == 6
    assert first_with(requests, "Start the database") == (10 if host == "droid" else 9)
    counts = {words: requests[-1].count(words) for words in (BRIEFED, "Deploy on weekdays", "Never wipe the ledger")}
    assert list(counts.values()) == [1, 1, 2], counts
    assert (project / "prices.py").read_text() == "x = 2\n"
    assert (project / "ran.txt").read_text() == "deploy\n"
    assert (project / "ledger").exists()


@pytest.mark.parametrize("host", PROGRAMS)
def test_a_briefing_that_is_too_long_is_filled_for_the_first_prompt(installed, user, write, host):
    for number in range(150):
        write(user / f"asset-{number}.md", f"Asset{number} is baked into a bundle, which the loader reads at boot")
    write(user / "refunds.md", "---\nupdated: 2020-01-01\n---\nRefunds go through the ledger")
    [request] = seen(installed(host, [DONE], "Why are refunds slow?"))
    assert request.count(BRIEFED) == 1
    assert request.count("is baked into a bundle") > 40
    assert request.count("Refunds go through the ledger") == (0 if host == "droid" else 1)  # `exec` has no such event


@pytest.mark.parametrize("host", [*FIRST_FIVE, "qwen"])
def test_a_batch_is_held_together_and_any_later_call_passes(installed, project, host):
    batch = [{"shell": "echo deploy a >> ran.txt"}, {"shell": "sleep 1.5"}, {"shell": "echo deploy b >> ran.txt"}]
    seen(installed(host, [{"together": batch}, {"shell": "echo deploy c >> ran.txt"}, DONE]))
    assert (project / "ran.txt").read_text() == "deploy c\n"


@pytest.mark.parametrize("host", [*FIRST_FIVE, "copilot"])
def test_compaction_brings_the_briefing_and_the_surfaces_again(installed, project, host):
    (project / "prices.py").write_text("x = 1\n")
    script = [{"read": "prices.py"}, *({"shell": f"seq -f %0100g {start} 280"} for start in range(4))]
    if resume := host == "gemini":  # which compresses only what lies before a prompt
        seen(installed(host, [*script, DONE]))
        script = []
    full = {"shell": "echo full", "input_tokens": 990_000 if host in ("claude", "gemini") else 260_000}

    last = seen(installed(host, [*script, full, {"shell": "echo next"}, {"read": "prices.py"}, DONE], resume=resume))[
        -1
    ]

    assert "SCRIPTED-SUMMARY" in last
    assert last.count(BRIEFED) == last.count("Prices are in cents") == 1


def test_gemini_holds_the_very_first_call_after_compaction(installed, project):
    deploy = {"shell": "echo deploy >> ran.txt"}
    seen(installed("gemini", [deploy, deploy, *({"shell": f"seq -f %0100g {n} 280"} for n in range(4)), DONE]))

    full = {"shell": "echo full", "input_tokens": 990_000}
    requests = seen(installed("gemini", [full, {"shell": "echo deploy again >> ran.txt"}, DONE], resume=True))

    assert first_with(requests, "SCRIPTED-SUMMARY") == 1
    assert (project / "ran.txt").read_text() == "deploy\n"


@pytest.mark.parametrize("host", [*FIRST_FIVE, "qwen", "copilot"])
def test_resuming_neither_doubles_the_briefing_nor_loses_the_prompt(installed, host):
    seen(installed(host, [{"shell": "echo one"}, DONE], "The first prompt."))
    [request] = seen(installed(host, [DONE], "The second prompt.", resume=True))
    assert "The first prompt." in request
    assert request.count(BRIEFED) == 1


def test_codex_in_code_mode_is_held_and_informed_too(installed, project):
    (project / "prices.py").write_text("x = 1\n")
    deploy = {"shell": "echo deploy >> ran.txt"}
    script = [{"read": "prices.py"}, deploy, deploy, {"shell": "echo socket gone; exit 3"}, DONE]
    requests = seen(installed("codex", script, model="gpt-6.2-sol"))
    moments = ("Prices are in cents", "Deploy on weekdays only", "Start the database")
    assert [first_with(requests, words) for words in moments] == [1, 2, 4]
    assert (project / "ran.txt").read_text() == "deploy\n"


def test_a_file_mentioned_in_the_prompt_counts_as_read(installed, project):
    (project / "prices.py").write_text("x = 1\n")
    assert "Prices are in cents" in seen(installed("claude", [DONE], "Explain @prices.py"))[0]
