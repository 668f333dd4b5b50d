"""The hook as a process: whatever is wrong, it exits 0, promptly, and prints nothing but a reply."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from memjog.store.home import HomeStorage
from tests.conftest import program

COSTLY = {
    "click",
    "dataclasses",
    "datetime",
    "hashlib",
    "pathlib",
    "subprocess",
    "tomllib",
    "typing",
    "yaml",
}
PUSH = {"tool_name": "Bash", "tool_input": {"command": "git push"}}


@pytest.fixture
def rule(memjog):
    return memjog.save("Test first", name="rule", surfaces=[{"on": "pre-command", "match": "git push*"}])


@pytest.mark.parametrize("arguments", [["claude"], ["nobody"], []])
@pytest.mark.parametrize("data", [b"", b"\xff\xfe{", b"[]", b'{"hook_event_name": 7}', b"[" * 100_000], ids=range(5))
def test_garbage_gets_silence(arguments, data):
    done = subprocess.run([program("memjog-hook"), *arguments], input=data, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


@pytest.mark.parametrize("env", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C"}])
def test_text_makes_the_round_trip_in_any_locale(memjog, hook, env):
    memjog.save("先运行测试 🚀", name="规则", ambient=False, surfaces=[{"on": "prompt", "match": "部署"}])
    assert "- 规则: 先运行测试 🚀" in hook("UserPromptSubmit", prompt="请部署", env=env).text


def test_a_deleted_working_folder(memjog, hook, project):
    memjog.save("Be brief", category="preferences")
    assert "Be brief" in hook("SessionStart", source="startup", cwd=str(project.parent / "gone")).text


def test_it_answers_while_every_lock_is_held(rule, hook, home, user, write):
    hook("SessionStart", source="startup")
    write(user / "new.md", "Written meanwhile")
    with (
        HomeStorage(str(home / ".memjog")).write_lock(0),
        closing(sqlite3.connect(home / ".memjog/cache/index.db")) as index,
    ):
        index.execute("BEGIN EXCLUSIVE")
        assert hook("PreToolUse", **PUSH).held
        assert "Test first" in hook("SessionStart", source="startup").text


def test_corrupt_caches_are_replaced(rule, hook, home):
    hook("SessionStart", source="startup")
    for path in [home / ".memjog/cache/index.db", *(home / ".memjog/receipts").iterdir()]:
        path.write_bytes(b"garbage" * 1000)
    assert [hook("PreToolUse", **PUSH).held for _ in range(2)] == [True, False]


def test_a_home_that_cannot_be_written_still_briefs_and_never_traps_a_call(memjog, hook, home, user, write):
    write(user / "rule.md", "---\nsurfaces: [{on: pre-command, match: git push}]\n---\nTest first")
    for name in ("cache", "receipts"):  # a file in a folder's place stops even root
        write(home / ".memjog" / name, "")
    assert "Test first" in hook("SessionStart", source="startup").text
    assert not hook("PreToolUse", **PUSH).held


def test_broken_settings_are_told_to_the_person(rule, hook, home, write):
    write(home / ".memjog/config.toml", "jogs = maybe")
    start = hook("SessionStart", source="startup")
    assert "Test first" in start.text
    assert "config.toml" in start.notice


def test_the_briefing_comes_after_compaction_but_not_on_resume(rule, hook):
    sources = ["startup", "resume", "compact", "resume"]
    assert ["Test first" in hook("SessionStart", source=source).text for source in sources] == [True, False] * 2


def test_old_runs_are_pruned_with_their_notes(memjog, hook, home):
    for session in ("old", "recent"):
        hook("SessionStart", source="startup", session=session)
        memjog.save("Note", scope="session", session=session)
    for path in (home / ".memjog").rglob("*"):
        if "old" in str(path.relative_to(home)):
            os.utime(path, (0, 0))
    hook("SessionStart", source="startup")
    assert {run.session for run in memjog.why.runs()} == {"recent", "s1"}
    assert [path.name for path in (home / ".memjog/sessions").iterdir()] == ["recent"]


def test_the_usual_path_imports_nothing_costly(rule, memjog, project):
    memjog.configure("keep_days", "20")
    time.sleep(0.05)  # a file is read again for as long as its time is the current tick
    memjog.reload()
    command = {"tool_name": "Bash", "tool_input": {"command": "cd src && make test | tail"}}
    events = [
        {"hook_event_name": "SessionStart", "source": "startup"},
        {"hook_event_name": "UserPromptSubmit", "prompt": "Write the test first"},
        {"hook_event_name": "PreToolUse", **command},
        {"hook_event_name": "PostToolUse", **command},
        {"hook_event_name": "PreToolUse", **PUSH},
    ]
    script = (
        "import sys; before = set(sys.modules); from memjog.fronts.hook import respond;"
        "print(''.join(respond('claude', line.encode()) for line in sys.stdin), *set(sys.modules) - before)"
    )
    lines = "\n".join(json.dumps(event | {"session_id": "run", "cwd": str(project)}) for event in events)
    printed = subprocess.run([sys.executable, "-c", script], input=lines, capture_output=True, text=True).stdout
    assert '"deny"' in printed
    assert COSTLY.isdisjoint(printed.splitlines()[-1].split())
