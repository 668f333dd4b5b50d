import json
import sqlite3
import tracemalloc
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog import InvalidError
from memjog.conversations.types import Turn
from memjog.extraction.stretches import Tally, stretches
from memjog.hosts import transcripts
from memjog.hosts.transcripts import lines, speech

SAID = [("person", "Use tabs, 常に."), ("agent", "Noted."), ("person", "And pnpm.")]
FIRST, REPLY, SECOND = (text for _, text in SAID)
OURS = "<memjog>\n- NOISE\n</memjog>"


def text(value, **fields):
    return {"type": "text", "text": value} | fields


def claude(content, type="user", **fields):
    return {"type": type, "cwd": "/shop", "message": {"role": type, "content": content}} | fields


def codex(type, value):
    return {
        "type": "event_msg",
        "payload": {"type": "item_completed", "item": {"type": type, "content": [text(value)]}},
    }


def gemini(id, type, content):
    return [{"id": id, "type": type, "content": content}, {"$set": {"lastUpdated": "now"}}]


def pi(role, *content):
    return {"type": "message", "message": {"role": role, "content": content}}


LOGS = {
    "claude": [
        {"type": "queue-operation", "content": "NOISE"},
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": ["NOISE"]}},
        claude([text("<system-reminder>NOISE</system-reminder>"), text(FIRST)]),
        claude([{"type": "thinking", "thinking": "NOISE"}, text(REPLY)], "assistant"),
        claude([{"type": "tool_result", "content": [text("NOISE")]}]),
        claude("NOISE", isCompactSummary=True),
        claude("This session is being continued from a previous conversation. NOISE"),
        claude("NOISE", isMeta=True),
        claude("NOISE", isSidechain=True),
        claude("NOISE", origin={"kind": "task-notification"}),
        claude("<task-notification><result>NOISE</result></task-notification>"),
        claude("<command-name>/btw</command-name>\n <command-args>NOISE</command-args>"),
        claude("/btw NOISE"),
        claude("<bash-stdout>NOISE</bash-stdout><bash-stderr></bash-stderr>"),
        claude("Stop hook feedback: NOISE"),
        claude("NOISE", "assistant", isApiErrorMessage=True),
        {"attachment": {"type": "queued_command", "commandMode": "task-notification", "prompt": "NOISE"}},
        {"attachment": {"type": "queued_command", "commandMode": "prompt", "prompt": SECOND}},
    ],
    "codex": [
        {"type": "session_meta", "payload": {"cwd": "/shop", "source": "cli"}},
        {"type": "response_item", "payload": {"type": "message", "role": "user", "content": [text("NOISE")]}},
        codex("UserMessage", FIRST),
        codex("CommandExecution", "NOISE"),
        codex("AgentMessage", REPLY),
        {"type": "compacted", "payload": {"message": "NOISE"}},
        codex("UserMessage", "<subagent_notification>NOISE</subagent_notification>"),
        {"type": "event_msg", "payload": {"type": "user_message", "message": SECOND}},
    ],
    "gemini": [
        {"projectHash": "0b1c", "kind": "main"},
        *gemini("a", "user", [{"text": "<session_context>\nNOISE"}]),
        *gemini("b", "user", [{"text": FIRST}, {"text": "<hook_context>&lt;memjog&gt;NOISE</hook_context>"}]),
        *gemini("c", "user", [{"functionResponse": {"response": {"output": "NOISE"}}}]),
        *gemini("d", "gemini", REPLY),
        {"id": "e", "type": "user", "content": [{"text": "A recap with no tags. NOISE"}]},
        {"id": "f", "type": "user", "content": [{"text": FIRST}]},
        {"$patch": {"removeIds": ["b"]}},
        *gemini("g", "user", [{"text": SECOND}, {"text": "--- Content from referenced files ---"}, {"text": "NOISE"}]),
    ],
    "pi": [
        {"type": "session", "cwd": "/shop"},
        {"type": "custom_message", "content": "NOISE"},
        pi("user", text(f'<skill name="x" location="/x">\nNOISE\n</skill>\n\n{FIRST}')),
        pi("toolResult", text("NOISE")),
        pi("assistant", {"type": "toolCall", "arguments": {"text": "NOISE"}}, text(REPLY)),
        {"type": "compaction", "summary": "NOISE"},
        pi("user", text(f"{SECOND}\n{OURS}")),
    ],
}
MESSAGES = [
    {"info": {"role": "user", "summary": {"diffs": []}}, "parts": [text(FIRST), text("NOISE", synthetic=True)]},
    {"info": {"role": "assistant"}, "parts": [{"type": "reasoning", "text": "NOISE"}, text(REPLY)]},
    {"info": {"role": "assistant", "summary": True}, "parts": [text("NOISE")]},
    {"info": {"role": "user"}, "parts": [text(SECOND)]},
]


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write_database(path, messages):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE session (id, parent_id, directory, time_updated)")
        db.execute("CREATE TABLE message (id, session_id, time_created, data)")
        db.execute("CREATE TABLE part (id, message_id, data)")
        db.execute("INSERT INTO session VALUES ('s', NULL, '/shop', 1), ('child', 's', '/shop', 2)")
        for n, message in enumerate(messages):
            db.execute("INSERT INTO message VALUES (?, 's', ?, ?)", (f"m{n:04}", n // 7, json.dumps(message["info"])))
            parts = [(k, f"m{n:04}", json.dumps(part)) for k, part in enumerate(message["parts"])]
            db.executemany("INSERT INTO part VALUES (?, ?, ?)", parts)
    return path


def read(path, after="", host=""):
    items = [item for conversation in transcripts.load(str(path), host=host) for item in conversation.read(after)]
    return [item for item in items if isinstance(item, Turn) and item.speaker != "summary"]


def found():
    return [each for host, path in transcripts.files("") for each in transcripts.opened(host, path)]


def spoken(turns):
    return [(turn.speaker, turn.text) for turn in turns]


@pytest.fixture(params=[*LOGS, "opencode", "opencode export", "opencode messages"])
def sample(request, tmp_path, write):
    if request.param == "opencode":
        return "opencode", write_database(tmp_path / "opencode.db", MESSAGES)
    if request.param in LOGS:
        return request.param, write(tmp_path / "t.jsonl", jsonl(LOGS[request.param]))
    whole = {"info": {"id": "s"}, "messages": MESSAGES} if "export" in request.param else MESSAGES
    return "opencode", write(tmp_path / "t.json", json.dumps(whole, indent=2))


def test_only_what_was_said_is_read(sample):
    host, path = sample
    assert transcripts.load(str(path))[0].host == host
    assert spoken(read(path)) == SAID


def test_reading_on_from_any_mark_gives_the_rest(sample):
    _, path = sample
    turns = read(path)
    assert [read(path, turn.mark) for turn in turns] == [turns[1:], turns[2:], []]
    assert read(path, "not a mark") == turns


def test_a_rewritten_file_is_read_from_its_start(tmp_path, write):
    path = write(tmp_path / "t.jsonl", jsonl([claude("One."), claude("Two.")]))
    mark = read(path)[1].mark
    write(path, jsonl([claude("Six."), claude("Ten.")]))
    assert len(read(path, mark)) == 2


def test_a_line_being_written_is_left_for_later(tmp_path, write):
    whole = jsonl([claude("One."), claude("Two.")])
    [first] = read(write(tmp_path / "t.jsonl", whole[:-10]))
    [second] = read(write(tmp_path / "t.jsonl", whole[:-1]), first.mark)
    assert (second.text, read(write(tmp_path / "t.jsonl", whole), second.mark)) == ("Two.", [])


def test_damaged_and_endless_lines_are_counted_and_passed(tmp_path, write, monkeypatch):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 200_000)
    content = "\ufeff" + jsonl([claude("One."), claude("x" * 500_000)]) + "\n{oops\n" + "[" * 100_000 + "\n"
    path = write(tmp_path / "t.jsonl", (content + jsonl([claude("Two.")])).replace("\n", "\r\n"))
    assert [turn.text or turn.speaker for turn in read(path)] == ["One.", *["unreadable"] * 3, "Two."]


@pytest.mark.parametrize(
    ("host", "header"),
    [
        ("codex", {"type": "session_meta", "payload": {"source": {"subagent": {"thread_spawn": {}}}}}),
        ("gemini", {"projectHash": "0b1c", "kind": "subagent"}),
    ],
)
def test_a_subagents_task_is_not_the_person_speaking(tmp_path, write, host, header):
    assert transcripts.load(str(write(tmp_path / "t.jsonl", jsonl([header, *LOGS[host][1:]])))) == []


def test_a_long_session_of_opencode_is_read_whole(tmp_path):
    messages = [{"info": {"role": "user"}, "parts": [text(str(n))]} for n in range(130)]
    assert [turn.text for turn in read(write_database(tmp_path / "o.db", messages))] == list(map(str, range(130)))


def test_each_hosts_past_is_found_by_folder(home, write):
    write(home / ".claude/projects/-shop/s.jsonl", jsonl(LOGS["claude"]))
    write(home / ".claude/projects/-shop/s/subagents/agent-1.jsonl", jsonl(LOGS["claude"]))
    write(home / ".claude/projects/-shop/damaged.jsonl", b"\0\xff")
    write(home / ".codex/sessions/2026/01/02/rollout-1.jsonl", jsonl(LOGS["codex"]))
    write(home / ".gemini/tmp/shop/chats/session-1.jsonl", jsonl(LOGS["gemini"]))
    write(home / ".gemini/tmp/shop/.project_root", "/shop")
    write(home / ".pi/agent/sessions/--shop--/1_a.jsonl", jsonl(LOGS["pi"]))
    write_database(home / ".local/share/opencode/opencode.db", MESSAGES)
    assert sorted(each.host for each in found() if each.folder == "/shop") == sorted([*LOGS, "opencode"])
    with pytest.raises(InvalidError, match="damaged"):
        transcripts.opened("opencode", str(write(home / "damaged.db", "not a database")))


@pytest.mark.slow
@pytest.mark.parametrize("form", ["lines", "array"])
def test_a_huge_transcript_costs_no_more_memory_than_a_stretch(tmp_path, write, monkeypatch, form):
    monkeypatch.setattr(lines, "MAX_LINE_BYTES", 200_000)
    words = "word " * 10_000
    if form == "lines":
        content = jsonl([claude("Go on."), claude(words, "assistant")] * 300)
    else:
        content = json.dumps([MESSAGES[0], {"info": {"role": "assistant"}, "parts": [text(words)]}] * 300)
    path = write(tmp_path / "t", content)
    tracemalloc.start()
    try:
        [conversation] = transcripts.load(str(path))
        count = sum(len(stretch.said) for stretch in stretches(conversation.read(""), Tally()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert count == 300
    assert peak < path.stat().st_size / 4


@pytest.mark.parametrize(
    ("recorded", "said"),
    [
        (f"Before. {OURS} After.", "Before.  After."),
        ("&lt;memjog&gt;NOISE&lt;/memjog&gt;Mine.", "Mine."),
        ("Mine.\n<memjog>\nNOISE, cut short", "Mine."),
        ("Why is there a <memjog> tag? Always use <div>s.", "Why is there a <memjog> tag? Always use <div>s."),
    ],
)
def test_frames_are_taken_out_and_mentions_are_not(recorded, said):
    assert speech.person(recorded).text == said


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.just(OURS),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["type", "text", "kind"]), inner),
    max_leaves=4,
)


def spoilt(draw, value):
    if draw(st.integers(0, 11)) == 11:
        return draw(JUNK)
    if isinstance(value, dict):
        return {key: spoilt(draw, item) for key, item in value.items()}
    return [spoilt(draw, item) for item in value] if isinstance(value, list | tuple) else value


@pytest.mark.parametrize("host", [*LOGS, "opencode"])
@given(data=st.data())
def test_no_shape_or_damage_crashes_a_reader_or_lets_our_frame_through(tmp_path, host, data):
    records = [spoilt(data.draw, record) for record in LOGS.get(host, MESSAGES)]
    content = (jsonl(records) if host in LOGS else json.dumps(records)).encode()
    at = data.draw(st.integers(0, len(content)))
    damage = data.draw(st.sampled_from([b"", b"\xff", b"\0", b"\n", b'"', b"\\ud800"]))
    (tmp_path / "t").write_bytes(content[:at] + damage + content[at:])
    with suppress(InvalidError):
        for stretch in stretches(read(tmp_path / "t", host=host), Tally()):
            assert all(OURS not in turn.text for turn in stretch.turns)
            assert stretch.mark


def test_records_that_share_a_line_are_all_read(tmp_path, write):
    path = write(tmp_path / "t.jsonl", json.dumps(claude("One.")) + jsonl([claude("Two."), claude("Six.")]))
    assert [turn.text for turn in read(path)] == ["One.", "Two.", "Six."]


def test_the_folder_is_found_after_any_number_of_titles(tmp_path, write):
    path = write(tmp_path / "t.jsonl", jsonl([*[{"type": "summary", "summary": "Old"}] * 300, claude("One.")]))
    assert [each.folder for each in transcripts.opened("claude", str(path))] == ["/shop"]
