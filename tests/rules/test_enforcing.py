"""What comes of a breach, and that a rule is in force whatever else is wrong, or says that it is not."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from memjog import DeniedError, InvalidError, Memjog, Tools
from memjog.fronts.hook import respond

PUSH = "{on: pre-command, match: 'git push*'}"
BLOCK = "---\nsurfaces:\n  - {on: pre-command, match: 'git push*', block: true}\n---\nNever push.\n"


def codex(event, **fields):
    payload = {"hook_event_name": event, "session_id": "run", "cwd": os.getcwd(), "tool_name": "Bash"}
    return respond("codex", json.dumps(payload | {"tool_input": {"command": "git push"}} | fields).encode())


def test_ask_goes_to_the_person_or_else_refuses(rule, agent, monkeypatch):
    rule("{on: pre-command, match: 'git push*', do: ask}")
    assert agent.run("git push").asked
    assert '"permissionDecision": "deny"' in codex("PreToolUse")
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert agent.run("git push").refused


def test_a_block_outranks_an_ask(rule, agent):
    rule("{on: pre-command, match: 'git push*', do: ask}", "{on: pre-command, match: 'git push --force*'}")
    assert agent.run("git push origin --force").refused


def test_a_warning_goes_with_the_call_or_with_its_result(rule, agent):
    rule("{on: pre-command, match: 'git push*', do: warn}")
    push = agent.run("git push")
    assert (push.refused, "let through" in push.text, push.after.text) == (False, True, "")
    call = {"session": "pi", "cwd": os.getcwd(), "tool": "bash", "input": {"command": "git push"}}
    replies = [respond("pi", json.dumps(call | {"event": event}).encode()) for event in ("before", "after", "after")]
    assert ["let through" in reply for reply in replies] == [False, True, False]


def test_a_warning_at_a_stop_comes_with_the_next_prompt(rule, agent):
    rule("{on: stop, content: Sorry, do: warn}")
    stop = agent.stop("Sorry")
    assert (stop.refused, "the-rule" in stop.notice) == (False, True)
    assert "the-rule" in agent.prompt().text


def test_the_person_can_allow_one_breach(rule, agent, memjog):
    rule(PUSH)
    with pytest.raises(DeniedError):
        memjog.for_model().rules.allow("the-rule")
    assert "let through, once" in agent.prompt("/memjog allow the-rule").text
    assert not agent.run("git status").refused
    assert [agent.run("git push").refused for _ in range(2)] == [False, True]


def test_leave_is_kept_while_another_rule_refuses_the_call(rule, agent, memjog):
    rule(PUSH)
    rule("{on: pre-command, match: 'git push --force*'}", name="other")
    memjog.rules.allow("the-rule")
    assert "the-rule" not in agent.run("git push --force").text
    assert not agent.run("git push").refused


def test_a_plain_note_has_nothing_to_allow(memjog):
    memjog.save("A note", name="note")
    with pytest.raises(InvalidError, match="nothing to allow"):
        memjog.rules.allow("note")


@pytest.mark.parametrize(
    "fields", [{"expires": "2020-01-01"}, {"superseded_by": "other"}, {"gate": {"host": "codex"}}], ids=str
)
def test_a_memory_that_is_not_in_force_has_no_rules(rule, agent, fields):
    rule(PUSH, **fields)
    assert not agent.run("git push").refused


def test_a_rules_own_gate(rule, agent, git):
    rule("{on: pre-command, match: 'git push*', gate: {branch: main}}")
    assert agent.run("git push").refused
    git("checkout", "-qb", "topic")
    assert not agent.run("git push").refused


def test_a_narrower_note_of_the_same_name_switches_nothing_off(rule, agent, memjog, user, write):
    rule(PUSH, scope="user")
    write(user / "block.md", BLOCK)
    for name in ("the-rule", "block"):
        memjog.save("Push as you like", name=name, scope="local")
    assert all(f"- {name}" in agent.run("git push").text for name in ("the-rule", "block"))


def test_a_repositorys_rules_wait_for_trust_and_the_person_is_told(agent, project, write, memjog):
    write(project / ".memjog/memory/theirs.md", f"---\nrules: [{PUSH}]\n---\nNo pushing\n")
    first, second = agent.run("git push"), agent.run("git push")
    assert (first.refused, "`memjog trust`: this repository's rules in theirs" in first.notice) == (False, True)
    assert second.notice == ""
    memjog.trust()
    assert agent.run("git push").refused


def test_rules_need_no_index_and_outlast_a_damaged_cache(agent, home, user, write):
    write(user / "a/b/block.md", BLOCK.encode("utf-16"))
    assert agent.run("git push").refused
    assert not (home / ".memjog/cache/index.db").exists()
    for damage in (b"", b"00000000{}", b"garbage"):
        for path in (home / ".memjog/cache/rules").iterdir():
            path.write_bytes(damage)
        assert agent.run("git push").refused
    shutil.rmtree(home / ".memjog/cache")
    write(home / ".memjog/cache", "a file where the folder should be")
    assert agent.run("git push").refused


def test_an_edit_in_place_counts_at_once_if_the_file_guarded_and_else_from_the_next_prompt(agent, user, write, home):
    block, note = write(user / "block.md", BLOCK), write(user / "note.md", "A note")
    agent.prompt()
    with closing(sqlite3.connect(home / ".memjog/cache/index.db")) as index:
        index.execute("BEGIN EXCLUSIVE")
        block.write_text(BLOCK.replace("push", "pull"))
        assert agent.run("git pull").refused
        write(user / "deep/er/new.md", BLOCK.replace("push", "fetch"))
        assert agent.run("git fetch").refused
    assert not agent.run("git push").refused
    note.write_text(BLOCK)
    agent.prompt()
    assert agent.run("git push").refused


@pytest.mark.parametrize(
    ("frontmatter", "told"),
    [
        ("rules:\n  - {on: pre-command, match: 'git push*', unles: {ran: x}}", "Did you mean `unless`?"),
        ('rules:\n  - {on: pre-command, content: "\\bpush"}', "control character"),
        ("rules:\n  - {on: pre-command, content: '(push'}", "not a valid regular expression"),
        ("rules:\n  - {on: pre-command, match: “git push*”}", "curly quotes"),
        ("rules:\n  - on: pre-command\n    match:", "`match` is empty"),
        ("rules:\n  - {on: pre-command, match: git, match: '*'}", "given twice"),
        ("rules:\n  - {on: pre-command, match: 'git push*'", "not valid YAML"),
        ("surfaces:\n  - {on: pre-comand, match: 'git push*', block: true}", "cannot be read"),
    ],
)
def test_a_rule_with_a_slip_is_off_and_the_person_is_told_at_once(agent, user, write, frontmatter, told):
    write(user / "slip.md", f"---\n{frontmatter}\n---\nNever push.\n")
    reply = agent.run("git push")
    assert not reply.refused
    assert told in reply.notice


def test_the_usual_slips_of_yaml_are_understood(agent, user, write):
    write(user / "a.md", "---\nrules:\n\t- on: write\n\t  match:\n\t    - *.go\n\t    - !gen/**\n---\nNo Go\n")
    assert [agent.write(path).refused for path in ("a.go", "gen/a.go")] == [True, False]


def test_without_a_runs_state_rules_on_steps_trap_nobody(rule, agent, home, write):
    rule(PUSH, "{on: pre-command, match: deploy, unless: {ran: test}}", "{on: stop}")
    write(home / ".memjog/receipts", "a file where the folder should be")
    deploy = agent.run("deploy")
    assert (deploy.refused, "Rules on steps" in deploy.notice) == (False, True)
    assert (agent.run("git push").refused, agent.stop().refused) == (True, False)


@pytest.mark.parametrize("place", ["../worktree", ".trees/inner"])
def test_the_same_file_in_a_worktree(rule, agent, git, project, place):
    git("commit", "-qm", "Start", "--allow-empty")
    git("worktree", "add", "-q", place)
    rule("{on: write, match: 'db/**'}")
    assert agent.write(f"{place}/db/a.sql").refused
    assert agent.run(f"cd {place} && touch db/a.sql").refused
    assert not agent.write(f"{place}/src/a.py").refused


def test_a_file_in_another_project_has_that_projects_rules_and_surfaces(agent, git, project):
    git("init", "-q", "../other")
    theirs = Memjog(project=project.parent / "other")
    theirs.save("Generated", name="a", rules=[{"on": "write", "match": "gen/**"}, {"on": "pre-command", "match": "ls"}])
    theirs.save("Prices are in cents", name="b", surfaces=[{"on": "read", "match": "src/**"}])
    assert [agent.write(path).refused for path in ("../other/gen/a", "gen/a")] == [True, False]
    assert agent.run("echo > ../other/gen/a").refused
    assert not agent.run("ls ../other/gen").refused
    assert "cents" in agent.read("../other/src/a.py").after.text


def test_an_agents_rule_waits_for_approval_in_plain_words(memjog):
    rule = {"on": "pre-command", "match": "git commit*", "after": {"wrote": "*.go"}, "unless": {"passed": "make lint*"}}
    Tools(memjog).call("save_memory", {"content": "Lint first", "name": "lint", "rules": [rule]})
    (proposal,) = memjog.inbox.list()
    assert proposal.rules_in_words == (
        "Refuse `git commit` after a `.go` file changed, unless `make lint` passed since.",
    )
    assert memjog.inbox.accept(proposal.id).memory.rules == (rule,)


@pytest.mark.parametrize("change", [{"rules": []}, {"gate": {"host": "pi"}}, {"expires": "2020-01-01"}], ids=str)
def test_an_agent_cannot_switch_even_its_own_rule_off(memjog, change):
    model = memjog.for_model()
    memjog.inbox.accept(
        model.save("No pushing", name="a", rules=[{"on": "pre-command", "match": "git push*"}]).proposal
    )
    assert model.edit("a", **change).status == "proposed"


def test_an_own_agent_loop_is_held_by_the_same_judge(rule, memjog):
    rule("{on: stop, after: {wrote: '*.py'}, unless: {passed: pytest}}", "{on: write, content: TODO}")
    rule("{on: tool, match: 'shop/refund', content: '\"amount\":\\d{4}', do: ask}", name="refunds")
    loop = Memjog(session="s")
    assert loop.deliver("write", "a.py", content="# TODO").hold
    assert loop.deliver("tool", "shop/refund", arguments={"amount": 1200}).ask
    loop.deliver("wrote", "a.py")
    loop.deliver("command", "pytest", failed=True)
    assert loop.deliver("stop", "Done").hold
    loop.deliver("command", "pytest")
    assert not loop.deliver("stop", "Done").hold


def test_why_tries_rules_and_uses_up_no_leave(rule, agent, memjog):
    rule(PUSH)
    assert [(r.outcome, r.action) for r in memjog.why.rehearse(command="git push")] == [("blocked", "git push")]
    assert "Its rule: Refuse `git push`." in memjog.why.account("the-rule")[1]
    memjog.rules.allow("the-rule")
    memjog.why.rehearse(command="git push")
    assert not agent.run("git push").refused


def test_a_runs_state_keeps_no_command(rule, agent, home):
    rule("{on: pre-command, match: deploy, unless: {passed: 'make*'}}", "{on: write, content: TODO}")
    agent.run("make unmistakable")
    assert not any(b"unmistakable" in path.read_bytes() for path in (home / ".memjog/receipts").iterdir())


TESTS_BEFORE_DONE = "{on: stop, after: {wrote: 'src/**'}, unless: {passed: 'pytest*'}}"


@pytest.mark.parametrize(
    "command",
    ["rm -rf src/__pycache__", "find . -name __pycache__ -exec rm -r {} +", "find src -name '*.pyc' -delete"],
)
def test_clearing_caches_is_no_change_to_the_code(rule, agent, command):
    rule(TESTS_BEFORE_DONE)
    agent.run(command)
    assert not agent.stop().refused
    agent.run("rm src/old.py")
    assert agent.stop().refused


def test_a_stray_complaint_does_not_outweigh_a_passing_summary(rule, agent):
    rule(TESTS_BEFORE_DONE)
    agent.write("src/a.py")
    agent.run("pytest -s 2>&1 | tail", output="sh: 1: pytest: not found")
    assert agent.stop().refused
    agent.run("pytest -s 2>&1 | tail", output="sh: 1: foo: not found\n3 passed in 1s")
    assert not agent.stop().refused


def test_a_file_that_a_script_wrote_keeps_a_rule(rule, agent):
    rule("{on: stop, after: {wrote: 'src/**'}, unless: {wrote: CHANGELOG.md}}")
    agent.really_run("""sh -c 'echo a > "CHANGELOG.$(echo md)"'""")
    agent.prompt()
    agent.write("src/a.py")
    assert agent.stop().refused
    agent.really_run("""sh -c 'echo b >> "CHANGELOG.$(echo md)"'""")
    assert not agent.stop().refused


def test_a_file_removed_and_written_anew_in_one_call_is_edited(rule, agent, project):
    rule("{on: write, match: '*.ts', content: ': any'}", "{on: write, match: '*.ts', change: remove}")
    (project / "a.ts").write_text("let a: any\n")
    assert not agent.run("rm a.ts && echo 'let a: any' > a.ts").refused
    assert agent.run("rm a.ts && echo 'const other: any' > a.ts && echo 'let a: any' >> a.ts").refused


def test_a_line_is_judged_by_the_way_that_leads_to_each_command(rule, agent):
    rule(
        "{on: pre-command, match: 'git push*', after: {failed: 'pytest*'}}",
        "{on: pre-command, match: 'git commit*', after: {wrote: '*.go'}}",
    )
    assert agent.run("pytest || git push").refused
    assert not agent.run("pytest && git push").refused
    assert not agent.run("if test -f x; then echo x > a.go; else git commit -m x; fi").refused


def test_a_search_that_shows_a_files_text_reads_it(rule, agent):
    rule("{on: pre-read, match: .env}")
    assert agent.call("Grep", pattern="KEY", path=".env", output_mode="content").refused
    assert not agent.call("Grep", pattern=".env", path="src", output_mode="content").refused


def test_a_long_text_is_checked_whole_or_the_person_is_told(rule, agent, project, write):
    rule("{on: write, content: TODO}")
    write(project / "many.py", old := "".join(f"TODO {number}\n" for number in range(1_100)))
    assert agent.write("many.py", f"x\n{old}TODO and this\n").refused
    assert agent.write("long.py", "x = 1\n" * 400_000 + "TODO\n").refused
    write(project / "long.py", "x = 1\n" * 400_000)
    assert "long.py is over 2 MiB" in agent.write("long.py", "TODO\n").notice
    assert "over 10,000 matches" in agent.write("more.py", "TODO " * 10_001).notice


def test_an_open_shell_is_refused_only_while_commands_are_judged(rule):
    assert "deny" not in codex("PreToolUse", tool_input={"command": "bash"})
    rule(PUSH)
    assert "Send each command directly" in codex("PreToolUse", tool_input={"command": "bash"})
