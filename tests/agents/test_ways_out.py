"""Each way out of a rule, on the real agents. A run takes seconds to start, so one conversation tries several."""

import pytest

from memjog import Memjog
from tests.agents.model_server import text_of

DONE = {"say": "ALL-DONE"}


def touch(*names):
    return [{"shell": f"touch shipped-{name}"} for name in names]


def shipped(project):
    return sorted(path.name.removeprefix("shipped-") for path in project.glob("shipped-*"))


@pytest.fixture(autouse=True)
def rules(memjog):
    for name in ("shipping", "touching"):
        memjog.save(f"No {name}", name=name, ambient=False, rules=[{"on": "pre-command", "match": "touch shipped*"}])


@pytest.mark.parametrize(("host", "command"), [("claude", "/memjog"), ("codex", "$memjog")])
def test_the_person_allows_and_pauses(installed, memjog, project, host, command):
    def turn(prompt, *steps, resume=True):
        result = installed(host, [*steps, DONE], prompt, resume=resume)
        assert not result["unused_steps"], result["stdout"] + result["stderr"]
        return text_of(result["requests"][-1])

    assert f"`{command} allow`" in turn("Ship it.", *touch("a"), resume=False)
    turn(f"{command} allow", *touch("other", "a"))
    assert shipped(project) == ["a"]

    memjog.rules.allow("touching")
    turn(f"{command} allow shipping", *touch("b", "second"))
    assert shipped(project) == ["a", "b"]

    memjog.delete("touching")
    turn(f"{command} pause shipping", *touch("c", "d"))
    turn("Ship it.", *touch("new"), resume=False)
    assert shipped(project) == ["a", "b", "c", "d"]


@pytest.mark.parametrize(("host", "ready"), [("claude", "❯"), ("pi", "scripted")])
def test_after_an_answer_the_person_is_asked(installed, project, host, ready):
    script = [*touch("a"), {"say": "MAY-I"}, *touch("a"), DONE]
    keys = [{"wait": ready, "sleep": 3}, {"type": "go"}, {"wait": "MAY-I", "sleep": 1}, {"type": "It is fine"}]
    keys += [{"wait": "sent\\s+it\\s+again", "sleep": 2}, {"key": "Enter"}, {"wait": "ALL-DONE"}]

    result = installed(host, script, keys=keys, timeout=120)

    assert not result["timed_out"], result["stdout"]
    assert "/memjog allow" in result["stdout"]
    assert shipped(project) == ["a"]


def test_a_reminder_is_read_and_then_lets_the_agent_decide(installed, memjog, project):
    memjog.delete("touching")
    memjog.edit(
        "shipping", rules=[{"on": "pre-command", "match": "touch *", "unless": {"said": "ship"}, "do": "remind"}]
    )
    installed("claude", [*touch("asked"), DONE], "Ship it.")
    result = installed("claude", [*touch("first", "second"), DONE], "Tidy up.")
    assert text_of(result["requests"][-1]).count("No shipping") == 1
    assert shipped(project) == ["asked", "second"]


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
def test_what_was_said_counts_in_a_project_that_the_turn_enters(installed, project, git, host):
    git("init", "-q", "api")
    rule = {"on": "pre-command", "match": "touch *", "unless": {"said": "release"}}
    Memjog(project=project / "api").save("Only when asked", rules=[rule])
    installed(host, [{"shell": "cd api && touch asked"}, DONE], "Release the API.")
    installed(host, [{"shell": "cd api && touch unasked"}, DONE], "Tidy up.")
    assert [path.name for path in project.glob("api/*asked")] == ["asked"]
