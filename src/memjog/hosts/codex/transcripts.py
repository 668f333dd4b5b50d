"""Codex: ~/.codex/sessions/YYYY/MM/DD/rollout-*.jsonl. Its events hold no injections, as its `response_item`s do."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from urllib.parse import unquote

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.extraction.one_shot import Program
from memjog.hosts.codex import rollouts
from memjog.hosts.codex.hook import action
from memjog.hosts.codex.prompts import request_in
from memjog.hosts.folders import settings_folder
from memjog.hosts.payloads import native_shell
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.lines import Record, dig, mapping, string, text_of, time_of
from memjog.memory.actions import Action, CallTool, RunCommand
from memjog.store.checkout import remote_address

_SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_SCRIPTING = ("exec", "wait", "write_stdin")
"""Tools that only drive others, whose own events follow."""
_REFUSED = r"(?:Command|Tool call) blocked by|(?:\w+ ){1,3}rejected by |aborted by user"
_EXIT_CODE = r'(?:Process exited with code |Exit code: |"exit_code": ?)(-?[0-9]{1,9})'
_FOLDER = r"<environment_context>\s*(?:<cwd>|Current working directory: )([^<\n]+)"
_DAY = 86_400


def paths(folder: str) -> list[str]:
    return rollouts.current(rollouts.under(settings_folder("codex"), "*sessions", "**"))


def recognises(path: str) -> bool:
    kinds = ("session_meta", "event_msg", "response_item")
    return any(
        (record.get("type") in kinds and "payload" in record) or record.get("record_type") == "state"
        for record in lines.opening(path)
    )


def conversations(path: str) -> list[Conversation]:
    about = rollouts.about(path)
    if dig(about, "source", "subagent"):
        return []
    session = string(about, "id") or lines.stem(path)
    folder = string(about, "cwd") or _folder_told_to_the_model(path)
    url = string(about, "git", "repository_url")
    return [
        Conversation(
            "codex",
            path,
            session,
            partial(_read_whole, path, session, folder),
            folder,
            os.path.getmtime(path),
            ("codex", "resume", session),
            origin=string(about, "forked_from_id"),
            subagents=partial(_delegated, path, session),
            remote=remote_address(url, folder) if url and (url + folder).isprintable() else "",
        )
    ]


def _folder_told_to_the_model(path: str) -> str:
    """The oldest files record it nowhere else."""
    for record in lines.opening(path):
        if found := re.match(_FOLDER, text_of(record.get("content")).lstrip()):
            return found[1].strip()
    return ""


def _delegated(path: str, session: str) -> Iterator[Item]:
    """A subagent's file lies among those of the day on which it began."""
    ended = int(os.path.getmtime(path))
    first = next((record for record, _ in rollouts.records(path, "") if record), {})
    began = int(time_of(first.get("timestamp"))) or ended
    days = [time.strftime("%Y/%m/%d", time.localtime(at)) for at in range(began, ended + _DAY, _DAY)]
    folders = {os.path.dirname(path), *(os.path.join(settings_folder("codex"), "sessions", day) for day in days)}
    for file in sorted({os.path.realpath(file) for day in folders for file in rollouts.under(day)}):
        with suppress(OSError):
            if session in _ancestors(file):
                own = _read(file, string(rollouts.about(file), "cwd"), lines.records(file))
                yield from calls.of_subagent(lines.stem(file), own)


@lru_cache(maxsize=4_096)
def _ancestors(path: str) -> tuple[str, ...]:
    about = rollouts.about(path)
    spawned = dig(about, "source", "subagent", "thread_spawn")
    return (string(about, "session_id"), string(spawned, "parent_thread_id")) if spawned else ()


def _read_whole(path: str, session: str, folder: str, after: str) -> Iterator[Item]:
    yield from _read(path, folder, rollouts.records(path, after))
    for index in lines.under(settings_folder("codex"), "session_index.jsonl"):
        yield from speech.title(_titles(index, os.path.getsize(index)).get(session, ""))


@lru_cache(maxsize=1)
def _titles(index: str, size: int) -> dict[str, str]:
    """Each thread's latest name. The index only grows, so its `size` tells whether it has changed."""
    return {string(entry, "id"): string(entry, "thread_name") for entry, _ in lines.records(index)}


def _read(path: str, folder: str, records: Iterable[tuple[Record | None, str]]) -> Iterator[Item]:
    branch, pending = string(rollouts.about(path), "git", "branch"), calls.PendingCalls()
    turn_in = _turn_in_event if rollouts.has_events(path) else _turn_in_request
    for record, mark in records:
        if record is None:
            yield Turn("unreadable")
            continue
        payload = mapping(record, "payload") or record
        at = time_of(record.get("timestamp"))
        if record.get("type") == "turn_context":
            folder = string(payload, "cwd") or folder
        turn = speech.summary(string(payload, "message")) if record.get("type") == "compacted" else turn_in(payload)
        if turn:
            if turn.is_prompt:
                yield from pending.abandon()
            yield turn.but(mark=mark, at=at, folder=folder, branch=branch)
        else:
            for call in _calls(payload, at, folder, branch, pending):
                yield call
                yield from (reply.but(mark=mark, at=at, folder=folder, branch=branch) for reply in _replies(call))
    yield from pending.abandon()


def _calls(payload: Record, at: float, folder: str, branch: str, pending: calls.PendingCalls) -> list[ToolCall]:
    """A call is taken from its event, or from its `response_item`s if it has none: it was refused, or Codex is old."""
    kind = string(payload, "type")
    if kind == "item_completed":
        done = _completed(payload.get("item"), at, folder)
        if done:
            pending.drop(dig(payload, "item", "id"))
        return [call.but(branch=branch) for call in done]
    if kind in _CALLS and payload.get("name") not in _SCRIPTING:
        pending.begin(payload.get("call_id"), ToolCall(_requested(payload), at, folder, branch=branch))
    return _answered(payload, pending) if kind.endswith("_call_output") else []


def _turn_in_event(event: Record) -> Turn | None:
    if event.get("type") == "item_completed":
        kind, content = dig(event, "item", "type"), dig(event, "item", "content")
    else:  # as older versions write it
        kind, content = event.get("type"), event.get("message")
    if kind in ("UserMessage", "user_message"):
        return speech.person(request_in(text_of(content)))
    if kind in ("AgentMessage", "agent_message"):
        return speech.agent(text_of(content))
    plan = string(event, "item", "text") if kind == "Plan" else ""
    return Turn("plan", plan, interjected=True) if plan else None


def _turn_in_request(item: Record) -> Turn | None:
    if item.get("role") == "user":
        return speech.person(request_in(text_of(item.get("content"))))
    if item.get("role") == "assistant":
        return speech.agent(text_of(item.get("content")))
    return None


def _completed(item: object, at: float, folder: str) -> list[ToolCall]:
    """The call that an event tells of, if it tells of one."""
    kind, status, code = dig(item, "type"), dig(item, "status"), dig(item, "exit_code")
    failed = bool(code) if isinstance(code, int) else {"completed": False, "failed": True}.get(str(status))
    done: Action
    if kind == "CommandExecution":
        done, output = _command(dig(item, "command")), string(item, "aggregated_output")
        folder = _path_in(string(item, "cwd")) or folder
    elif kind == "FileChange":
        done, output = action("apply_patch", {"command": _patch(mapping(item, "changes"))}), string(item, "stderr")
    elif kind == "McpToolCall":
        done = CallTool(f"{string(item, 'server')}/{string(item, 'tool')}", mapping(item, "arguments"))
        output = text_of(dig(item, "result", "content")) or string(item, "error", "message")
    else:
        return []
    return [calls.finished(ToolCall(done, at, folder), output, failed=failed, refused=status == "declined")]


def _path_in(place: str) -> str:
    """A folder may be given as a URL, in which a Windows drive comes after a slash."""
    return unquote(re.sub(r"^file://(?:/(?=[A-Za-z]:))?", "", place)) if place.startswith("file://") else place


def _requested(call: object) -> Action:
    name, arguments = string(call, "name"), lines.parsed(dig(call, "arguments")) or {}
    if dig(call, "type") == "local_shell_call":
        name, arguments = "shell", mapping(call, "action")
    if name in _SHELLS:
        folder = string(arguments, "workdir") or string(arguments, "working_directory")
        return _command(arguments.get("cmd") or arguments.get("command")).but(folder=folder)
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


def _command(command: object) -> RunCommand:
    """The line as the model wrote it, without the shell that Codex puts around it."""
    if not isinstance(command, list):
        return RunCommand(str(command or ""), shell=native_shell())
    words = [str(word) for word in command]
    if len(words) > 2 and words[-2] in ("-lc", "-c", "-Command"):
        return RunCommand(words[-1], shell="powershell" if words[-2] == "-Command" else "posix")
    return RunCommand(shlex.join(words))


def _patch(changes: Record) -> str:
    """An event's changes, as the patch that makes them."""
    parts = []
    for path, change in changes.items():
        if dig(change, "type") == "add":
            parts += [f"*** Add File: {path}", *(f"+{line}" for line in string(change, "content").splitlines())]
        elif dig(change, "type") == "delete":
            parts.append(f"*** Delete File: {path}")
        else:
            to = string(change, "move_path")
            moved = [f"*** Move to: {to}"] if to else []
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
