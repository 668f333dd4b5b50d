"""`do: remind`, and `said`."""

import pytest

from memjog import InvalidError

PUSH = "{on: pre-command, match: 'git push*', do: remind}"
UNASKED = r"{on: pre-command, match: 'git commit*', unless: {said: [commit, '\bPR\b']}}"


def test_only_the_first_breach_in_a_context_is_stopped(rule, agent):
    rule(PUSH)
    first = agent.run("git push a")
    assert (first.refused, first.notice, "a retry will go through" in first.text) == (True, "", True)
    assert [agent.run(line).refused for line in ("git push a", "git push b")] == [False, False]
    agent.prompt()
    assert not agent.run("git push c").refused
    assert agent.run("git push", agent_id="helper").refused
    agent.send("SessionStart", source="compact")
    assert agent.run("git push").refused


def test_reminders_that_are_due_together_come_as_one_also_with_a_block(rule, agent):
    rule(PUSH, name="first")
    rule(PUSH, name="second")
    rule("{on: pre-command, match: 'git push --force*'}", name="force")
    refusal = agent.run("git push --force").text
    assert all(f"- {name}:" in refusal for name in ("first", "second", "force"))
    agent.think()
    assert not agent.run("git push").refused


def test_a_turn_is_sent_back_once(rule, agent):
    rule("{on: stop, after: {wrote: '*.go'}, do: remind}")
    agent.write("a.go")
    assert [(stop.refused, stop.notice) for stop in (agent.stop(), agent.stop())] == [(True, ""), (False, "")]
    agent.prompt()
    agent.write("b.go")
    assert not agent.stop().refused


def test_a_changed_memory_reminds_again(rule, agent, memjog):
    rule(PUSH)
    assert [agent.run("git push").refused for _ in range(2)] == [True, False]
    memjog.edit("the-rule", "Push only on Fridays")
    assert "Fridays" in agent.run("git push").text


def test_a_surface_on_an_action_is_a_reminder_unless_another_surface_has_spoken(memjog, agent, write, project):
    write(project / "db/a.sql", "")
    memjog.save("Mind the schema", surfaces=[{"on": on, "match": "db/**"} for on in ("read", "write")])
    assert agent.write("db/a.sql").refused
    agent.session = "second"
    assert "Mind the schema" in agent.read("db/a.sql").after.text
    assert not agent.write("db/a.sql").refused


def test_a_narrower_note_takes_the_place_of_a_surface(memjog, agent):
    memjog.save("Ask first", name="push", scope="user", surfaces=[{"on": "pre-command", "match": "git push*"}])
    memjog.save("Push freely", name="push", scope="local")
    assert not agent.run("git push").refused


def test_said_holds_for_the_turn_in_any_letter_case(rule, agent):
    rule(UNASKED)
    agent.prompt("Fix it, and COMMIT")
    agent.write("a.go")
    assert not agent.run("git commit").refused
    agent.prompt("Now the prices")
    assert agent.run("git commit").refused
    agent.prompt("Open a pr")
    assert not agent.run("git commit").refused


def test_a_memjog_command_neither_matches_nor_ends_what_was_said(rule, agent):
    rule(UNASKED)
    agent.prompt("/memjog add Never commit on Fridays")
    assert agent.run("git commit").refused
    agent.prompt("Commit it")
    agent.prompt("/memjog show")
    assert not agent.run("git commit").refused


def test_said_counts_whatever_came_after_it(rule, agent):
    rule("{on: stop, after: {wrote: '*.go'}, unless: {said: 'no tests'}}")
    agent.prompt("Quick fix, no tests")
    agent.write("a.go")
    assert not agent.stop().refused


def test_what_was_said_is_not_stored(rule, agent, memjog, home):
    memjog.configure("jogs", "false")
    rule(UNASKED)
    agent.prompt("Commit the unmistakable")
    assert not any(b"unmistakable" in path.read_bytes() for path in (home / ".memjog/receipts").iterdir())


@pytest.mark.parametrize(
    ("written", "reason"),
    [
        ("{on: stop, unless: {said: '('}}", "not a valid regular expression"),
        ("{on: stop, unless: {say: a}}", "Did you mean `said`"),
        ("{on: stop, breaks: [[{say: a}]]}", "ends with `say`"),
    ],
)
def test_a_slip_is_refused(rule, written, reason):
    with pytest.raises(InvalidError, match=reason):
        rule(written)
