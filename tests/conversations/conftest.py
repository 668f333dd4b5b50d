import json
import os
from datetime import UTC, datetime, timedelta

import pytest

START = datetime(2026, 3, 1, 12, tzinfo=UTC)


def ran(line, output="", fails=False):
    return "Bash", {"command": line}, output, fails


def edited(path):
    return "Edit", {"file_path": str(path), "old_string": "a", "new_string": "b"}, "Done.", False


def _claude(steps, folder, times):
    for number, (step, at) in enumerate(zip(steps, times, strict=False)):
        common = {"cwd": folder, "timestamp": at, "gitBranch": "main"}
        if isinstance(step, tuple):
            name, arguments, output, fails = step
            call = {"type": "tool_use", "id": str(number), "name": name, "input": arguments}
            answer = {"type": "tool_result", "tool_use_id": str(number), "content": output, "is_error": fails}
            yield common | {"type": "assistant", "message": {"content": [call]}}
            yield common | {"type": "user", "message": {"content": [answer]}}
        else:
            role = "assistant" if step.startswith("> ") else "user"
            yield common | {"type": role, "message": {"content": step.removeprefix("> ")}}


def _codex(steps, folder, times, **about):
    yield {"type": "session_meta", "payload": {"cwd": folder} | about}
    for step, at in zip(steps, times, strict=False):
        event = {
            "type": "agent_message" if step.startswith("> ") else "user_message",
            "message": step.removeprefix("> "),
        }
        yield {"type": "event_msg", "timestamp": at, "payload": event}


@pytest.fixture
def talk(home, project):
    """Write a host's transcript. A step is the person's words, the agent's after `> `, or a tool call."""

    def talk(session, *steps, day=0, host="claude", folder=project, **about):
        began = START + timedelta(day)
        times = [(began + timedelta(minutes=n)).isoformat() for n in range(len(steps))]
        if host == "claude":
            path, records = home / f".claude/projects/p/{session}.jsonl", _claude(steps, str(folder), times)
        else:
            path = home / f".codex/sessions/2026/03/01/rollout-{session}.jsonl"
            records = _codex(steps, str(folder), times, id=session, **about)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        os.utime(path, (began.timestamp() + 60 * len(steps),) * 2)
        return path

    return talk


@pytest.fixture
def found(memjog):
    """The sessions that a search gives."""
    return lambda query="", **options: [each.session for each in memjog.conversations.search(query, **options)]


@pytest.fixture
def stored(home):
    """Every byte that memjog keeps, in lower case."""
    return lambda: b"".join(path.read_bytes() for path in (home / ".memjog").rglob("*") if path.is_file()).lower()


@pytest.fixture
def everything_told(memjog):
    """All that recall, handoff, the streams and extraction give of the conversations, in lower case."""
    return lambda: told_by(memjog, all=True)


def told_by(memjog, **options):
    conversations = memjog.conversations
    found = conversations.search(limit=100, **options).results
    told = [
        *found,
        *(conversations.read(each.ref) for each in found),
        *(conversations.handoff(each.session) for each in found),
        *(list(items) for _, items in conversations.streams()),
        *memjog.extraction.questions(past=True),
    ]
    return repr(told).lower()
