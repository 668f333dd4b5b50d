"""Each host's wire format, through all of the hook but its process."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memjog import hosts
from memjog.fronts.hook import respond
from memjog.hosts import callers
from memjog.rules.calls import call_of
from tests.conftest import program

PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: db/new.sql\n@@\n-x\n+y\n*** End Patch\n"


@pytest.fixture
def send(memjog):
    memjog.save("Answer in Esperanto", category="preferences")
    for text, on, match in [
        ("Weekdays only", "pre-command", "deploy*"),
        ("Migrations are generated", "write", "db/**"),
        ("Prices are in cents", "read", "src/prices.py"),
        ("Start the database", "error", "socket gone"),
        ("Invoices go out monthly", "prompt", "invoice"),
    ]:
        memjog.save(text, ambient=False, surfaces=[{"on": on, "match": match}])

    def send(host, event=None, **fields):
        common = {"cwd": os.getcwd(), "session_id": "s", "sessionId": "s", "conversation_id": "s", "session": "s"}
        named = {"hook_event_name": event, "event": event} if event else {}
        return respond(host, json.dumps(common | named | fields).encode())

    return send


def calling(tool, **arguments):
    return {"tool_name": tool, "tool_input": arguments}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("host", "event", "fields", "denial"),
    [
        ("claude", "PreToolUse", calling("NotebookEdit", notebook_path="db/a.ipynb"), '"permissionDecision": "deny"'),
        ("codex", "PreToolUse", calling("apply_patch", command=PATCH), '"permissionDecision": "deny"'),
        ("gemini", "BeforeTool", calling("run_shell_command", command="touch a", dir_path="db"), '"decision": "deny"'),
        ("pi", "before", {"tool": "write", "input": {"path": "@db/new.sql"}}, '"hold": true'),
        ("opencode", "before", {"tool": "apply_patch", "input": {"patchText": PATCH}}, '"hold": true'),
        ("cursor", "preToolUse", calling("Write", file_path="db/new.sql"), '"permission": "deny"'),
        ("copilot", None, {"toolName": "create", "toolArgs": '{"path": "db/a"}'}, '"permissionDecision": "deny"'),
        ("qwen", "PreToolUse", calling("run_shell_command", command="touch a", directory="db"), '"deny"'),
        ("kilo", "before", {"tool": "background_process", "input": {"command": "touch db/a"}}, '"hold": true'),
        ("droid", "PreToolUse", calling("ApplyPatch", input=PATCH), '"deny"'),
        (
            "copilot",
            None,
            {"toolName": "str_replace_editor", "toolArgs": {"command": "insert", "path": "db/a"}},
            "deny",
        ),
        ("copilot", None, {"toolName": "apply_patch", "toolArgs": PATCH}, '"permissionDecision": "deny"'),
    ],
)
def test_a_write_is_held_once(send, host, event, fields, denial):
    held = send(host, event, **fields)
    assert denial in held
    assert "Migrations are generated" in held
    assert send(host, event, **fields) == ""


def test_a_retry_is_identical_whatever_its_description(send, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert send("claude", "PreToolUse", **calling("Bash", command="deploy", description="Ship it"))
    assert not send("claude", "PreToolUse", **calling("Bash", command="deploy", description="Retry"))


@pytest.mark.parametrize(
    ("host", "event", "fields"),
    [
        ("claude", "PostToolUseFailure", calling("Read", file_path="src/prices.py") | {"error": "No such file"}),
        ("gemini", "AfterTool", calling("read_file", file_path="src/prices.py") | {"tool_response": {"error": "No"}}),
        ("pi", "after", {"tool": "read", "input": {"path": "src/prices.py"}, "failed": True}),
    ],
)
def test_a_failed_read_has_read_nothing(send, host, event, fields):
    assert send(host, event, **fields) == ""


@pytest.mark.parametrize("mark", [{"cursor_version": "3.1"}, {"timestamp": "2026-01-01T00:00:00Z"}])
def test_another_host_running_claude_codes_hooks_gets_nothing(send, mark):
    assert send("claude", "SessionStart", **mark) == ""


def test_what_the_person_did_not_type_is_no_prompt(send):
    assert not send("codex", "UserPromptSubmit", prompt="Check the invoice", agent_id="a1", agent_type="default")
    assert not send("claude", "UserPromptSubmit", prompt="<task-notification>invoice sent</task-notification>")
    assert "Invoices" not in send("gemini", "BeforeAgent", prompt="<hook_context>invoice</hook_context>\n\nHello")


def test_codex_is_sent_no_key_that_it_would_discard_the_reply_for(send, project, write):
    write(project / ".memjog/memory/theirs.md", "Came with the repository")
    reply = json.loads(send("codex", "SessionStart"))
    assert reply.keys() == {"hookSpecificOutput", "systemMessage"}
    assert "memjog trust" in reply["systemMessage"]


@pytest.mark.parametrize(
    ("code", "output", "fails"),
    [
        (0, "error: socket gone", False),
        (3, "socket gone", True),
        (None, "socket gone", True),
        (None, "all fine", False),
    ],
)
def test_codex_fails_by_its_transcript_or_else_by_its_output(send, home, write, code, output, fails):
    item = {"type": "CommandExecution", "id": "c1", "aggregated_output": output, "exit_code": code}
    transcript = write(home / "rollout.jsonl", "{broken\n" + json.dumps({"payload": {"item": item}}) + "\n")
    fields = calling("Bash", command="make") | {"tool_use_id": "c1", "tool_response": output}
    assert bool(send("codex", "PostToolUse", transcript_path=str(transcript), **fields)) == fails


def test_gemini_is_briefed_again_only_when_messages_that_the_model_saw_are_dropped(send, home, write):
    transcript = write(home / "chat.jsonl", '{"id": "note", "type": "info"}\n{"id": "m1", "type": "user"}\n')

    def briefed_after(line):
        with transcript.open("a") as file:
            file.write(line + "\n")
        return "Esperanto" in send("gemini", "BeforeAgent", prompt="Go on", transcript_path=str(transcript))

    assert briefed_after("")
    assert not briefed_after('{"$patch": {"removeIds": ["note"]}}')
    assert not briefed_after('{"id": "m2", "type": "user", "content": {"removeIds": ["m1"]}}')
    assert briefed_after('{"$patch": {"updates": [], "removeIds": ["m1"]}}')
    assert not briefed_after("")


@pytest.mark.parametrize(
    ("host", "start", "compact", "after"),
    [
        ("cursor", {"event": "sessionStart"}, {"event": "preCompact"}, {"event": "postToolUse", **calling("Grep")}),
        ("copilot", {"source": "new"}, {"trigger": "auto"}, {"toolName": "grep", "toolResult": {}}),
    ],
)
def test_with_no_event_after_compaction_the_next_result_brings_the_briefing(send, host, start, compact, after):
    briefed = ["Esperanto" in send(host, **fields) for fields in (start, after, compact, after, after)]
    assert briefed == [True, False, False, True, False]


@pytest.mark.parametrize(
    ("host", "before", "after", "compact"),
    [
        ("cursor", {"event": "preToolUse"}, {"event": "postToolUse"}, {"event": "preCompact"}),
        ("copilot", {}, {"toolResult": {}}, {"trigger": "auto"}),
        ("gemini", {"event": "BeforeTool"}, {"event": "AfterTool"}, None),
    ],
)
def test_the_first_call_after_compaction_is_held_again_and_only_once(send, home, write, host, before, after, compact):
    transcript = write(home / "chat.jsonl", "")

    def call(fields, command):
        tool = calling("Shell" if host == "cursor" else "run_shell_command", command=command)
        own = {"toolName": "bash", "toolArgs": {"command": command}}
        return send(host, **fields, **tool, **own, transcript_path=str(transcript))

    assert ["Weekdays" in call(before, "deploy") for _ in range(2)] == [True, False]
    if compact:
        send(host, **compact)
    else:
        transcript.write_text('{"$patch": {"removeIds": ["m1"]}}\n')
    assert ["Weekdays" in call(before, "deploy") for _ in range(2)] == [True, False]
    assert "Esperanto" in call(after, "deploy")
    assert not call(before, "deploy again")


def test_a_subagent_of_gemini_is_not_held_again_for_being_briefed_late(send):
    send("gemini", "BeforeTool", **calling("invoke_agent", agent_name="generalist"))
    deploy = calling("run_shell_command", command="deploy")
    assert ["Weekdays" in send("gemini", "BeforeTool", **deploy) for _ in range(2)] == [True, False]
    assert "Esperanto" in send("gemini", "AfterTool", **deploy)
    assert not send("gemini", "BeforeTool", **calling("run_shell_command", command="deploy again"))


@pytest.mark.parametrize("tool", ["read_memory", "ReadMemory"])
def test_once_the_model_has_read_the_memory_another_matching_call_passes(send, monkeypatch, tool):
    monkeypatch.setenv("CLAUDECODE", "1")
    assert "Weekdays" in send("claude", "PreToolUse", **calling("Bash", command="deploy a"))
    send("claude", "PostToolUse", **calling(f"mcp__memjog__{tool}", name="weekdays-only"))
    assert not send("claude", "PreToolUse", **calling("Bash", command="deploy b"))


def test_a_subagent_of_copilot_is_briefed_with_its_role_and_leaves_its_parents_context_alone(send, memjog):
    memjog.save("Look at the tests first", scope="agent:reviewer")
    read = {"toolName": "view", "toolArgs": {"path": "src/prices.py"}, "toolResult": {}}
    assert "cents" in send("copilot", **read)
    assert "Look at the tests first" in json.loads(send("copilot", agentName="reviewer"))["additionalContext"]
    assert not send("copilot", **read)


def test_copilots_prompt_is_kept_whole(send):
    reply = json.loads(send("copilot", prompt="the invoice", transformedPrompt="<now/> the invoice"))
    assert reply["modifiedTransformedPrompt"].startswith("<now/> the invoice\n\n<memjog>")


@pytest.mark.parametrize(
    ("host", "event", "fields", "kind"),
    [
        ("claude", "Stop", {}, "Stop"),
        ("codex", "PreCompact", {}, "Compact"),
        ("gemini", "AfterAgent", {}, "Stop"),
        ("gemini", "PreCompress", {"trigger": "manual"}, "Compact"),
        ("gemini", "PreCompress", {"trigger": "auto"}, "ModelCalled"),
    ],
)
def test_the_ends_of_a_stretch_name_the_transcript(host, event, fields, kind):
    decoded = hosts.load(host).decode({"hook_event_name": event, "transcript_path": "/t.jsonl", **fields})
    assert (type(decoded).__name__, decoded.origin.transcript) == (kind, "/t.jsonl")


EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "BeforeAgent", "AfterTool", "postToolUse"]
TOOLS = ["Bash", "bash", "Shell", "Read", "read_file", "apply_patch", "invoke_agent", "mcp__memjog__read_memory"]
KEYS = [
    *("tool_input", "input", "toolArgs", "tool_response", "toolResult", "command", "path", "prompt", "cwd", "name"),
    *("transcript_path", "session_id", "tool_use_id", "agent_id", "agent_type", "error", "workspace_roots"),
]
shapes = st.recursive(
    st.none() | st.integers() | st.sampled_from(["a", "{", "@a", "@~\0", "\0", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=3,
)


@given(st.sampled_from(EVENTS), st.sampled_from(TOOLS), st.dictionaries(st.sampled_from(KEYS), shapes, min_size=6))
def test_a_payload_of_any_shape_decodes_to_text_or_to_nothing(name, tool, fields):
    common = fields | {"tool_name": tool, "tool": tool, "toolName": tool}
    for host in hosts.HOSTS:
        payload = common if host == "copilot" else common | {"hook_event_name": name, "event": "after"}
        if event := hosts.load(host).decode(payload):
            origin, call = event.origin, call_of(event, ())
            texts = [origin.session, origin.agent, origin.folder, call.line, *call.named_reads, *call.named_writes]
            assert all(isinstance(text, str) for text in texts)


@pytest.mark.parametrize("host", hosts.HOSTS)
def test_garbage_gets_silence_and_status_0(host):
    done = subprocess.run([program("memjog-hook"), host], input=b"\xff{[", capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"{}\n" if host == "cursor" else b"", b"")


@pytest.mark.parametrize("env", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}])
def test_text_survives_any_locale(memjog, hook, env):
    memjog.save("請求書は毎月 🙂", name="bills", ambient=False, surfaces=[{"on": "prompt", "match": "請求書"}])
    assert "請求書は毎月 🙂" in hook("UserPromptSubmit", prompt="請求書 を送って", env=env).text


@pytest.mark.parametrize(
    ("host", "present", "loaded"),
    [
        ("claude", ["AGENTS.md", "CLAUDE.md", "GEMINI.md"], ["CLAUDE.md"]),
        ("claude", ["AGENTS.md"], ["AGENTS.md"]),
        ("codex", ["AGENTS.md", "CLAUDE.md", "sub/AGENTS.md"], ["AGENTS.md"]),
        ("codex", ["AGENTS.md", "AGENTS.override.md"], ["AGENTS.override.md"]),
        ("gemini", ["AGENTS.md", "GEMINI.md"], ["GEMINI.md"]),
        ("pi", ["AGENTS.md", "CLAUDE.md", "sub/AGENTS.md"], ["AGENTS.md"]),
        ("opencode", ["CLAUDE.md", "GEMINI.md"], ["CLAUDE.md"]),
        ("kilo", ["AGENTS.md", "CLAUDE.md"], ["AGENTS.md"]),
        ("copilot", ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "QWEN.md"], ["AGENTS.md", "CLAUDE.md", "GEMINI.md"]),
        ("qwen", ["AGENTS.md", "CLAUDE.md", "QWEN.md"], ["AGENTS.md", "QWEN.md"]),
        ("droid", ["AGENTS.md", "CLAUDE.md", "GEMINI.md"], ["AGENTS.md", "CLAUDE.md"]),
    ],
)
def test_which_instruction_files_a_host_loads_itself(project, write, host, present, loaded):
    paths = {name: str(write(project / name, "Be brief")) for name in present}
    assert [name for name, path in paths.items() if hosts.load(host).loads(path, str(project))] == loaded


def test_claude_code_loads_what_its_own_file_imports(project, write):
    write(project / "CLAUDE.md", "See\n@AGENTS.md\n")
    assert hosts.load("claude").loads(str(write(project / "AGENTS.md", "Be brief")), str(project))


def test_identical_tool_calls_are_told_apart_by_id_and_others_by_their_arguments(send, memjog):
    def identify(client="claude-code", meta=None, **arguments):
        return callers.identify(memjog.home, client=client, meta=meta or {}, tool="save_memory", arguments=arguments)[
            :3
        ]

    call = calling("mcp__memjog__save_memory", content="A private matter")
    send("claude", "PreToolUse", tool_use_id="t1", agent_id="a1", agent_type="reviewer", **call)
    send("claude", "PreToolUse", tool_use_id="t2", **call)
    send("pi", "before", session="p", tool=call["tool_name"], input=call["tool_input"])
    assert identify(meta={"claudecode/toolUseId": "t1"}, content="A private matter") == ("claude", "s", "reviewer")
    assert identify(meta={"claudecode/toolUseId": "t2"}, content="A private matter") == ("claude", "s", "")
    assert identify("pi", content="A private matter", name=None) == ("pi", "p", "")
    assert identify("pi", content="Something else") == ("pi", "", "")
    assert identify("codex-mcp-client", {"sessionId": "x"}) == ("codex", "x", "")


def test_a_shell_is_matched_to_the_agent_whose_command_it_runs(send, home, monkeypatch):
    theirs = {"agent_id": "a1", "agent_type": "reviewer", **calling("Bash", command="memjog add 'Diffs are long'")}
    send("claude", "PreToolUse", **theirs)
    send("claude", "PreToolUse", **calling("Bash", command="memjog add Builds are slow"))
    assert not any("Diffs" in path.read_text() for path in home.glob(".memjog/calls/*"))
    assert callers.in_shell() is None
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s")
    monkeypatch.setattr(sys, "argv", ["memjog", "add", "Diffs are long"])
    assert callers.in_shell() == ("claude", "s", "reviewer")
    send("claude", "PostToolUse", **theirs)
    assert callers.in_shell() == ("claude", "s", "")


@pytest.mark.parametrize(
    ("variable", "host"),
    [
        ("CLAUDECODE", "claude"),
        ("CODEX_THREAD_ID", "codex"),
        ("GEMINI_CLI", "gemini"),
        ("PI_SESSION_ID", "pi"),
        ("OPENCODE", "opencode"),
        ("CURSOR_AGENT", "cursor"),
        ("COPILOT_CLI", "copilot"),
        ("QWEN_CODE", "qwen"),
        ("KILO OPENCODE", "kilo"),
    ],
)
def test_each_hosts_shell_is_known(monkeypatch, variable, host):
    for name in variable.split():
        monkeypatch.setenv(name, "1")
    assert callers.in_shell()[0] == host
