import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from memjog.memory.actions import RunCommand
from memjog.responding import respond
from memjog.runs.events import BeforeCall, Origin


@pytest.fixture
def rule(memjog):
    def rule(on, match=None, name="rule", text="Mind the rule", **surface):
        return memjog.save(text, name=name, ambient=False, surfaces=[{"on": on, "match": match, **surface}])

    return rule


@pytest.fixture
def send(memjog):
    return lambda event, text="", **options: memjog.deliver(event, text, session="run", **options)


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


@pytest.mark.parametrize(
    ("on", "match", "miss", "hit"),
    [
        ("prompt", "cut a release", "prerelease notes", "Please CUT a  release."),
        ("read", ["a/**", "b/*.py", "c/*.{ts,js}"], "b/x/y.py", "c/x.js"),
        ("write", "db/migrations/**", "db/schema.sql", "db/migrations/new/0002.sql"),
        ("pre-command", "git push*", "echo 'git push' # git push", "cd x && A=1 sudo /usr/bin/git -C . push"),
        ("command", "make *", "cmake build", "make test | tail"),
        ("error", "econnrefused", "all fine", "connect ECONNREFUSED 127.0.0.1"),
    ],
)
def test_each_event_delivers_on_a_match_and_once(rule, send, on, match, miss, hit):
    rule(on, match)
    assert send(on, miss).text == ""
    delivery = send(on, hit)
    assert "- rule: Mind the rule" in delivery.text
    assert delivery.hold == (on in ("write", "pre-command"))
    assert (send(on, hit).text, send(on, hit).hold) == ("", False)


def test_reading_a_memory_by_any_name_or_means(memjog, rule, send):
    path = memjog.save("Steps", name="runbooks/deploy", title="Deploying").path
    rule("memory-read", "runbooks/*")
    for event, text in (("memory-read", "Deploying"), ("command", "memjog read deploy"), ("read", path)):
        assert "Mind" in send(event, text, subagent=event).text


def test_files_touched_through_the_shell_count(rule, send):
    rule("read", "src/*.py", name="reading")
    rule("write", "db/**", name="writing")
    assert "reading" in send("command", "cd src && sed -n 1,5p app.py").text
    assert not send("pre-command", "cat db/schema.sql").hold
    assert send("pre-command", "cat > db/new.sql <<EOF\nx\nEOF").hold


def test_a_wildcard_in_the_shell_stands_for_the_files_that_it_matches(rule, send, project, write):
    write(project / "config/prod.yaml", "")
    rule("read", "config/prod.yaml", name="reading")
    rule("write", "config/prod.yaml", name="writing")
    assert not send("command", "cat 'config/*'").text
    assert not send("pre-command", "ls config/* && rm config/*.bak").hold
    assert "reading" in send("command", "cd config && head *.yaml").text
    assert send("pre-command", "sed -i s/a/b/ */*.yaml").hold


def test_moving_into_a_project_tells_what_its_briefing_would_have(memjog, hook, project, home, write):
    write(project / ".memjog/memory/team.md", "Squash before merging")
    write(project / "GEMINI.md", "Be brief")
    hook("SessionStart", source="startup", cwd=str(home))
    first, second = (hook("PostToolUse", **bash("ls")).text for _ in range(2))
    assert "Not loaded: 1 memory" in first
    assert "not trusted (`memjog trust`): GEMINI.md" in first
    assert not second
    memjog.trust()
    assert "read them: GEMINI.md" in hook("UserPromptSubmit", prompt="Go on").text


def test_moving_into_a_project_opens_it(rule, hook, project, home):
    rule("workspace-open")
    assert "Mind" not in hook("SessionStart", source="startup", cwd=str(home)).text
    assert ["Mind" in hook("PostToolUse", **bash("ls")).text for _ in range(2)] == [True, False]


def test_the_highest_rung_wins_and_a_higher_one_comes_later(memjog, send):
    surfaces = [{"on": "read", "match": "**", "at": "name"}, {"on": "read", "match": "a/**", "at": "content"}]
    memjog.save("The body", name="rule", description="The preview", ambient=False, surfaces=surfaces)
    assert send("read", "b/x").text.splitlines()[2] == "- rule"
    assert "The body" in send("read", "a/x").text
    assert send("read", "b/x").text == ""


def test_it_comes_again_when_changed_after_compaction_and_in_a_subagent(memjog, rule, send):
    rule("read", "*.py")
    assert send("read", "a.py").text
    assert send("read", "a.py", subagent="helper").text
    memjog.edit("rule", "Changed")
    assert "Changed" in send("read", "a.py").text
    send("boot")
    assert send("read", "a.py").text


def test_neither_the_briefing_nor_an_update_uses_up_a_hold(memjog, send):
    send("boot")
    surfaces = [{"on": "pre-command", "match": "git push*"}]
    memjog.save("Test before you push", category="preferences", surfaces=surfaces)
    assert ["Test before" in send("prompt", "hello").text for _ in range(2)] == [True, False]
    assert send("pre-command", "git push").hold
    assert "Test before" in send("boot").text
    assert send("pre-command", "git push").hold


def test_a_block_refuses_every_time_until_it_is_edited_away(rule, hook):
    path = rule("pre-command", "rm -rf*", block=True).path
    time.sleep(0.05)  # past the tick in which the folder would be scanned anyway
    assert [hook("PreToolUse", **bash("rm -rf x")).held for _ in range(3)] == [True] * 3
    with open(path, "w", encoding="utf-8") as file:
        file.write("No rule any more")
    assert not hook("PreToolUse", **bash("rm -rf x")).held


def test_a_batch_is_held_together_and_later_calls_pass(memjog, rule, project):
    def held(command, batch):
        event = BeforeCall(Origin(session="run", folder=str(project)), RunCommand(command), batch=batch)
        return respond(memjog._access.workspace({}), lambda here: here.scopes, event).hold

    rule("pre-command", "git push*")
    calls = [("git push a", "1"), ("git push b", "1"), ("git push c", "2"), ("git push a", "2")]
    assert [held(*call) for call in calls] == [True, True, False, False]


def test_without_a_session_nothing_is_held_since_the_retry_could_not_be_told(memjog, rule):
    rule("pre-command", "git push*")
    delivery = memjog.deliver("pre-command", "git push")
    assert ("Mind" in delivery.text, delivery.hold) == (True, False)


@pytest.mark.slow
def test_parallel_calls_deliver_once(rule, hook):
    rule("read", "*.py")
    hook("SessionStart", source="startup")
    with ThreadPoolExecutor(6) as pool:
        replies = pool.map(
            lambda n: hook("PostToolUse", tool_name="Read", tool_input={"file_path": f"{n}.py"}), range(6)
        )
    assert sum("Mind" in reply.text for reply in replies) == 1


def test_gates_see_the_branch_and_the_depth(rule, send, git):
    rule("read", "*", gate={"branch": {"matches": "^release/"}, "depth": 0})
    assert send("read", "a").text == ""
    git("checkout", "-b", "release/1")
    assert send("read", "a", subagent="helper").text == ""
    assert send("read", "a").text


@pytest.mark.slow
def test_a_reply_fits_the_room_and_says_what_it_left_out(user, write, send):
    for number in range(300):
        write(
            user / f"a-rather-long-name-for-a-rule-{number}.md",
            "---\nsurfaces: [{on: read, match: a, at: content}]\n---\n" + "字" * 4000,
        )
    text = send("read", "a").text
    assert len(text.encode()) <= 9_000
    assert f"Left out for room: {300 - text.count('- a-rather')} more" in text
    assert "came short" in text


@pytest.mark.slow
def test_receipts_tell_what_happened_and_why(run, rule, hook):
    rule("pre-command", "git push*")
    rule("pre-command", "git push*", name="gated")
    run("edit", "gated", "--expires", "2001-01-01")
    hook("SessionStart", source="startup")
    hook("PreToolUse", **bash("git push https://me:hunter2@example.com"))
    report = run("why", "--json")
    assert [(r["event"], r["outcome"], r["name"]) for r in report.json["receipts"]] == [
        ("briefing", "briefed", ""),
        ("pre-command", "withheld", "gated"),
        ("pre-command", "held", "rule"),
    ]
    assert "hunter2" not in report.stdout
    assert "it has expired" in run("why", "gated").stdout
    assert "held" in run("why", "--command", "git push").stdout
    assert "Nothing would" in run("why", "--file", "a.py").stdout
    assert run("why", "--json").json == report.json


def test_why_tries_a_gate_as_a_given_host(run, rule):
    rule("pre-command", "git push*", gate={"host": "codex"})
    shut, opened = (run("why", "rule", "--command", "git push", "--host", host).stdout for host in ("pi", "codex"))
    assert ("does not hold here" in shut, "held" in shut) == (True, False)
    assert ("does not hold here" in opened, "held" in opened) == (False, True)


def test_a_change_back_to_an_earlier_text_is_delivered(memjog, rule, send):
    rule("read", "*.py", text="Use tabs")
    assert "Use tabs" in send("read", "a.py").text
    memjog.edit("rule", "Use spaces")
    assert "Use spaces" in send("read", "a.py").text
    memjog.undo()
    assert "Use tabs" in send("read", "a.py").text
    assert not send("read", "a.py").text


def test_a_preview_that_is_not_the_whole_text_says_how_to_get_the_rest(rule, send):
    rule("pre-command", "git push*", text="Pushing\nRebase first.")
    rule("pre-command", "rm *", name="other", text="Use trash")
    assert "`read_memory` gives the full text" in send("pre-command", "git push").text
    assert "read_memory" not in send("pre-command", "rm x").text


def test_an_agent_started_above_the_repository_meets_its_surfaces(rule, hook, project):
    rule("write", "db/**")
    call = {"tool_name": "Write", "tool_input": {"file_path": str(project / "db" / "new.sql")}}
    assert [hook("PreToolUse", cwd=str(project.parent), **call).held for _ in range(2)] == [True, False]


def test_a_forgotten_preference_is_withdrawn_once_from_the_contexts_that_had_it(memjog, send):
    for name in ("preferences/tabs", "preferences/moved", "facts/port"):
        memjog.save(f"About {name}", name=name)
    send("boot")
    memjog.save("Answer in French", name="preferences/later")
    assert "Answer in French" in send("prompt", "hello").text
    memjog.save("Never seen", name="preferences/unseen")
    for name in ("tabs", "later", "port", "unseen"):
        memjog.delete(name)
    memjog.move("moved", "preferences/elsewhere")
    assert "no longer in force: preferences/later, preferences/tabs.\n" in send("prompt", "hello").text
    memjog.delete("elsewhere")
    assert "no longer in force: preferences/elsewhere.\n" in send("prompt", "hello").text
    assert not send("prompt", "hello").text


def test_trust_reaches_a_context_that_is_already_running(memjog, send, project, write):
    write(project / ".memjog/memory/preferences/style.md", "Prefer tabs")
    write(project / ".memjog/memory/map.md", "---\nambient: false\nsurfaces: [{on: workspace-open}]\n---\nThe map")
    assert "Prefer tabs" not in send("boot").text + send("prompt", "hello").text
    memjog.trust()
    text = send("prompt", "hello").text
    assert "Prefer tabs" in text
    assert "The map" in text
    assert not send("prompt", "hello").text


@pytest.mark.parametrize(
    "command", ['memjog read "The title"', "memjog --json read --scope local first", "bin/memjog read first", "cat {}"]
)
def test_reading_a_memory_in_the_shell_counts(memjog, rule, send, command):
    path = memjog.save("Text", name="first", title="The title").path
    rule("memory-read", "first")
    assert "Mind the rule" in send("command", command.format(Path(path).as_posix())).text


@pytest.mark.parametrize(
    ("on", "match", "text"),
    [
        ("prompt", "don't merge", "Don’t merge yet"),
        ("prompt", "don’t merge", "Don't merge yet"),
        ("prompt", "café", "the CAFE\u0301 page"),
        ("error", "error TS2304", "\x1b[91merror\x1b[0m\x1b[90m TS2304\x1b[0m"),
    ],
)
def test_text_matches_as_it_reads(rule, send, on, match, text):
    rule(on, match)
    assert "Mind the rule" in send(on, text).text
