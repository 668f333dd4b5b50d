"""Each host's other tools that run, read or write, and what it shows of a subagent's task."""

import json

import pytest

from memjog import hosts
from memjog.fronts.hook import respond
from memjog.hosts import payloads
from memjog.runs.events import Delivery
from memjog.shell import commands

SEARCHES = [
    ("claude", "Grep", {"output_mode": "content", "path": "keys", "glob": "*.{pem,key},*.crt"}),
    ("gemini", "grep_search", {"dir_path": "keys", "include_pattern": "*.{pem,key} *.crt"}),
    ("qwen", "grep_search", {"path": "keys", "glob": "*.{pem,key} *.crt"}),
    ("droid", "Grep", {"output_mode": "content", "path": "keys", "glob_pattern": "*.{pem,key} *.crt"}),
    ("copilot", "grep", {"output_mode": "content", "paths": ["keys"], "glob": "*.{pem,key} *.crt"}),
    ("cursor", "Grep", {"path": "keys", "glob": "*.{pem,key} *.crt"}),
    ("pi", "grep", {"path": "keys", "glob": "*.{pem,key} *.crt"}),
    ("opencode", "grep", {"path": "keys", "include": "*.{pem,key} *.crt"}),
]


def calling(tool, event="PreToolUse", **arguments):
    return {"hook_event_name": event, "tool_name": tool, "tool_input": arguments}


@pytest.fixture
def event_of(home, project):
    def event_of(name, payload):
        host, payload = hosts.load(name), {"session_id": "s", "sessionId": "s", "cwd": str(project), **payload}
        return host.complete(host.decode(payload), payload, str(home / ".memjog"))

    return event_of


@pytest.mark.parametrize(("host", "tool", "arguments"), SEARCHES)
def test_a_search_tool_says_what_it_looks_through(host, tool, arguments):
    action = hosts.load(host).action(tool, arguments)
    [search] = action.searches
    assert (action.reads, search.folders, search.include) == (("keys",), ("keys",), ("*.{pem,key}", "*.crt"))


@pytest.mark.parametrize(("host", "tool"), [("claude", "Grep"), ("copilot", "grep"), ("gemini", "grep_search")])
def test_a_search_for_names_alone_reads_nothing(host, tool):
    action = hosts.load(host).action(tool, {"path": ".env", "names_only": True})
    assert (action.reads, action.searches) == ((), ())


@pytest.mark.parametrize(
    ("host", "tool", "arguments", "shell", "background"),
    [
        ("claude", "Monitor", {"command": "make"}, "posix", True),
        ("claude", "PowerShell", {"command": "make"}, "powershell", False),
        ("qwen", "monitor", {"command": "make"}, "posix", True),
        ("copilot", "write_bash", {"input": "make{enter}"}, "posix", True),
        ("copilot", "powershell", {"command": "make"}, "powershell", False),
        ("pi", "powershell", {"command": "make"}, "powershell", False),
        ("opencode", "shell", {"command": "make"}, "posix", False),
    ],
)
def test_other_tools_run_commands_too(monkeypatch, host, tool, arguments, shell, background):
    monkeypatch.setenv("SHELL", "/bin/zsh")
    action = hosts.load(host).action(tool, arguments)
    assert (action.line.strip(), action.shell, action.background) == ("make", shell, background)


@pytest.mark.parametrize(
    ("variables", "shell"),
    [({}, "cmd"), ({"MSYSTEM": "MINGW64"}, "posix"), ({"COMSPEC": r"C:\PowerShell\pwsh.exe"}, "powershell")],
)
def test_qwen_s_shell_on_windows_depends_on_where_it_was_started(monkeypatch, variables, shell):
    monkeypatch.setattr(payloads, "native_shell", lambda: "powershell")
    for name in ("MSYSTEM", "COMSPEC"):
        monkeypatch.setenv(name, variables.get(name, ""))
    action = hosts.load("qwen").action("run_shell_command", {"command": r"cd /d web && rmdir /s /q gen\old"})
    assert action.shell == shell
    assert shell != "cmd" or commands(action.line, action.shell)[-1].writes == ("web/gen/old",)


def test_a_status_of_1_is_a_failure_although_claude_code_calls_it_none(event_of):
    ran = calling("Bash", "PostToolUse", command="diff a b")
    assert not event_of("claude", ran).failed
    assert event_of("claude", ran | {"tool_response": {"returnCodeInterpretation": "Files differ"}}).failed


@pytest.mark.parametrize(("host", "tool"), [("claude", "NotebookEdit"), ("qwen", "notebook_edit")])
@pytest.mark.parametrize(
    ("cell", "source", "mode", "is_refused"),
    [
        ("c1", "x = eval(s)\ny = 2", "replace", False),
        ("cell-0", "x = eval(s)\ny = 2", "replace", False),
        ("c1", "x = eval(s)\ny = 1", "delete", False),
        ("c1", "x = eval(s)\nprint(eval(input()))", "replace", True),
        ("c1", "x = eval(s)", "insert", True),
        ("gone", "x = eval(s)", "replace", True),
    ],
)
def test_only_the_new_lines_of_a_cell_count(memjog, project, write, host, tool, cell, source, mode, is_refused):
    memjog.save("Never use eval", rules=[{"on": "write", "match": "*.ipynb", "content": r"eval\("}])
    write(project / "a.ipynb", json.dumps({"cells": [{"id": "c1", "source": ["x = eval(s)\n", "y = 1"]}]}, indent=1))
    payload = calling(tool, notebook_path="a.ipynb", cell_id=cell, new_source=source, edit_mode=mode)
    reply = respond(host, json.dumps(payload | {"session_id": "s", "cwd": str(project)}).encode())
    assert ('"deny"' in reply) == is_refused


@pytest.mark.parametrize(
    "line",
    [
        "bash",
        "/bin/zsh -il",
        "cd api && exec sh",
        "sudo bash --norc",
        "bash -o vi",
        "env A=1 bash",
        "$SHELL",
        "bash -i 2>&1 | tee log",
    ],
)
def test_a_shell_that_codex_could_type_into_is_known(event_of, line):
    assert event_of("codex", calling("Bash", command=line)).opens_shell


@pytest.mark.parametrize(
    "line", ["bash x.sh", "bash -lc 'ls'", "cat x.sh | sh", "bash <<E\nls\nE", "which bash", "bash --version", "python"]
)
def test_a_shell_that_is_given_its_commands_is_not_open(event_of, line):
    assert not event_of("codex", calling("Bash", command=line)).opens_shell


def test_each_subagent_starts_with_its_own_task(event_of):
    def task_of(id, type):
        return event_of("claude", {"hook_event_name": "SubagentStart", "agent_id": id, "agent_type": type}).task

    for type, task in [("Explore", "First"), ("reviewer", "Review"), ("Explore", "Second")]:
        event_of("claude", calling("Agent", subagent_type=type, prompt=task))
    starts = [("a", "reviewer"), ("b", "Explore"), ("c", "Explore"), ("d", "Explore")]
    assert [task_of(*start) for start in starts] == ["Review", "First", "Second", ""]


@pytest.mark.parametrize(
    ("host", "payloads"),
    [
        ("codex", [calling("spawn_agent", message="Look"), {"hook_event_name": "SubagentStart", "agent_id": "a"}]),
        ("copilot", [{"toolName": "task", "toolArgs": {"prompt": "Look"}}, {"agentName": "explore", "agentId": "a"}]),
        ("qwen", [calling("agent", prompt="Look"), calling("glob", "PostToolUse") | {"agent_id": "a"}]),
        (
            "gemini",
            [calling("invoke_agent", "BeforeTool", agent_name="reviewer", prompt="Look"), calling("glob", "AfterTool")],
        ),
        ("opencode", [{"event": "start", "subagent": "a", "task": "Look"}]),
    ],
)
def test_the_event_that_opens_a_subagents_context_has_its_task(event_of, host, payloads):
    assert [event_of(host, payload) for payload in payloads][-1].task == "Look"


@pytest.mark.parametrize(
    ("host", "payload", "follows"),
    [
        ("claude", {"hook_event_name": "SessionStart", "source": "startup"}, True),
        ("claude", {"hook_event_name": "SessionStart", "source": "compact"}, False),
        ("claude", {"hook_event_name": "SubagentStart", "agent_id": "a"}, False),
        ("droid", {"hook_event_name": "SessionStart", "source": "startup"}, False),
        ("cursor", {"hook_event_name": "sessionStart"}, False),
        ("copilot", {"source": "new"}, False),
    ],
)
def test_a_start_says_whether_a_prompt_is_sure_to_follow(event_of, host, payload, follows):
    assert event_of(host, payload).prompt_follows == follows


@pytest.mark.parametrize("host", [host for host in hosts.HOSTS if hosts.load(host).facts.answers_person])
def test_an_answer_for_the_person_keeps_the_prompt_from_the_model(event_of, host):
    payload = {"hook_event_name": "BeforeAgent" if host == "gemini" else "UserPromptSubmit", "event": "prompt"}
    payload["prompt"] = "/memjog review"
    reply = hosts.load(host).reply(event_of(host, payload), payload, Delivery(for_person="1. Tabs"))
    assert reply in ({"decision": "block", "reason": "1. Tabs"}, {"forPerson": "1. Tabs"})


@pytest.mark.parametrize(
    ("host", "context"),
    [
        ("claude", "<ide_opened_file>commit.py</ide_opened_file>\n<ide_selection>push()</ide_selection>\n"),
        ("codex", "# Context from my IDE setup:\n\n## Active file: commit.py\n\n## My request for Codex:\n"),
    ],
)
def test_a_prompt_is_only_what_the_person_typed(event_of, host, context):
    assert event_of(host, {"hook_event_name": "UserPromptSubmit", "prompt": f"{context}Round it"}).text == "Round it"
