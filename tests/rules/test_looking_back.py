"""`check --diff`, `replay` and `stats`."""

import json
import os

import pytest

from memjog import InvalidError, NotFoundError

TEAM = """---
description: No debugging prints
rules:
  - {on: write, content: 'print\\(', breaks: [[{write: a.py, text: "print(1)"}]]}
  - {on: write, match: '*.sql', lacks: down}
  - {on: write, content: TODO, do: warn}
  - {on: pre-command, match: deploy}
---
"""


@pytest.fixture
def shop(project, write, git):
    """As CI has it: a repository with rules, which nobody has trusted."""
    write(project / ".memjog/memory/prints.md", TEAM)
    write(project / "old.py", "print('old')\nx = 1\n")
    write(project / "old.sql", "up\n")
    git("add", "-A")
    git("commit", "-qm", "Start")
    return project


def breaches(findings):
    return sorted((os.path.basename(f.path), f.level) for f in findings if f.problem == "breach")


def test_the_diff_has_what_is_committed_staged_and_new_but_not_what_was_there(shop, memjog, write, git):
    git("checkout", "-qb", "topic")
    write(shop / "committed.py", "print(1)")
    git("add", "-A")
    git("commit", "-qm", "More")
    git("mv", "old.py", "renamed.py")
    for name, text in {"new é.py": "print(2)", "old.sql": "up up", "new.sql": "up", "later.py": "TODO"}.items():
        write(shop / name, text)
    write(shop / "image.png", b"\0print(")
    expected = [("later.py", "warning"), ("new é.py", "error"), ("new.sql", "error")]
    assert breaches(memjog.rules.check_diff("HEAD")) == expected
    assert breaches(memjog.rules.check_diff("main")) == [("committed.py", "error"), *expected]


def test_what_the_ref_has_mended_since_is_not_the_branchs_breach(shop, memjog, write, git):
    git("branch", "topic")
    write(shop / "old.py", "x = 1\n")
    git("commit", "-qam", "Mend")
    git("checkout", "-q", "topic")
    assert breaches(memjog.rules.check_diff("main")) == []


def test_the_cli_fails_on_a_breach_and_names_what_it_skips(shop, run, write):
    assert "skipped, because it is checked on `pre-command`" in run("check", "--diff", "HEAD").stdout
    write(shop / "a.py", "print(1)")
    assert "with `print(1)`. No debugging prints" in run("check", "--diff", "HEAD", status=1).stdout


@pytest.mark.parametrize("ref", ["nowhere", "--output=x", ""])
def test_a_ref_that_is_no_commit(shop, memjog, ref):
    with pytest.raises(NotFoundError, match="no commit"):
        memjog.rules.check_diff(ref)


def test_check_runs_the_examples_and_names_a_rule_that_is_off(memjog, user, write):
    write(user / "a.md", TEAM.replace("print(1)", "log(1)").replace("lacks", "lack"))
    assert {f.problem for f in memjog.upkeep.check() if f.level == "error"} == {"example", "rule"}


def transcript(home, project, write, session, *steps):
    """Each step is the person's words, or a tool with its arguments and output."""
    lines = []
    for number, step in enumerate(steps):
        common = {"sessionId": session, "cwd": str(project), "timestamp": f"2026-03-01T10:00:{number:02}Z"}
        if isinstance(step, str):
            messages = [("user", step)]
        else:
            use = {"type": "tool_use", "id": f"t{number}", "name": step[0], "input": step[1]}
            result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": step[2]}
            messages = [("assistant", [use]), ("user", [result])]
        lines += [common | {"type": role, "message": {"role": role, "content": content}} for role, content in messages]
    write(home / f".claude/projects/shop/{session}.jsonl", "".join(json.dumps(line) + "\n" for line in lines))


def test_replay_shows_what_a_rule_would_have_done_also_beside_a_proposal(memjog, home, project, write, run):
    edit = ("Edit", {"file_path": str(project / "a.go"), "old_string": "a", "new_string": "b"}, "updated")
    commit = ("Bash", {"command": "git commit -m 'password=hunter2secret'"}, "")
    lint = {"command": "make lint 2>&1 | tail -3"}
    transcript(home, project, write, "good", "Fix the cart", edit, ("Bash", lint, "ok"), commit)
    transcript(home, project, write, "bad", "Fix it all", edit, ("Bash", lint, "make: *** [lint] Error 1"), commit)
    rule = {"on": "pre-command", "match": "git commit*", "after": {"wrote": "*.go"}, "unless": {"passed": "make lint"}}
    proposal = memjog.for_model().save("Lint first", name="lint", rules=[rule]).proposal
    memjog.conversations.search()
    assert "It would have refused 1 of 2 commands, in 2 conversations." in run("review").stdout
    memjog.inbox.accept(proposal)
    replay = run("replay", "lint", "--json").json
    assert replay["conversations"] == 2
    assert [(past["session"], past["at"]) for past in replay["broken"]] == [("bad", "2026-03-01T10:00:03Z")]
    assert replay["broken"][0]["action"].startswith("git commit")
    assert "hunter2secret" not in str(replay)


def test_a_plain_note_has_nothing_to_replay(memjog):
    memjog.save("A note", name="note")
    with pytest.raises(InvalidError, match="nothing to replay"):
        memjog.rules.replay("note")


def test_stats_count_what_each_memory_did(rule, agent, memjog, run):
    rule("{on: pre-command, match: deploy, unless: {passed: test}}")
    rule("{on: tool, match: a/b}", name="idle")
    memjog.save("Prices are in cents", name="cents", surfaces=[{"on": "read", "match": "*.py"}])
    agent.send("SessionStart", source="startup")
    for line in ("deploy", "deploy", "test", "deploy", "deploy", "cat a.py"):
        agent.run(line)
    agent.call("mcp__memjog__read_memory", name="cents")
    stats = memjog.why.stats(since="today")
    counts = {row.name: (row.briefed, row.delivered, row.read, row.broken, row.kept) for row in stats.memories}
    assert counts == {"the-rule": (0, 0, 0, 2, 1), "cents": (1, 1, 1, 0, 0), "idle": (0, 0, 0, 0, 0)}
    assert (stats.runs, stats.never_fired, stats.days[0].broken) == (1, ("idle",), 2)
    assert stats.tokens > sum(row.tokens for row in stats.memories) > 0
    assert "never fired: idle." in run("stats").stdout
    assert memjog.why.stats(since="2999-01-01").runs == 0


@pytest.mark.slow
def test_replay_of_all_is_each_ones_replay_and_a_reminder_speaks_once(rule, home, project, write, run):
    push = ("Bash", {"command": "git push"}, "")
    for session in "abc":
        transcript(home, project, write, session, f"Fix {session}", push, "Ship it", push, "Again", push)
    rule("{on: pre-command, match: 'git push*'}", name="block")
    rule("{on: pre-command, match: 'git push*', do: remind}", name="remind")
    rule("{on: pre-command, match: 'git push*', unless: {said: 'ship|fix'}, do: ask}", name="said")
    replays = run("replay", "--all", "--json").json
    assert replays == [run("replay", name, "--json").json for name in ("block", "remind", "said")]
    assert [(len(each["broken"]), each["too_broad"]) for each in replays] == [(9, True), (3, False), (3, False)]
    assert [each["broken"][0]["do"] for each in replays] == ["block", "remind", "ask"]
    assert "git push" in run("recall", "--show", replays[2]["broken"][0]["ref"]).stdout


def test_a_reminder_only_warns_in_a_diff(shop, memjog, rule, write):
    rule("{on: write, content: FIXME, do: remind}")
    write(shop / "a.py", "FIXME")
    assert breaches(memjog.rules.check_diff("HEAD")) == [("a.py", "warning")]
