"""Codex: ~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl. Its events hold no injections, as its `response_item`s do."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.extraction.one_shot import Program
from memjog.hosts.codex.hook import action
from memjog.hosts.folders import settings_folder
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.lines import Record, dig, string, text_of, time_of
from memjog.memory.actions import Action, CallTool, RunCommand

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_SCRIPTING = ("exec", "wait", "write_stdin")
"""Tools that only drive others, whose own events follow."""
_REFUSED = r"(?:Command|Tool call) blocked by|(?:\w+ ){1,3}rejected by |aborted by user"
_EXIT_CODE = r'(?:Process exited with code |Exit code: |"exit_code": ?)(-?[0-9]{1,9})'
_DAY = 86_400


def paths(folder: str) -> list[str]:
    return lines.under(settings_folder("codex"), "*sessions", "**", "rollout-*.jsonl")


def recognises(path: str) -> bool:
    kinds = ("session_meta", "event_msg", "response_item")
    return any(record.get("type") in kinds and "payload" in record for record in lines.opening(path))


def conversations(path: str) -> list[Conversation]:
    about = lines.header(path).get("payload")
    if dig(about, "source", "subagent"):
        return []
    session = string(about, "id") or lines.stem(path)
    return [
        Conversation(
            "codex",
            path,
            session,
            partial(_read, path),
            string(about, "cwd"),
            os.path.getmtime(path),
            ("codex", "resume", session),
            origin=string(about, "forked_from_id"),
            subagents=partial(_delegated, path, session, time_of(dig(about, "timestamp"))),
        )
    ]


def _delegated(path: str, session: str, began: float) -> Iterator[ToolCall]:
    """A subagent's file lies among those of the day on which it began."""
    ended = int(os.path.getmtime(path))
    days = [time.strftime("%Y/%m/%d", time.localtime(at)) for at in range(int(began or ended), ended + _DAY, _DAY)]
    folders = {os.path.dirname(path), *(os.path.join(settings_folder("codex"), "sessions", day) for day in days)}
    for file in sorted({os.path.realpath(file) for day in folders for file in lines.under(day, "rollout-*.jsonl")}):
        with suppress(OSError):
            if session in _ancestors(file):
                yield from calls.of_subagent(lines.stem(file), _read(file, ""))


@lru_cache(maxsize=4_096)
def _ancestors(path: str) -> tuple[str, ...]:
    about = lines.header(path).get("payload")
    spawned = dig(about, "source", "subagent", "thread_spawn")
    return (string(about, "session_id"), string(spawned, "parent_thread_id")) if spawned else ()


def _read(path: str, after: str) -> Iterator[Item]:
    """A call is taken from its event, or from its `response_item`s if it has none: it was refused, or Codex is old."""
    about, pending = lines.header(path).get("payload"), calls.PendingCalls()
    folder, branch = string(about, "cwd"), string(about, "git", "branch")
    for record, mark in lines.records(path, after):
        if record is None:
            yield Turn("unreadable")
            continue
        at, payload, kind = time_of(record.get("timestamp")), record.get("payload"), string(record, "payload", "type")
        if turn := _turn(record):
            yield from pending.abandon() if turn.is_prompt else ()
            yield turn.but(mark=mark, at=at, branch=branch)
        elif kind == "item_completed" and (call := _completed(dig(payload, "item"), at, folder)):
            pending.drop(dig(payload, "item", "id"))
            yield call
        elif kind in ("function_call", "custom_tool_call") and dig(payload, "name") not in _SCRIPTING:
            pending.begin(dig(payload, "call_id"), _requested(payload), at, folder)
        elif kind.endswith("_call_output"):
            for call in _answered(payload, pending):
                yield call
                yield from (reply.but(mark=mark, at=at, branch=branch) for reply in _replies(call))
    yield from pending.abandon()


def _turn(record: Record) -> Turn | None:
    event = record.get("payload")
    if record.get("type") == "compacted":
        return speech.summary(string(event, "message"))
    if record.get("type") != "event_msg":
        return None
    if dig(event, "type") == "item_completed":
        kind, content = dig(event, "item", "type"), dig(event, "item", "content")
    else:  # as older versions write it
        kind, content = dig(event, "type"), dig(event, "message")
    if kind in ("UserMessage", "user_message"):
        return speech.person(text_of(content))
    if kind == "Plan" and (plan := string(event, "item", "text")):
        return Turn("plan", plan, interjected=True)
    return speech.agent(text_of(content)) if kind in ("AgentMessage", "agent_message") else None


def _completed(item: object, at: float, folder: str) -> ToolCall | None:
    from urllib.parse import unquote

    kind, status = dig(item, "type"), dig(item, "status")
    failed = {"completed": False, "failed": True}.get(str(status))
    done: Action
    if kind == "CommandExecution":
        done, output = RunCommand(_line(dig(item, "command"))), string(item, "aggregated_output")
        folder = unquote(string(item, "cwd").removeprefix("file://")) or folder
        failed = bool(code) if isinstance(code := dig(item, "exit_code"), int) else failed
    elif kind == "FileChange":
        done, output = action("apply_patch", {"command": _patch(dig(item, "changes"))}), string(item, "stderr")
    elif kind == "McpToolCall":
        arguments = given if isinstance(given := dig(item, "arguments"), dict) else {}
        done = CallTool(f"{string(item, 'server')}/{string(item, 'tool')}", arguments)
        output = text_of(dig(item, "result", "content")) or string(item, "error", "message")
    else:
        return None
    return calls.finished(done, at, folder, output, failed=failed, refused=status == "declined")


def _requested(call: object) -> Action:
    name, arguments = string(call, "name"), lines.parsed(dig(call, "arguments")) or {}
    if name in _SHELLS:
        return RunCommand(_line(arguments.get("cmd") or arguments.get("command")), string(arguments, "workdir"))
    if name == "apply_patch":
        return action(name, {"command": string(call, "input") or string(arguments, "input")})
    namespace = string(call, "namespace")
    return action(f"{namespace.removesuffix('__')}__{name}" if namespace.startswith("mcp__") else name, arguments)


def _answered(result: object, pending: calls.PendingCalls) -> list[ToolCall]:
    output = text_of(dig(result, "output"))
    head, is_framed, rest = output.partition("Output:\n")
    if "Process running with session" in head:  # its event is yet to come
        return []
    code = re.search(_EXIT_CODE, head)
    return pending.end(
        dig(result, "call_id"),
        rest if is_framed and code else string(lines.parsed(output), "output") or output,
        failed=code and code[1] != "0",
        refused=bool(re.match(_REFUSED, output)),
    )


def _replies(call: ToolCall) -> list[Turn]:
    """The person's answers, if the call put questions to them."""
    if not isinstance(call.action, CallTool) or call.action.name != "request_user_input":
        return []
    given, asked = lines.parsed(call.output), lines.maps(call.action.arguments.get("questions"))
    return speech.answers(
        [(string(each, "question"), text_of(dig(given, "answers", string(each, "id"), "answers"))) for each in asked]
    )


def _line(command: object) -> str:
    """The line as the model wrote it, without the shell that Codex puts around it."""
    if not isinstance(command, list):
        return str(command or "")
    words = [str(word) for word in command]
    return words[-1] if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command") else shlex.join(words)


def _patch(changes: object) -> str:
    """An event's changes, as the patch that makes them."""
    parts = []
    for path, change in changes.items() if isinstance(changes, dict) else ():
        if dig(change, "type") == "add":
            parts += [f"*** Add File: {path}", *(f"+{line}" for line in string(change, "content").splitlines())]
        elif dig(change, "type") == "delete":
            parts.append(f"*** Delete File: {path}")
        else:
            moved = [f"*** Move to: {to}"] if (to := string(change, "move_path")) else []
            hunks = re.sub(r"(?m)^@@ .*", "@@", string(change, "unified_diff"))
            parts += [f"*** Update File: {path}", *moved, hunks.removesuffix("\n")]
    return "\n".join(["*** Begin Patch", *parts, "*** End Patch"])


def one_shot() -> Program:
    settings = ["project_doc_max_bytes=0", 'web_search="disabled"']
    settings += [f"mcp_servers.{name}.enabled=false" for name in _servers()]
    options = ["--ephemeral", "--skip-git-repo-check", "--disable", "hooks", "--disable", "shell_tool"]
    options += [word for setting in settings for word in ("-c", setting)]
    return Program(["codex", "exec", *options, "-s", "read-only", "-"], overhead=8_500)


def _servers() -> list[str]:
    """Codex has no switch for all MCP servers at once, and refuses a setting for one that it does not know."""
    import tomllib

    for path in lines.under(settings_folder("codex"), "config.toml"):
        with suppress(OSError, ValueError, TypeError), open(path, "rb") as file:
            return [name for name in tomllib.load(file).get("mcp_servers", ()) if re.fullmatch(r"[\w-]+", name)]
    return []
