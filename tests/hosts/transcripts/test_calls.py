"""Tool calls, and the person's words that hosts record in unlikely places."""

import json
import sqlite3
from contextlib import closing

import pytest

from memjog.conversations.types import ToolCall, Turn, with_final_answers
from memjog.hosts import transcripts
from memjog.memory.actions import CallTool, ChangeFiles, RunCommand
from tests.hosts.transcripts.test_readers import OURS, claude, jsonl, pi, text, write_database

REJECTED = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
REFUSAL = "<memjog>\nNot on main.\n</memjog>"


def at(second):
    return f"2026-03-14T09:00:{second:06.3f}Z"


def used(id, name, arguments, **fields):
    return claude([{"type": "tool_use", "id": id, "name": name, "input": arguments}], "assistant", **fields)


def result(id, content, is_error=False, **fields):
    return claude([{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": is_error}], **fields)


def queued(operation, content=None):
    return {"type": "queue-operation", "operation": operation, "content": content}


def response(type, **fields):
    return {"type": "response_item", "payload": {"type": type} | fields}


def completed(type, **fields):
    return {"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": type} | fields}}


def codex_shell(id, line, code, output):
    return [
        response("function_call", name="exec_command", call_id=id, arguments=json.dumps({"cmd": line})),
        completed("CommandExecution", id=id, command=["bash", "-lc", line], aggregated_output=output, exit_code=code),
        response("function_call_output", call_id=id, output=f"Process exited with code {code}\nOutput:\n{output}"),
    ]


def gemini_shell(id, line, status, **answer):
    call = {"name": "run_shell_command", "args": {"command": line}}
    done = call | {"status": status, "result": [{"functionResponse": {"response": answer}}]}
    states = [call | {"status": "scheduled"}, done, done]
    return [record for state in states for record in ({"id": id, "type": "gemini", "toolCalls": [state]}, {"$set": {}})]


def pi_shell(id, line, output, is_error):
    answer = {"role": "toolResult", "toolCallId": id, "content": [text(output)], "isError": is_error}
    call = {"type": "toolCall", "id": id, "name": "bash", "arguments": {"command": line}}
    return [pi("assistant", call), {"type": "message", "message": answer}]


def opencode_shell(line, **state):
    part = {"type": "tool", "tool": "bash", "state": {"input": {"command": line}} | state}
    return {"info": {"role": "assistant"}, "parts": [part]}


def qwen_shell(id, line, **response):
    call = {"functionCall": {"id": id, "name": "run_shell_command", "args": {"command": line}}}
    answer = {"functionResponse": {"id": id, "response": response}}
    return [
        {"sessionId": "s", "type": type, "message": {"parts": [part]}}
        for type, part in [("assistant", call), ("tool_result", answer)]
    ]


def droid_shell(id, line, output, is_error):
    call = {"type": "tool_use", "id": id, "name": "Execute", "input": {"command": line}}
    answer = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}
    return [
        {"type": "message", "message": {"role": role, "content": [block]}}
        for role, block in [("assistant", call), ("user", answer)]
    ]


def copilot_shell(id, line, **outcome):
    return [
        {
            "type": "tool.execution_start",
            "data": {"toolCallId": id, "toolName": "bash", "arguments": {"command": line}},
        },
        {"type": "tool.execution_complete", "data": {"toolCallId": id, "success": "result" in outcome} | outcome},
    ]


COMMANDS = {
    "qwen": [
        *qwen_shell("a", "make", output="Command: make\nDirectory: (root)\nOutput: built\nError: (none)\nExit Code: 0"),
        *qwen_shell("b", "make test", error="Command: make test\nDirectory: (root)\nOutput: oops\nError: (none)"),
        *qwen_shell("c", "git push", error=REFUSAL),
    ],
    "droid": [
        {"type": "session_start", "id": "s"},
        *droid_shell("a", "make", "built\n\n[Process exited with code 0]", False),
        *droid_shell(
            "b", "make test", "Error: Command failed (exit code: 2)\noops\n[Process exited with code 2]", True
        ),
        *droid_shell("c", "git push", f"Error: {REFUSAL}", True),
    ],
    "copilot": [
        {"type": "session.start", "data": {"sessionId": "s"}},
        *copilot_shell("a", "make", result={"content": f"built\n<shellId: 0 completed with exit code 0>\n\n{OURS}"}),
        *copilot_shell(
            "b", "make test", result={"content": f"oops\n<shellId: 1 completed with exit code 2>\n\n{OURS}"}
        ),
        *copilot_shell("c", "git push", error={"message": REFUSAL, "code": "denied"}),
    ],
    "claude": [
        used("a", "Bash", {"command": "make"}),
        used("b", "Bash", {"command": "make test"}),
        result("a", f"built\n{OURS}"),
        result("b", "oops", True),
        used("c", "Bash", {"command": "git push"}),
        result("c", f"PreToolUse:Bash hook error: {REFUSAL}", True),
    ],
    "codex": [
        {"type": "session_meta", "payload": {"cwd": "/shop"}},
        *codex_shell("a", "make", 0, "built"),
        *codex_shell("b", "make test", 2, "oops")[::2],  # as older versions write it, with no event
        codex_shell("c", "git push", 0, "")[0],
        response("function_call_output", call_id="c", output=f"Command blocked by PreToolUse hook: {REFUSAL}"),
    ],
    "gemini": [
        {"projectHash": "0b1c"},
        *gemini_shell("a", "make", "success", output="<untrusted_context>\nOutput: built\n</untrusted_context>"),
        *gemini_shell("b", "make test", "success", output="Output: oops\nExit Code: 2\nProcess Group PGID: 4"),
        *gemini_shell("c", "git push", "error", error=f"Tool execution blocked: {REFUSAL}"),
    ],
    "pi": [
        *pi_shell("a", "make", f"built\n{OURS}", False),
        *pi_shell("b", "make test", "oops", True),
        *pi_shell("c", "git push", REFUSAL, True),
    ],
    "opencode": [
        opencode_shell("make", status="completed", output=f"built\n{OURS}", metadata={"exit": 0}),
        opencode_shell("make test", status="completed", output="oops", metadata={"exit": 2}),
        opencode_shell("git push", status="error", error=REFUSAL),
    ],
}


@pytest.fixture
def items(tmp_path, write):
    def items(records, name="t.jsonl"):
        content = json.dumps(records) if "parts" in records[0] else jsonl(records)
        [conversation] = transcripts.load(str(write(tmp_path / name, content)))
        return list(conversation.items())

    return items


def said(items):
    return [(item.text, item.interjected) for item in items if isinstance(item, Turn) and item.speaker == "person"]


@pytest.mark.parametrize("host", COMMANDS)
def test_each_call_comes_once_with_how_it_went(items, host):
    built, failed, refused = items(COMMANDS[host])
    assert (built.action.line, built.output, built.failed, built.refused) == ("make", "built", False, False)
    assert (failed.action.line, failed.output.split()[0], failed.failed) == ("make test", "oops", True)
    assert (refused.action.line, refused.failed, refused.refused) == ("git push", None, True)


def test_a_call_with_no_result_has_an_unknown_outcome_and_stays_in_its_turn(items):
    call, prompt = items([used("a", "Bash", {"command": "sleep 9"}, timestamp=at(1)), claude("Stop.")])
    assert (call, prompt.text) == (ToolCall(RunCommand("sleep 9"), 1773478801, "/shop"), "Stop.")


def test_codex_events_give_edits_and_mcp_calls(items):
    changes = {
        "/shop/a.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n-x = 1\n+x = 2\n"},
        "/shop/b.py": {"type": "add", "content": "y = 1\n"},
    }
    edit, call = items(
        [
            completed("FileChange", changes=changes, status="completed"),
            completed("McpToolCall", server="db", tool="drop", arguments={"table": "t"}, status="failed"),
        ]
    )
    assert isinstance(edit.action, ChangeFiles)
    assert [change.path for change in edit.action.changes] == list(changes)
    assert (call.action, call.failed) == (CallTool("db/drop", {"table": "t"}), True)


def test_a_subagents_calls_are_part_of_its_parents_run(items, tmp_path, write):
    inner = [used("s", "Bash", {"command": "ls"}, timestamp=at(2)), result("s", "a.py")]
    progress = [{"type": "progress", "data": {"type": "agent_progress", "message": each}} for each in inner]
    progress[0]["timestamp"] = at(2)
    parent = [claude("Look.", timestamp=at(1)), *progress, claude("Done.", "assistant", timestamp=at(3))]
    inline = items(parent)
    child = [each | {"isSidechain": True} for each in [claude("A task."), *inner]]
    write(tmp_path / "t/subagents/agent-1.jsonl", jsonl(child))
    for asked, call, answered in (inline, items(parent)):
        assert (asked.text, call.action.line, bool(call.subagent), answered.text) == ("Look.", "ls", True, "Done.")


def test_subagents_are_found_on_the_other_hosts(items, tmp_path, write):
    spawned = {"type": "session_meta", "payload": {"source": {"subagent": {"thread_spawn": {"parent_thread_id": "p"}}}}}
    write(tmp_path / "rollout-2.jsonl", jsonl([spawned, *codex_shell("a", "ls", 0, "")]))
    write(tmp_path / "p/child.jsonl", jsonl([{"kind": "subagent"}, *gemini_shell("a", "ls", "success")]))
    database = write_database(tmp_path / "o.db", [opencode_shell("ls", status="completed")])
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE message SET session_id = 'child'")
    for [call] in (
        items([{"type": "session_meta", "payload": {"id": "p"}}], "rollout-1.jsonl"),
        items([{"projectHash": "0b1c", "sessionId": "p"}]),
        transcripts.load(str(database))[0].items(),
    ):
        assert (call.action.line, bool(call.subagent)) == ("ls", True)


def test_words_typed_on_rejecting_a_call_or_answering_a_question_are_the_persons(items):
    found = items(
        [
            used("a", "Bash", {"command": "npm i"}),
            result("a", REJECTED + "use pnpm", True),
            result("b", f"$ cat log\n{REJECTED}NOISE"),
            result("c", 'User has answered your questions: "Which store?"="Redis". You can now continue.'),
            result("d", "Answered.", toolUseResult={"answers": {"Which port?": "6380"}}),
        ]
    )
    assert found[0].refused
    assert said(found) == [("use pnpm", True), ("Redis", True), ("6380", True)]


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([queued("remove")], [("Wait.", True)]),
        ([], [("Wait.", True)]),
        ([queued("remove"), {"attachment": {"type": "queued_command", "prompt": "Wait."}}], [("Wait.", True)]),
        ([{"attachment": {"type": "queued_command", "prompt": "Wait."}}, queued("remove")], [("Wait.", True)]),
        ([queued("dequeue"), claude("Wait.")], [("Wait.", False)]),
        ([claude("Wait.")], [("Wait.", False)]),
        ([queued("popAll")], []),
        ([queued("enqueue", "<task-notification>x</task-notification>"), *[queued("remove")] * 2], [("Wait.", True)]),
    ],
)
def test_what_is_typed_while_the_agent_works_is_read_once(items, records, expected):
    assert said(items([queued("enqueue", "Wait."), *records])) == expected


def test_what_the_host_says_in_the_persons_name_is_not_theirs(items):
    found = items(
        [
            claude("Implement the following plan:\n\n# Plan\nUse Redis.\n\nIf you need specific details from before x"),
            claude("<task-notification>x</task-notification>\nRead the output file to retrieve the result: /tmp/x"),
            claude("PreToolUse:Bash hook blocking error from command: NOISE"),
            claude("<command-name>/clear</command-name><command-args></command-args>"),
            claude("<command-name>/memjog</command-name><command-args>add NOISE</command-args>"),
            claude("<command-name>/review</command-name>\n<command-args>mind the locks</command-args>"),
        ]
    )
    assert [(t.speaker, t.text) for t in found] == [
        ("plan", "# Plan\nUse Redis."),
        ("person", "/review mind the locks"),
    ]


def test_another_hooks_push_back_is_not_the_person(items, tmp_path, write):
    def gemini(*times):
        turns = zip(["gemini", "user", "gemini", "user"], ["A", "Lint first.", "B", "Thanks."], times, strict=True)
        records = [{"id": words, "type": type, "content": words, "timestamp": at(s)} for type, words, s in turns]
        return said(items([{"projectHash": "0b1c", "sessionId": "s"}, *records], "chats/t.jsonl"))

    assert gemini(1, 1.1, 2, 9) == [("Thanks.", False)]
    write(tmp_path / "logs.json", json.dumps([{"sessionId": "s", "message": "Thanks."}]))
    assert gemini(1, 20, 21, 21.1) == [("Thanks.", False)]
    answer = {"info": {"role": "assistant", "time": {"completed": 5_000}}, "parts": []}
    prompts = [{"info": {"role": "user", "time": {"created": ms}}, "parts": [text(str(ms))]} for ms in (5_100, 9_000)]
    assert said(items([answer, prompts[0], answer, prompts[1]])) == [("9000", False)]


def test_an_answer_is_final_when_only_a_prompt_or_the_end_follows():
    call, aside = ToolCall(RunCommand("ls")), Turn("person", "Wait.", interjected=True)
    a, b, c, d = (Turn("agent", name) for name in "abcd")
    found = with_final_answers([a, call, b, aside, c, Turn("title", "t"), Turn("person", "Next."), d])
    assert [item.text for item in found if isinstance(item, Turn) and item.final] == ["c", "d"]


@pytest.mark.parametrize("settings", ["home/.pi/agent/settings.json", "shop/.pi/settings.json"])
def test_pis_sessions_are_found_where_its_settings_put_them(project, write, settings):
    write(project.parent / settings, '{"sessionDir": ".sessions"}')
    write(project / ".sessions/1_a.jsonl", jsonl([{"type": "session", "id": "a", "cwd": str(project)}]))
    assert [
        each.session
        for each in [each for host, path in transcripts.files(str(project)) for each in transcripts.opened(host, path)]
    ] == ["a"]


@pytest.mark.parametrize(
    "notice",
    [
        "<agent-notification>\n<status>completed</status>\n</agent-notification>\nRead the output file.",
        "<bash-notification>\n<status>failed</status>\n</bash-notification>",
        "Operation stopped by hook: Another session is active.",
        "UserPromptSubmit operation blocked by hook:\nNo secrets.",
        "PostToolUse:mcp__issue-tracker__create hook additional context: NOISE",
        "/model opus",
    ],
)
def test_notices_and_the_hosts_own_commands_are_not_the_person(items, notice):
    assert said(items([claude(notice), queued("enqueue", notice), queued("enqueue", "/theme")])) == []


@pytest.mark.parametrize(
    "words",
    [
        "The hook error is this: no such file.",
        "git hook error: lint fails",
        "System: Debian 12.",
        "/compact keep Redis",
    ],
)
def test_the_persons_words_may_start_much_as_a_notice_does(items, words):
    assert said(items([claude(words)])) == [(words, False)]


def test_geminis_nudge_is_not_the_person(items):
    assert said(items([{"projectHash": "0b1c"}, {"id": "a", "type": "user", "content": "System: Go on."}])) == []


QUESTIONS = {"questions": [{"id": "store", "question": "Which store?"}, {"id": "port", "question": "Which port?"}]}
ANSWERED = 'User has answered your questions: "Which store?"="Redis", "Which port?"="Unanswered". You can now continue.'
CLARIFY = 'The user wants to clarify.\n- "Which store?"\n  Answer: Redis\n- "Which port?"\n  (No answer provided)'
GEMINI_ASKS = {
    "name": "ask_user",
    "args": QUESTIONS,
    "status": "success",
    "result": [{"functionResponse": {"response": {"output": '{"answers": {"0": "Redis"}}'}}}],
}


@pytest.mark.parametrize(
    "records",
    [
        [result("a", REJECTED + CLARIFY, True)],
        [
            response("function_call", name="request_user_input", call_id="a", arguments=json.dumps(QUESTIONS)),
            response("function_call_output", call_id="a", output='{"answers": {"store": {"answers": ["Redis"]}}}'),
        ],
        [{"projectHash": "0b1c"}, *[{"id": "a", "type": "gemini", "toolCalls": [GEMINI_ASKS]}, {"$set": {}}] * 2],
        [
            {
                "info": {"role": "assistant"},
                "parts": [{"type": "tool", "tool": "question", "state": {"output": ANSWERED}}],
            }
        ],
    ],
    ids=["claude", "codex", "gemini", "opencode"],
)
def test_an_answer_follows_its_question_and_one_left_open_is_passed_over(items, records):
    turns = [(item.speaker, item.text, bool(item.mark)) for item in items(records) if isinstance(item, Turn)]
    assert turns == [("agent", "Which store?", True), ("person", "Redis", True)]


def test_other_wordings_of_a_rejection_carry_the_persons_words_too(items):
    rejected = "The user rejected permission to use this specific tool call with the following feedback: use pnpm"
    for records in (
        [result("a", "Permission for this tool use was denied. To go on, the user said:\nuse pnpm", True)],
        [opencode_shell("npm i", status="error", error=rejected), opencode_shell("cat log", output=ANSWERED)],
    ):
        assert said(items(records)) == [("use pnpm", True)]
