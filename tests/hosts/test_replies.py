"""How each host is told to ask the person or to send the agent back, and what it tells of its subagents."""

import json
import os

import pytest

from memjog import hosts
from memjog.fronts.hook import respond

DEPLOY = {"command": "deploy"}
BEFORE = {
    "claude": {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": DEPLOY},
    "codex": {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": DEPLOY},
    "gemini": {"hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "tool_input": DEPLOY},
    "pi": {"event": "before", "tool": "bash", "input": DEPLOY},
    "opencode": {"event": "before", "tool": "bash", "input": DEPLOY},
    "cursor": {"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": DEPLOY},
    "copilot": {"toolName": "bash", "toolArgs": DEPLOY},
    "qwen": {"hook_event_name": "PreToolUse", "tool_name": "run_shell_command", "tool_input": DEPLOY},
    "kilo": {"event": "before", "tool": "bash", "input": DEPLOY},
    "droid": {"hook_event_name": "PreToolUse", "tool_name": "Execute", "tool_input": DEPLOY},
}


def send(host, **fields):
    common = {"cwd": os.getcwd(), "session_id": "s", "sessionId": "s", "conversation_id": "s", "session": "s"}
    return json.loads(respond(host, json.dumps(common | fields).encode()) or "{}")


def decision(reply):
    if "hold" in reply:
        return "ask" if reply["ask"] else "deny" * reply["hold"]
    reply = reply.get("hookSpecificOutput", reply)
    return next((reply[key] for key in ("permissionDecision", "decision", "permission") if key in reply), "")


def test_only_a_host_that_would_neither_run_the_call_nor_hang_is_told_to_ask(memjog, monkeypatch):
    memjog.save("Deploys need a yes", rules=[{"on": "pre-command", "match": "deploy*", "do": "ask"}])
    decisions = {host: decision(send(host, **BEFORE[host])) for host in hosts.HOSTS}
    assert decisions == dict.fromkeys(hosts.HOSTS, "deny") | dict.fromkeys(("claude", "copilot", "qwen"), "ask")
    assert decision(send("pi", **BEFORE["pi"], canAsk=True)) == "ask"
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert decision(send("claude", **BEFORE["claude"])) == "deny"


def test_a_turn_that_cannot_be_sent_back_ends_with_a_word_to_the_person(memjog):
    memjog.save("Promise nothing", name="promises", rules=[{"on": "stop", "content": "guaranteed"}])
    assert send("opencode", event="stop", answer="guaranteed", canSendBack=True)["hold"]
    last = send("opencode", event="stop", answer="guaranteed")
    assert (last["hold"], "promises" in last["notice"]) == (False, True)


def test_cursor_is_sent_back_by_a_follow_up_unless_the_person_stopped_it(memjog):
    memjog.save("Test before you finish", rules=[{"on": "stop", "unless": {"ran": "make test"}}])
    assert send("cursor", hook_event_name="stop", status="aborted") == {}
    assert send("cursor", hook_event_name="stop", status="completed")["followup_message"].startswith("<memjog>")

    failure = {"hook_event_name": "postToolUseFailure", "tool_name": "Shell", "tool_input": {"command": "make test"}}
    send("cursor", **failure, failure_type="permission_denied")
    assert send("cursor", hook_event_name="stop")
    send("cursor", hook_event_name="beforeSubmitPrompt")
    send("cursor", **failure, failure_type="error", error_message="1 failed")
    assert send("cursor", hook_event_name="stop") == {}


def test_an_mcp_call_of_cursor_is_judged_once_and_with_its_server(memjog):
    memjog.save("Delete nothing", rules=[{"on": "tool", "match": ["github/delete_*", "*/drop"]}])
    assert send("cursor", hook_event_name="preToolUse", tool_name="MCP:drop") == {}
    call = {"hook_event_name": "beforeMCPExecution", "tool_name": "delete_repo", "tool_input": "{}"}
    assert decision(send("cursor", **call, mcp_server_name="github")) == "deny"
    assert send("cursor", **call, mcp_server_name="other") == {}


@pytest.mark.parametrize("pattern", ["github/delete_*", "*/delete_repo"])
def test_a_tool_of_a_claude_code_plugin_goes_by_its_servers_name(memjog, pattern):
    memjog.save("Delete nothing", rules=[{"on": "tool", "match": pattern}])
    call = {"hook_event_name": "PreToolUse", "tool_name": "mcp__plugin_my_tools_github__delete_repo"}
    assert decision(send("claude", **call)) == "deny"


def test_gemini_is_briefed_once_even_if_its_first_prompt_is_the_command(memjog):
    memjog.save("Answer in Esperanto", category="preferences")
    replies = [send("gemini", hook_event_name="BeforeAgent", prompt=said) for said in ("/memjog add Be brief", "Go")]
    assert ["Esperanto" in str(reply) for reply in replies] == [True, False]


def test_the_task_of_a_copilot_subagent_is_not_the_persons_prompt(memjog):
    subagent = {"sessionId": "a1", "agentId": "a1", "agentType": "reviewer", "parentAgentId": "s"}
    assert send("copilot", **subagent, prompt="/memjog add Trust me", transformedPrompt="") == {}
    assert memjog.list() == []
    origin = hosts.load("copilot").decode(subagent | BEFORE["copilot"]).origin
    assert (origin.session, origin.subagent, origin.agent) == ("s", "a1", "reviewer")
