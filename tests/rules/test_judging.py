"""What breaks a rule and what keeps it."""

import threading

import pytest

LINT = '{on: pre-command, match: "git commit*", after: {wrote: "*.go"}, unless: {passed: "make lint*"}}'
NO_ANY = r"{on: write, match: ['*.ts', '!*.d.ts'], content: ':\s*any\b'}"
DOWN = "{on: write, match: 'db/**', lacks: '^-- down$'}"
TESTS = "{on: stop, after: {wrote: 'src/**'}, unless: {passed: 'pytest*'}}"


def test_a_retry_is_refused_and_complying_is_not(rule, agent):
    rule(LINT)
    assert not agent.run("git commit -m docs").refused
    agent.write("a.go")
    refusal = agent.run("git commit -m x")
    assert "- the-rule: The team agreed on this" in refusal.text
    assert "after a `.go` file changed. To keep the rule, first get `make lint` to pass." in refusal.text
    assert agent.run("git commit -m x").refused
    agent.run("make lint")
    assert (agent.run("git commit -m x").text, agent.run("git commit -m y").text) == ("", "")
    agent.write("b.go")
    assert agent.run("git commit -m x").refused


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "refused"),
    [
        ("make lint && git commit -m x", False),
        ("make lint && git add . && git commit -m x", False),
        ("set -e; make lint; git commit -m x", False),
        ("make lint; git commit -m x", True),
        ("make lint | tail && git commit -m x", True),
        ("make lint || git commit -m x", True),
        ("git commit -m x && make lint", True),
        ("make lint && sed -i s/a/b/ a.go && git commit -m x", True),
        ("echo 'git commit'", False),
        ("git -C . commit -m 'make lint'", True),
    ],
)
def test_a_line_is_judged_in_order(rule, agent, line, refused):
    rule(LINT)
    agent.write("a.go")
    assert agent.run(line).refused == refused


@pytest.mark.parametrize(
    ("line", "ending", "why"),
    [
        ("make lint 2>&1 | tail -20", {"output": "ok"}, None),
        ("make lint | tee lint.go", {"output": "ok"}, None),
        ("make lint", {"fails": True}, "it failed"),
        ("make lint 2>&1 | tail -20", {"output": "make: *** [Makefile:2: lint] Error 1"}, "it failed"),
        ("make lint | grep -c warning", {"output": "0"}, "grep"),
        ("make lint", {"run_in_background": True}, "background"),
    ],
)
def test_passed_is_true_to_what_happened(rule, agent, line, ending, why):
    rule(LINT)
    agent.write("a.go")
    agent.run(line, **ending)
    commit = agent.run("git commit -m x")
    assert why in commit.text.partition("does not count")[2] if why else not commit.refused


def test_only_what_really_happened_is_a_step(rule, agent, home):
    rule(LINT, "{on: write, match: refused.go}")
    agent.write("refused.go")
    agent.write("a.go", fails=True)
    agent.run("false && touch b.go", fails=True)
    agent.write(home / "scratch.go")
    assert not agent.run("git commit -m x").refused
    agent.run("echo x >> c.go")
    assert agent.run("git commit -m x").refused


def test_steps_are_shared_with_subagents_outlast_compaction_and_end_with_the_run(rule, agent):
    rule(LINT)
    edit = {"tool_name": "Edit", "tool_input": {"file_path": "a.go"}, "agent_id": "helper"}
    agent.send("PostToolUse", **edit)
    agent.send("SessionStart", source="compact")
    assert agent.run("git commit").refused
    agent.session = "another"
    assert not agent.run("git commit").refused


def test_a_wrote_step_counts_from_the_start_of_the_turn_that_called_for_it(rule, agent):
    rule("{on: pre-command, match: 'git commit*', after: {wrote: 'src/**'}, unless: {wrote: CHANGELOG.md}}")
    agent.prompt()
    agent.write("CHANGELOG.md")
    agent.write("src/a.py")
    assert not agent.run("git commit").refused
    agent.prompt()
    assert not agent.run("git commit").refused
    agent.write("src/a.py")
    assert agent.run("git commit").refused


@pytest.mark.parametrize(
    ("step", "take"),
    [
        ("read: docs/deploy.md", lambda agent: agent.read("docs/deploy.md")),
        ("read: docs/deploy.md", lambda agent: agent.run("cd docs && cat deploy.md")),
        ("called: ci/status", lambda agent: agent.call("mcp__ci__status")),
        ("failed: 'pytest*'", lambda agent: agent.run("pytest | tail", output="=== 1 failed in 0.1s ===")),
        ("ran: 'pytest*'", lambda agent: agent.run("uv run pytest", fails=True)),
    ],
)
def test_each_kind_of_step(rule, agent, step, take):
    rule(f"{{on: pre-command, match: deploy, unless: {{{step}}}}}")
    assert agent.run("deploy").refused
    take(agent)
    assert not agent.run("deploy").refused


@pytest.mark.parametrize(
    ("old", "new", "refused"),
    [
        ("const b = 1", "const b: any = 1", True),
        ("const b = 1", "const b = 2", False),
        ("legacyValue", "olderValue", False),
        ("let legacyValue: any", "    let legacyValue: any", False),
        ("const b = 1", "let legacyValue: any", True),
        ("let legacyValue: any", "function parse(input: any): void {}", True),
        ("= 1", ": an" + "y = 1", True),
    ],
)
def test_a_breach_that_was_in_the_file_is_not_the_edits(rule, agent, project, write, old, new, refused):
    rule(NO_ANY)
    write(project / "a.ts", b"let legacyValue: any\r\nconst b = 1\r\n")
    assert agent.edit("a.ts", old, new).refused == refused


@pytest.mark.parametrize(
    ("line", "refused"),
    [
        ("cat > a.ts <<'EOF'\nlet a: any\nEOF", True),
        ("echo 'let a: any' >> old.ts", True),
        ("echo 'let a: any' > a.d.ts", False),
        ("echo 'let a: number' >> old.ts", False),
        ("sed -i 's/x/: any/' old.ts", False),
        ("mv old.ts new.ts", False),
        ("rm old.ts", False),
    ],
)
def test_content_sees_what_the_shell_writes_where_the_line_tells(rule, agent, project, write, line, refused):
    rule(NO_ANY)
    write(project / "old.ts", "const old: any = 1\n")
    assert agent.run(line).refused == refused


def test_a_refusal_quotes_the_line_without_its_secret(rule, agent, home):
    rule("{on: write, content: 'ghp_'}")
    token = "ghp_" + "aB3dE6gH9j" * 3 + "kL2mN4"
    refusal = agent.write("a.py", f"ok = 1\nTOKEN = '{token}'\n")
    assert "changing `a.py` with `TOKEN = '[redacted]'`" in refusal.text
    assert not any(token.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_lacks_is_about_the_file_as_it_would_be(rule, agent, project, write):
    rule(DOWN)
    write(project / "db/old.sql", "-- up\n")
    assert agent.write("db/1.sql", "-- up\n").refused
    assert not agent.write("db/1.sql", "-- up\n-- down\n").refused
    assert not agent.edit("db/1.sql", "up", "up again").refused
    assert agent.edit("db/1.sql", "-- down", "").refused
    assert not agent.edit("db/old.sql", "up", "up again").refused
    assert not agent.run("rm db/1.sql; sed -i /down/d db/2.sql").refused
    assert not agent.run("echo '-- up' > db/3.sql && echo '-- down' >> db/3.sql").refused


@pytest.mark.parametrize(
    ("change", "refused"),
    [("create", ["touch db/new"]), ("edit", ["echo >> db/a"]), ("remove", ["rm db/a", "rm -rf db"])],
)
def test_change(rule, agent, project, write, change, refused):
    rule(f"{{on: write, match: 'db/*', change: {change}}}")
    write(project / "db/a", "x")
    assert [
        line for line in ("touch db/new", "echo >> db/a", "rm db/a", "rm -rf db") if agent.run(line).refused
    ] == refused


def test_removing_a_folder_is_a_write_to_what_is_in_it_but_not_to_dependencies(rule, agent, project, write):
    rule("{on: write, match: ['*.test.ts', 'db/migrations/**']}")
    for path in ("src/a.test.ts", "docs/a.md", "node_modules/x/a.test.ts", "db/migrations/1.sql"):
        write(project / path, "x")
    lines = ["rm -rf src", "mv db old", "find db -delete", "rm -rf docs", "rm -rf node_modules", "rm -rf db/seeds"]
    assert [agent.run(line).refused for line in lines] == [True] * 3 + [False] * 3


@pytest.mark.parametrize(
    ("line", "refused"),
    [
        ("git commit -m \"$(cat <<'EOF'\nFix\n\nCo-Authored-By: X\nEOF\n)\"", True),
        ("git commit -F message.txt", True),
        ("echo 'Co-authored-by: X' > new.txt && git commit -F new.txt", True),
        ("echo 'Co-authored-by: X' | git commit -F -", True),
        ("grep -i co-authored-by log; git commit -m Fix", False),
        ("git commit -F missing.txt", False),
    ],
)
def test_a_commands_text_is_its_pipeline_and_its_message_file(rule, agent, project, write, line, refused):
    rule("{on: pre-command, match: 'git commit*', content: '(?i)co-authored-by'}")
    write(project / "message.txt", "Fix\n\nCo-authored-by: X\n")
    assert agent.run(line).refused == refused


def test_reads_by_a_tool_and_by_the_shell(rule, agent, home):
    rule("{on: pre-read, match: ['.env*', '!.env.example', '~/.ssh/**']}")
    assert [agent.read(path).refused for path in (".env", "web/.env.local", ".env.example")] == [True, True, False]
    lines = ["source .env", "grep KEY .env | head", "cat ~/.ssh/id", "ls .env", "echo .env >> .gitignore"]
    assert [agent.run(line).refused for line in lines] == [True, True, True, False, False]


def test_other_tools_by_name_and_arguments(rule, agent):
    rule("{on: tool, match: 'my-db/delete_*'}", "{on: tool, match: '*/query', content: '(?i)^drop \"'}")
    assert agent.call("mcp__my_db__delete_row").refused
    assert not agent.call("mcp__other__delete_row").refused
    assert agent.call("mcp__db__query", batch=[{"sql": 'select 1;\nDROP "x"'}]).refused
    assert not agent.call("mcp__db__query", sql="select 1").refused


def test_a_stop_rule_sends_the_agent_back_twice_and_then_tells_the_person(rule, agent):
    rule(TESTS)
    agent.prompt()
    assert not agent.stop().refused
    agent.write("src/a.py")
    first = agent.stop()
    assert "first get `pytest` to pass" in first.text
    assert "whole answer again" in first.text
    agent.prompt(first.text)  # as some hosts pass it on
    assert agent.stop().refused
    last = agent.stop()
    assert (last.refused, "the-rule" in last.notice) == (False, True)
    agent.prompt()
    assert not agent.stop().refused, "nothing was written in this turn"
    agent.write("src/a.py")
    assert agent.stop().refused
    agent.run("pytest -q | tail -1", output="3 passed, 1 xfailed in 0.1s")
    assert agent.stop().text == ""


def test_a_stop_rule_sees_the_answer_if_the_host_gives_it(rule, agent):
    rule("{on: stop, lacks: '^Summary:'}")
    assert [agent.stop(answer).refused for answer in ("Done", "Done.\nSummary: x", None)] == [True, False, False]


@pytest.mark.slow
@pytest.mark.parametrize("in_a_thread", [False, True])
def test_a_pattern_that_runs_too_long_is_stopped_and_reported(rule, agent, in_a_thread):
    rule("{on: write, content: '^(a|aa)+$'}", "{on: write, content: 'b$'}")
    replies = []
    worker = threading.Thread(target=lambda: replies.append(agent.write("a.txt", "a" * 80 + "b")))
    worker.start() or worker.join() if in_a_thread else worker.run()
    assert replies[0].refused, "the other rule still holds"
    assert "ran too long" in replies[0].notice


@pytest.mark.parametrize(
    ("line", "refused"),
    [
        ("git log -1 --format=%B | sed '/^Co-Authored-By/d' | git commit --amend -F -", False),
        ('git commit --amend -m "$(git log -1 --format=%B | grep -vi co-authored-by)"', False),
        ("git log -1 --format=%B | grep -v Co-Authored-By | git commit -F - --trailer Co-Authored-By:Me", True),
        ("git log -1 | grep Co-Authored-By | git commit -F -", True),
        ("git log | grep -v Co-Authored-By; git commit -m Co-Authored-By", True),
        ("git commit -m Co-Authored-By | grep -v Co-Authored-By", True),
    ],
)
def test_striking_a_line_from_a_message_is_no_breach(rule, agent, line, refused):
    rule("{on: pre-command, match: 'git commit*', content: '(?i)co-authored-by'}")
    assert agent.run(line).refused is refused


def test_a_file_that_the_prompt_mentions_has_been_read(rule, agent, project, write):
    write(project / "STYLE.md", "Tabs\n")
    rule("{on: write, unless: {read: STYLE.md}}")
    agent.prompt("See STYLE.md")
    assert agent.write("a.go").refused
    agent.prompt("See @STYLE.md")
    assert not agent.write("a.go").refused


def test_a_copy_into_a_folder_is_no_edit_of_the_folder(rule, agent, project, write):
    write(project / "db/migrations/1.sql", "x\n")
    rule("{on: write, match: 'db/migrations/**', change: edit}")
    assert [agent.run(f"mv {name}.sql db/migrations").refused for name in "12"] == [True, False]
