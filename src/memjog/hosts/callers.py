"""Who is calling memjog's MCP server or its CLI.

Most hosts tell those neither the session nor the subagent, but all tell the hook. So the hook leaves
a note before such a call and takes it away afterwards. A note holds checksums, never the call's text.
"""

from __future__ import annotations

import json
import os
import re
import sys
import time
from contextlib import suppress
from zlib import crc32

from memjog import hosts
from memjog.errors import MemjogError
from memjog.hosts.payloads import text
from memjog.memory.actions import CallTool, RunCommand
from memjog.runs.events import AfterCall, BeforeCall
from memjog.store import files
from memjog.store.versions import RecordFormat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

    from memjog.runs.events import Event, Origin

_NOTE = RecordFormat({"host": str, "session": str, "agent": str, "at": float})
_LIFETIME_SECONDS = 1_800
"""Long enough for a permission prompt to be answered. A call that is refused there leaves its note behind."""


def note(home: str, event: Event) -> None:
    """Record who makes a call to memjog, or that the call is over. Any other event costs nothing."""
    if not isinstance(event, BeforeCall | AfterCall):
        return
    origin, action = event.origin, event.action
    if isinstance(action, RunCommand) and "memjog" in action.line:
        call = action.line
        what: dict[str, object] = {"words": sorted(_word_marks(call))}
    elif isinstance(action, CallTool) and action.name.startswith("memjog/"):
        call = _own_call(action.name.removeprefix("memjog/"), action.arguments)
        what = {"call": _checksum(call), "folders": [origin.folder, origin.project]}
    else:
        return
    name = _checksum("\n".join([origin.host, origin.session, origin.subagent, event.call_id or call]))
    path = os.path.join(home, "calls", f"{name:08x}.json")
    with suppress(OSError):
        if isinstance(event, AfterCall):
            files.remove(path)
        else:
            who = {"host": origin.host, "session": origin.session, "agent": origin.agent, "id": event.call_id}
            _NOTE.write(path, {**who, **what, "at": time.time()}, durable=False)
            for old in _paths(home):
                if os.path.getmtime(old) < time.time() - _LIFETIME_SECONDS:
                    files.remove(old)


def identify(
    home: str, *, client: str, meta: Mapping[str, Any], tool: str, arguments: Mapping[str, Any]
) -> tuple[str, str, str, list[str]]:
    """The host, session and agent behind an MCP call, and the folders that it works in and was started in.

    Each is given as far as it is known. `client` is the name that it gave.
    """
    words = re.findall("[a-z]+", client.lower())
    host = next((host for host in hosts.HOSTS if host in words or hosts.load(host).facts.client in words), "")
    call_id, call = text(meta, "claudecode/toolUseId", "callId"), _checksum(_own_call(tool, arguments))
    notes = _open_notes(home)
    by_id = [note for note in notes if call_id and note["id"] == call_id]
    # A client that is no known host may be one under another name, so a note just written counts for it.
    by_call = [
        note
        for note in notes
        if note.get("call") == call and (note["host"] == host if host else time.time() - note["at"] < 5)
    ]
    if found := by_id or by_call:
        return *_caller(found[0]), found[0].get("folders", [])
    # With no note the hooks are off. Claude Code's variable goes stale at /clear, but is the best there is.
    session = text(meta, "sessionId") or (text(os.environ, "CLAUDE_CODE_SESSION_ID") if host == "claude" else "")
    return host or client, session, "", []


def in_shell() -> tuple[str, str, str] | None:
    """The host, session and agent whose shell this process runs in, as far as they are known; None for a person's.

    One agent may run inside another, so that both have marked the shell: the note tells which is calling.
    """
    shells = {host: hosts.load(host).facts.shell for host in hosts.HOSTS}
    sessions = {host: text(os.environ, *s.session) for host, s in shells.items() if text(os.environ, *s.marks)}
    if not sessions:
        return None
    notes = [
        note
        for note in _open_notes(files.memjog_home())
        if "words" in note
        and note["host"] in sessions
        and (
            sessions[note["host"]] in ("", note["session"]) or (note["agent"] and shells[note["host"]].subagents_differ)
        )
    ]
    call_id, words = os.environ.get("CODEX_TOOL_CALL_ID"), _word_marks(" ".join(sys.argv[1:]))
    if notes:
        return _caller(min(notes, key=lambda note: (note["id"] != call_id, len(words.difference(note["words"])))))
    host = max(sessions, key=lambda host: shells[host].precedence)
    return host, sessions[host], ""


def started_by_an_agent(home: str, origin: Origin, prompt: str = "memjog") -> bool:
    """In the hook: whether this run was started from an agent's shell, so that its prompt is not the person's.

    That shell's marks are then in the hook's environment. Where the host gives its hook the same marks itself, the sign
    is another run's command, not yet over, that holds the host's name and every word of the prompt.
    """
    facts = hosts.load(origin.host).facts
    marks = {mark for host in hosts.HOSTS for mark in hosts.load(host).facts.shell.marks} - set(facts.shell.in_hooks)
    if any(os.environ.get(mark, "") not in ("", origin.session) for mark in marks):
        return True
    commands = [set(note.get("words", ())) for note in _open_notes(home) if note["session"] != origin.session]
    return any(_word_marks(f"{program} {prompt}") <= words for program in facts.programs for words in commands)


def _open_notes(home: str) -> list[dict[str, Any]]:
    """Newest first."""
    notes = []
    for path in _paths(home):
        with suppress(OSError, MemjogError):
            notes.append(_NOTE.read(path))
    live = [note for note in notes if note.get("at", 0) > time.time() - _LIFETIME_SECONDS]
    return sorted(live, key=lambda note: -note["at"])


def _paths(home: str) -> Iterator[str]:
    folder = os.path.join(home, "calls")
    with suppress(OSError):
        yield from (os.path.join(folder, name) for name in files.children(folder))


def _caller(note: Mapping[str, Any]) -> tuple[str, str, str]:
    return note["host"], note["session"], note["agent"]


def _own_call(tool: str, arguments: Mapping[str, Any]) -> str:
    """Text that is the same whether the hook or the MCP server sees the call."""
    return json.dumps([tool, {key: value for key, value in arguments.items() if value is not None}], sort_keys=True)


def _word_marks(command: str) -> set[int]:
    """A number below 1,024 for each word: enough to tell two commands apart, and too little to recover a secret."""
    return {_checksum(word) & 0x3FF for word in re.findall(r"\w+", command)}


def _checksum(value: str) -> int:
    return crc32(value.encode("utf-8", "replace"))
