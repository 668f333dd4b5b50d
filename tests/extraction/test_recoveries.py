"""What extraction draws from tool calls, and the cues and rules that it proposes."""

import json

import pytest

from tests.conversations.conftest import edited, ran, talk  # noqa: F401 - a fixture
from tests.extraction.scripted import PNPM, found

REFUSED = ran("make test", "Exit code 2\nconnect ECONNREFUSED 127.0.0.1:5432", fails=True)
RECOVERY = (REFUSED, ran("docker compose up -d db"), ran("make test"))
NO_NPM = {"on": "pre-command", "match": "npm install*", "breaks": [[{"run": "npm install x"}]]}


@pytest.fixture
def write_talk(talk):  # noqa: F811
    return talk


def asked(memjog):
    return "".join(question.text for question in memjog.extraction.questions())


def test_a_failure_that_recurs_becomes_a_pitfall_with_an_error_surface(memjog, model, write_talk):
    write_talk("first", "Add a column.", *RECOVERY)
    write_talk("copy", "Add a column.", *RECOVERY, "More.")
    assert "ECONNREFUSED" not in asked(memjog)
    write_talk("second", "Add an index.", *RECOVERY, day=1)
    model.replies = [found({"quote": "connect ECONNREFUSED", "text": "Start the database first.", "rules": [NO_NPM]})]
    [lesson] = memjog.extraction.run()[0].lessons
    assert "THEN WORKED: docker compose up -d db\n  make test" in model.prompts[0]
    memory = lesson.outcome.memory
    assert [(surface.on, surface.match) for surface in memory.surfaces] == [("error", ("connect ECONNREFUSED",))]
    assert (lesson.is_pitfall, memory.rules, memjog.inbox.list()[0].quote) == (True, (), "")


@pytest.mark.parametrize("between", [[edited("a.py"), ran("ls")], [], [ran("ls")] * 3], ids=["edit", "luck", "long"])
def test_ordinary_debugging_is_no_pitfall(memjog, write_talk, between):
    write_talk("s1", "Go.", *[REFUSED, *between, ran("make test")] * 2)
    assert "ECONNREFUSED" not in asked(memjog)


def test_cues_and_valid_rules_are_proposed_and_a_bad_rule_is_dropped_alone(memjog, model, transcript):
    bad = [NO_NPM | {"match": "yarn*"}, NO_NPM | {"blocks": True}]
    model.replies = [found(PNPM | {"cues": ["add a package", 7], "rules": [*bad, json.dumps(NO_NPM)]})]
    [mined] = memjog.extraction.run(transcript)
    [lesson] = mined.lessons
    assert lesson.outcome.proposal
    assert (lesson.outcome.memory.cues, len(lesson.outcome.memory.rules)) == (("add a package",), 1)
    assert ["`breaks`" in mined.dropped[0].reason, "blocks" in mined.dropped[1].reason] == [True, True]


def test_print_prompt_says_what_it_passed_over(run, transcript):
    transcript.write_text("{oops\n" + transcript.read_text())
    assert "1 damaged" in run("extract", transcript, "--print-prompt").stderr
