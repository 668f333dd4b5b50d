"""A turn that was rewound is not read, and what memjog gave in it is given again."""

import json
import random

import pytest

from memjog.fronts.hook import respond
from memjog.hosts import transcripts
from tests.hosts.transcripts.test_calls import queued, result, used
from tests.hosts.transcripts.test_readers import claude, codex, gemini, jsonl, pi, read, text

ZEBRA = "Deploys go through the gateway ZEBRA"


def said(path, after=""):
    return [turn.text for turn in read(path, after)]


def in_claude(id, parent, role, words):
    return claude(words, role, uuid=id, parentUuid=parent)


def in_pi(id, parent, role, words):
    return pi(role, text(words)) | {"id": id, "parentId": parent}


def in_qwen(id, parent, role, words):
    return {"uuid": id, "parentUuid": parent, "sessionId": "s", "type": role, "message": {"parts": [{"text": words}]}}


def turn(record, name, parent):
    return [record(name, parent, "user", name), record(f"{name}!", name, "assistant", f"{name}!")]


def event(type, **fields):
    return {"type": "event_msg", "payload": {"type": type} | fields}


def rollout(home, write, ids, records, **about):
    header = {"type": "session_meta", "payload": {"id": "t", "cwd": "/shop"} | about}
    return write(
        home / f".codex/sessions/2026/01/02/rollout-2026-01-02T09-00-00-{ids}.jsonl", jsonl([header, *records])
    )


def up_to(path, id, lines):
    size = sum(map(len, path.read_bytes().splitlines(keepends=True)[:lines]))
    return {"thread_id": id, "end_byte_offset": size}


@pytest.mark.parametrize("record", [in_claude, in_pi, in_qwen])
@pytest.mark.parametrize("seed", range(8))
def test_what_stands_after_random_rewinds_is_what_is_read(tmp_path, write, record, seed):
    chance, standing, records = random.Random(seed), [], []
    for number in range(12):
        if standing and chance.random() < 0.4:
            del standing[chance.randrange(len(standing)) :]
        records += turn(record, f"Q{number}", f"{standing[-1]}!" if standing else None)
        standing.append(f"Q{number}")
    path = write(tmp_path / "t.jsonl", jsonl(records))
    assert said(path) == [words for name in standing for words in (name, f"{name}!")]


def test_reading_on_from_a_rewound_turn_gives_what_replaced_it(tmp_path, write):
    first = [*turn(in_claude, "A", None), *turn(in_claude, "B", "A!"), queued("enqueue", "Typed meanwhile")]
    mark = read(write(tmp_path / "t.jsonl", jsonl(first)))[2].mark
    assert said(write(tmp_path / "t.jsonl", jsonl([*first, *turn(in_claude, "C", "A!")])), mark) == ["C", "C!"]


def test_other_forks_are_no_rewinds(tmp_path, write):
    two_terminals = [*turn(in_claude, "B", "A!"), *turn(in_claude, "C", "A!"), *turn(in_claude, "D", "B!")]
    together = [
        used("x", "Bash", {"command": "ls"}, uuid="x", parentUuid="D!"),
        used("y", "Bash", {"command": "pwd"}, uuid="y", parentUuid="x"),
        result("x", "", uuid="x!", parentUuid="x"),
        result("y", "", uuid="y!", parentUuid="y"),
    ]
    compacted = [{"type": "system", "uuid": "z", "parentUuid": None}, *turn(in_claude, "E", "z")]
    path = write(tmp_path / "t.jsonl", jsonl([*turn(in_claude, "A", None), *two_terminals, *together, *compacted]))
    assert said(path)[::2] == list("ABCDE")


def test_a_thread_of_codex_is_one_conversation_however_often_it_is_reverted(home, write):
    first = rollout(home, write, "t", [codex("UserMessage", words) for words in ("A", "gone")])
    second = [codex("UserMessage", words) for words in ("B", "gone too")]
    second = rollout(home, write, "t_r1", second, history_base=up_to(first, "t", 2))
    last = rollout(home, write, "t_r2", [codex("UserMessage", "C")], history_base=up_to(second, "r1", 2))
    assert [path for _, path in transcripts.files("")] == [str(last)]
    turns = read(last)
    assert [turn.text for turn in turns] == ["A", "B", "C"]
    assert [said(last, turn.mark) for turn in turns] == [["B", "C"], ["C"], []]
    assert said(last, read(first)[1].mark) == ["B", "C"]


def test_turns_that_an_older_codex_rolled_back_are_left_out(home, write):
    a, b, c, d = (event("user_message", message=name) for name in "ABCD")
    records = [a, b, event("agent_message", message="B!"), c, event("thread_rolled_back", num_turns=2), d]
    assert said(rollout(home, write, "t", records)) == ["A", "D"]


def test_what_gemini_rewound_is_left_out(tmp_path, write):
    a, b, c, d = (gemini(name, "user", name) for name in "ABCD")
    records = [{"projectHash": "0"}, *a, *b, *c, {"$rewindTo": "B"}, *d, {"$rewindTo": "unknown"}]
    assert said(write(tmp_path / "t.jsonl", jsonl(records))) == ["A", "D"]


@pytest.fixture
def gives(memjog, project, tmp_path):
    """Whether the memory on deploying is in the reply to a payload, with the transcript at `t.jsonl`."""
    surfaces = [{"on": "prompt", "match": "deploy", "at": "content"}]
    memjog.save(ZEBRA, ambient=False, surfaces=surfaces)

    def gives(host, event, transcript="t.jsonl", **fields):
        place = {"session_id": "s", "cwd": str(project), "transcript_path": str(tmp_path / transcript)}
        return ZEBRA in respond(host, json.dumps({"hook_event_name": event, **place, **fields}).encode())

    return gives


@pytest.mark.parametrize(
    ("host", "prompted", "rewind"),
    [
        ("codex", "UserPromptSubmit", event("thread_rolled_back", num_turns=1)),
        ("gemini", "BeforeAgent", {"$rewindTo": "B"}),
        ("qwen", "UserPromptSubmit", {"type": "system", "subtype": "rewind"}),
    ],
)
def test_a_memory_is_given_again_after_a_recorded_rewind(gives, tmp_path, write, host, prompted, rewind):
    assert [gives(host, prompted, prompt="deploy it") for _ in range(2)] == [True, False]
    write(tmp_path / "t.jsonl", json.dumps(rewind, separators=(",", ":")) + "\n")
    assert gives(host, prompted, prompt="deploy it")


def test_a_memory_is_given_again_once_codex_has_reverted(gives, tmp_path, write):
    assert gives("codex", "UserPromptSubmit", prompt="deploy it")
    for transcript, is_given in [("rollout-t.jsonl", False), ("rollout-t_r.jsonl", True)]:
        write(tmp_path / transcript, jsonl([{"type": "session_meta"}]))
        gives("codex", "SessionStart", transcript, source="resume")
        assert gives("codex", "UserPromptSubmit", transcript, prompt="deploy it") == is_given


def test_a_memory_is_given_with_the_prompt_that_follows_claudes_command(gives, home, write):
    assert gives("claude", "UserPromptSubmit", prompt="deploy it", prompt_id="1")
    for session, is_given in [("other", False), ("s", True)]:
        write(home / ".claude/history.jsonl", jsonl([{"display": "/rewind", "sessionId": session}]))
        assert gives("claude", "UserPromptSubmit", prompt="deploy it", prompt_id="2") == is_given


@pytest.mark.parametrize("between", [0, 200_000])
def test_after_a_rewind_by_keys_it_comes_once_with_the_first_call(gives, tmp_path, write, between):
    def with_call():
        return gives("claude", "PreToolUse", tool_name="Bash", tool_input={"command": "ls"})

    records = [*turn(in_claude, "A", None), *turn(in_claude, "deploy it", "A!"), {"filler": "x" * between}]
    write(tmp_path / "t.jsonl", jsonl(records))
    assert gives("claude", "UserPromptSubmit", prompt="deploy it")
    assert not with_call()
    write(tmp_path / "t.jsonl", jsonl([*records, in_claude("again", "A!", "user", "deploy that")]))
    assert [with_call(), with_call()] == [True, False]
