"""The older, later and compressed forms of transcripts, and what they hold besides the talk."""

import hashlib
import json
import sqlite3
from contextlib import closing

import pytest

from memjog import InvalidError
from memjog.conversations.types import ToolCall, Turn
from memjog.hosts.transcripts.lines import zstd
from tests.hosts.transcripts.test_calls import result, used
from tests.hosts.transcripts.test_readers import (
    FIRST,
    LOGS,
    MESSAGES,
    REPLY,
    SAID,
    claude,
    codex,
    found,
    jsonl,
    read,
    spoken,
    text,
    write_database,
)

CHAT = [
    {"id": str(n), "type": "user" if who == "person" else "gemini", "content": s} for n, (who, s) in enumerate(SAID)
]
REQUESTS = [
    {"type": "message", "role": role, "content": [{"type": type, "text": words}]}
    for role, type, words in [
        ("user", "input_text", "<environment_context>\n  <cwd>/shop</cwd>\n</environment_context>"),
        *(("user", "input_text", s) if who == "person" else ("assistant", "output_text", s) for who, s in SAID),
    ]
]
META = {"type": "session_meta", "payload": {"id": "t", "cwd": "/shop"}}
ROLLOUT = ".codex/sessions/2025/09/10/rollout-1.jsonl"
SESSION = ".gemini/tmp/shop/chats/session-1.json"
HASH = {"projectHash": hashlib.sha256(b"/shop").hexdigest()}
FORMS = {
    "gemini, one document": (SESSION, json.dumps(HASH | {"messages": CHAT}, indent=1)),
    "gemini, keys sorted": (SESSION, json.dumps(HASH | {"messages": CHAT}, indent=1, sort_keys=True)),
    "gemini, lists": (f"{SESSION}l", jsonl([HASH, {"$set": {"messages": CHAT[:2]}}, {"$set": {"messages": CHAT}}])),
    "codex, no events": (ROLLOUT, jsonl([META, *({"type": "response_item", "payload": each} for each in REQUESTS)])),
    "codex, no envelopes": (ROLLOUT, jsonl([{"id": "t"}, {"record_type": "state"}, *REQUESTS])),
    "codex, compressed": (f"{ROLLOUT}.zst", zstd.compress(jsonl(LOGS["codex"]).encode())),
}


def said_by(speaker):
    return [
        item.text for each in found() for item in each.items() if isinstance(item, Turn) and item.speaker == speaker
    ]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_is_found_and_read_on_from_any_mark(home, write, form):
    write(home / ".gemini/projects.json", json.dumps({"projects": {"/shop": "shop"}}))
    path = write(home / FORMS[form][0], FORMS[form][1])
    assert [each.folder for each in found()] == ["/shop"]
    turns = read(path)
    assert spoken(turns) == SAID
    assert [read(path, turn.mark) for turn in turns] == [turns[1:], turns[2:], []]


def test_a_conversation_in_two_forms_is_found_once(home, write):
    for form in FORMS.values():
        write(home / form[0], form[1])
    assert sorted(each.path for each in found()) == [str(home / ROLLOUT), str(home / f"{SESSION}l")]


def test_a_file_that_breaks_off_says_so(home, write):
    name, content = FORMS["codex, compressed"]
    with pytest.raises(InvalidError, match="nothing in it could be read"):
        read(write(home / name, content[:-9]), host="codex")
    with pytest.raises(InvalidError, match=r"session-1\.json was not read"):
        read(write(home / SESSION, FORMS["gemini, one document"][1][:-9]))


def test_opencode_2_is_read_beside_what_version_1_left(home):
    path = write_database(home / ".local/share/opencode/opencode.db", MESSAGES)
    state = {"status": "completed", "input": {"command": "make"}, "content": [text("No rule")], "metadata": {"exit": 2}}
    rows = [
        ("user", {"text": FIRST}),
        ("synthetic", {"text": "NOISE"}),
        ("assistant", {"content": [text(REPLY), {"type": "tool", "name": "shell", "state": state}]}),
        ("compaction", {"summary": "Tabs."}),
        ("user", {"text": "Undone"}),
    ]
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE session_v2 (id, parent_id, directory, title, revert, time_updated)")
        db.execute("CREATE TABLE session_message (id, session_id, type, seq, time_created, data)")
        db.execute("""INSERT INTO session_v2 VALUES ('new', NULL, '/shop', 'Style', '{"messageID": "m4"}', 9)""")
        stored = [(f"m{n}", type, n, json.dumps(data)) for n, (type, data) in enumerate(rows)]
        db.executemany("INSERT INTO session_message VALUES (?, 'new', ?, ?, 5, ?)", stored)
    old, new = found()
    assert old.session == "s"
    first, reply, call, *rest = new.items()
    assert spoken([first, reply, *rest]) == [*SAID[:2], ("summary", "Tabs."), ("title", "Style")]
    assert (call.action.line, call.failed, call.output) == ("make", True, "No rule")
    assert list(new.items(first.mark)) == [reply, call, *rest]


@pytest.mark.parametrize("heading", ["## My request for Codex:", "## My request:"])
def test_what_an_ide_puts_before_a_request_is_not_the_persons(home, write, heading):
    prompts = [f"# Context from my IDE setup:\n\n## Open tabs:\n- a.md\n\n{heading}\nRound it\n", f"Why\n{heading}"]
    write(home / ROLLOUT, jsonl([META, *(codex("UserMessage", prompt) for prompt in prompts)]))
    assert said_by("person") == ["Round it", prompts[1]]


def qwen_title(title, source):
    return {"type": "system", "subtype": "custom_title", "systemPayload": {"customTitle": title, "titleSource": source}}


@pytest.mark.parametrize(
    "files",
    [
        {
            ".claude/projects/p/s.jsonl": [
                {"type": "custom-title", "customTitle": "Given"},
                claude("Go"),
                {"type": "ai-title", "aiTitle": "Made"},
            ]
        },
        {
            ROLLOUT: [META, codex("UserMessage", "Go")],
            ".codex/session_index.jsonl": [{"id": "t", "thread_name": name} for name in ("Made", "Given")],
        },
        {".qwen/projects/p/chats/s.jsonl": [qwen_title("Given", "manual"), qwen_title("Made", "auto")]},
        {".factory/sessions/s.jsonl": [{"type": "session_start", "title": "Given", "isSessionTitleManuallySet": True}]},
        {
            ".copilot/session-state/s/events.jsonl": [{"type": "session.start"}],
            ".copilot/session-state/s/workspace.yaml": [{"name": "Given", "user_named": True}],
        },
    ],
)
def test_a_title_that_the_person_gave_comes_last(home, write, files):
    for name, records in files.items():
        write(home / name, jsonl(records))
    assert said_by("title")[-1] == "Given"


@pytest.mark.parametrize("has_own_file", [True, False])
def test_what_a_subagent_concluded_is_read_once(home, write, has_own_file):
    write(home / ".claude/projects/p/s.jsonl", jsonl([claude("Go"), used("t", "Agent", {}), result("t", "It leaks.")]))
    own = [claude("Look"), claude("Looking.", "assistant"), used("u", "Read", {}), result("u", "")]
    if has_own_file:
        records = [record | {"isSidechain": True} for record in [*own, claude("It leaks.", "assistant")]]
        write(home / ".claude/projects/p/s/subagents/agent-1.jsonl", jsonl(records))
    assert (said_by("report"), said_by("person"), said_by("agent")) == (["It leaks."], ["Go"], [])


def test_each_call_has_the_folder_and_branch_of_its_own_time(home, write):
    def copilot(type, **data):
        return {"type": type, "data": data}

    moved = {"cwd": "/shop/api", "gitBranch": "fix"}
    write(home / ".claude/projects/p/s.jsonl", jsonl([claude("Go", gitBranch="main"), used("t", "Bash", {}, **moved)]))
    events = [
        copilot("session.start", context={"cwd": "/shop", "branch": "main"}),
        copilot("session.context_changed", cwd="/shop/api", branch="fix"),
        copilot("user.message", content="Go"),
        copilot("tool.execution_start", toolName="bash"),
    ]
    write(home / ".copilot/session-state/s/events.jsonl", jsonl(events))
    calls = [item for each in found() for item in each.items(next(each.items()).mark) if isinstance(item, ToolCall)]
    assert [(call.folder, call.branch) for call in calls] == [("/shop/api", "fix")] * 2


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "records", "is_reported"),
    [
        (ROLLOUT, ["META", {"type": "exchange", "said": "Hello"}], True),
        (ROLLOUT, ["META", {"type": "response_item", "payload": {"role": "assistant", "words": "Hello"}}], True),
        (".claude/projects/p/s.jsonl", [{"said": "Hello"}, {"said": "Hi"}], True),
        (ROLLOUT, ["META", {"type": "event_msg", "payload": {"type": "task_started"}}], False),
        (".claude/projects/p/s.jsonl", [{"type": "summary"}, {"type": "file-history-snapshot"}], False),
    ],
)
def test_a_transcript_in_an_unknown_form_is_named_and_an_empty_one_is_not(
    run, home, project, write, name, records, is_reported
):
    meta = {"type": "session_meta", "payload": {"id": "t", "cwd": str(project)}}
    write(home / name, jsonl(meta if record == "META" else record for record in records))
    done = run("recall", "hello", status=None)
    assert (name.rpartition("/")[2] in done.stdout + done.stderr) == is_reported
