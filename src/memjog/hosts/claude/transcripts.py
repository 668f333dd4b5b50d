"""Claude Code: ~/.claude/projects/<folder>/<session>.jsonl, and its subagents' in <session>/subagents/."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial

from memjog.conversations.types import Conversation, Item, Sweep, ToolCall, Turn
from memjog.extraction.one_shot import ROLE, Program
from memjog.formats.source import settings_in
from memjog.hosts.claude.hook import action
from memjog.hosts.claude.rewinds import is_prompt
from memjog.hosts.folders import settings_folder
from memjog.hosts.transcripts import calls, lines, speech
from memjog.hosts.transcripts.forks import Tree
from memjog.hosts.transcripts.lines import Record, dig, mapping, maps, string, text_of, time_of

_ASIDES = ("isSidechain", "isMeta", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_TITLES = {"summary": "summary", "ai-title": "aiTitle"}
_REJECTED = "The user doesn't want to"
_REFUSED = (
    rf"{_REJECTED}|PreToolUse:\S* hook |Hook PreToolUse|Permission (?:to use|for this) |Claude requested permissions"
    r"|<tool_use_error>(?:Sibling tool call errored|Cancelled)|\[Request interrupted by user for tool use"
)
_NOISE = (
    *(b'"data":{"type":"%s_progress"' % source for source in (b"bash", b"hook", b"mcp")),
    b'{"type":"file-history-snapshot","messageId"',
    b'{"type":"api-request',
)
"""A third of a transcript's lines."""
_MANAGED_SETTINGS = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
    "C:/Program Files/ClaudeCode/managed-settings.json",
)
_TREE = Tree("uuid", "parentUuid", is_prompt)
_PLAN = "Implement the following plan:"
_AFTER_A_RECAP = "If you need specific details from before"


def paths(folder: str) -> list[str]:
    return lines.under(settings_folder("claude"), "projects", "*", "*.jsonl")


def recognises(path: str) -> bool:
    return any(
        "parentUuid" in record
        or record.get("type") == "queue-operation"
        or (record.get("type") in ("user", "assistant") and isinstance(record.get("message"), dict))
        for record in lines.opening(path)
    )


def conversations(path: str) -> list[Conversation]:
    first = next((record for record, _ in lines.records(path) if record and record.get("cwd")), {})
    if first.get("isSidechain") and lines.stem(path).startswith("agent-"):
        return []
    session, folder = lines.stem(path), string(first, "cwd")
    return [
        Conversation(
            "claude",
            path,
            session,
            partial(_read_whole, path, folder),
            folder,
            os.path.getmtime(path),
            ("claude", "--resume", session),
            subagents=partial(_delegated, path, folder),
        )
    ]


def _subagent_paths(path: str) -> list[str]:
    return lines.under(path.removesuffix(".jsonl"), "subagents", "**", "agent-*.jsonl")


def _delegated(path: str, folder: str) -> Iterator[Item]:
    for file in _subagent_paths(path):
        yield from calls.of_subagent(lines.stem(file).removeprefix("agent-"), _read_subagent(file, folder))


def _read_subagent(path: str, folder: str) -> Iterator[Item]:
    pending = calls.PendingCalls()
    for record, _ in lines.records(path, noise=_NOISE):
        if record:
            yield from _calls(record, folder, pending)
            yield from (_placed(turn, record) for turn in _turns(record | {"isSidechain": False}))
    yield from pending.abandon()


def _read_whole(path: str, folder: str, after: str) -> Iterator[Item]:
    """A title that the person gave comes last, and so wins, although the host goes on writing its own."""
    if _subagent_paths(path):
        yield from _read(path, folder, after, with_subagents=False)
    else:
        yield from calls.with_reports(_read(path, folder, after, with_subagents=True), "Agent", "Task")
    for record, _ in lines.holding(path, b'"custom-title"'):
        yield from speech.title(string(record, "customTitle"))


def _read(path: str, folder: str, after: str, *, with_subagents: bool) -> Iterator[Item]:
    pending, queue, previous = calls.PendingCalls(), _TypedAhead(), after
    seen = {""}
    for record, mark in _TREE.records(path, after, _NOISE):
        if record is None:
            yield Turn("unreadable")
            continue
        if record.get("type") == "progress":  # where some versions repeat what a subagent does
            if with_subagents and dig(record, "data", "type") == "agent_progress":
                inner = {"message": dig(record, "data", "message", "message"), "isSidechain": True}
                yield from _calls(record | inner | {"agentId": dig(record, "data", "agentId")}, folder, pending)
            continue
        seen.add(string(record, "uuid"))
        if string(record, "leafUuid") not in seen:  # a title may be recorded in another conversation's file
            continue
        yield from _calls(record, folder, pending)
        for turn in queue.follow(record) or _turns(record):
            if turn.is_prompt:
                yield from pending.abandon()
                yield from (typed.but(mark=previous) for typed in queue.overtaken_by(turn))
            yield _placed(turn, record, mark)
        previous = mark
    yield from pending.abandon()
    yield from (typed.but(mark=previous) for typed in queue.waiting)


def _placed(turn: Turn, record: Record, mark: str = "") -> Turn:
    at, folder, branch = time_of(record.get("timestamp")), string(record, "cwd"), string(record, "gitBranch")
    return turn.but(mark=mark, at=at, folder=folder, branch=branch)


def _calls(record: Record, folder: str, pending: calls.PendingCalls) -> Iterator[ToolCall]:
    for block in maps(dig(record, "message", "content")):
        if block.get("type") == "tool_use":
            call = ToolCall(
                action(string(block, "name"), mapping(block, "input")),
                time_of(record.get("timestamp")),
                string(record, "cwd") or folder,
                subagent=(string(record, "agentId") or "subagent") if record.get("isSidechain") else "",
                branch=string(record, "gitBranch"),
            )
            pending.begin(block.get("id"), call)
        elif block.get("type") == "tool_result":
            output, is_error = text_of(block.get("content")), bool(block.get("is_error"))
            is_denied = dig(record, "permissionDecision", "decision") == "reject" or record.get("toolDenialKind")
            refused = is_error and bool(is_denied or re.match(_REFUSED, output) or speech.is_our_refusal(output))
            failed = is_error or _has_failed(mapping(record, "toolUseResult"))
            yield from pending.end(block.get("tool_use_id"), output, failed=failed, refused=refused)


def _has_failed(result: Record) -> bool | None:
    """Of a call that is not marked as an error. None if it goes on in the background."""
    if any(result.get(key) for key in ("backgroundTaskId", "timeoutMs", "isAsync")):
        return None
    return bool(result.get("returnCodeInterpretation"))


def _turns(record: Record) -> list[Turn]:
    kind, content = string(record, "type"), dig(record, "message", "content")
    turns: list[Turn | None] = []
    if kind in _TITLES:
        return speech.title(string(record, _TITLES[kind]))
    if record.get("isCompactSummary") and not record.get("isSidechain"):
        turns = [speech.summary(text_of(content).partition(_AFTER_A_RECAP)[0])]
    elif kind == "assistant" and not _is_aside(record) and dig(record, "message", "model") != "<synthetic>":
        turns = [speech.agent(text_of(content))]
    elif kind == "user" and not _is_aside(record):
        results = [block for block in maps(content) if block.get("type") == "tool_result"]
        if not results:
            return _prompt(text_of(content))
        turns = [turn for block in results for turn in _replies(block, dig(record, "toolUseResult", "answers"))]
        turns += speech.feedback(text_of(content))
    return [turn for turn in turns if turn]


def _prompt(text: str) -> list[Turn]:
    """What is recorded as a prompt may be the agent's own plan, or a slash command in the host's tags."""
    if text.startswith(_PLAN):
        plan, _, feedback = text.removeprefix(_PLAN).partition("\nUser feedback on this plan:")
        return [Turn("plan", plan.partition(_AFTER_A_RECAP)[0].strip()), *speech.feedback(feedback)]
    name = re.search(r"<command-name>/?([^<\s]+)", text) if text.lstrip().startswith("<command-") else None
    if name:
        words = text.partition("<command-args>")[2].partition("</command-args>")[0].strip()
        # The host's own commands, such as /clear, put their name first and set the agent to nothing.
        text = f"/{name[1]} {words}" if words or not text.lstrip().startswith("<command-name>") else ""
    turn = speech.person(text)
    return [turn] if turn else []


def _replies(result: Record, answers: object) -> list[Turn]:
    """What the person typed on rejecting a call or on being asked. A tool's own output starts with neither."""
    text = text_of(result.get("content"))
    if not text.startswith((_REJECTED, "Permission for this tool use")):
        return speech.answers(answers.items() if isinstance(answers, dict) else speech.listed_answers(text))
    words = text.partition("the user said:")[2].partition("\n\nNote: The user's next message")[0]
    if words.lstrip().startswith(("The user wants to clarify", "The user has indicated")):  # the host's words
        return speech.answers(re.findall(r'(?m)^- "(.*)"\n +Answer: (.*)', words))
    return speech.feedback(words)


def _is_aside(record: Record) -> bool:
    return (
        any(record.get(key) for key in _ASIDES)
        or dig(record, "origin", "kind") not in (None, "human")
        or record.get("commandMode") not in (None, "prompt")
        or record.get("promptSource") == "system"
    )


class _TypedAhead:
    """What the person types while the agent works, as corrections often are.

    It is queued, and then taken back (`popAll`), made the next prompt (`dequeue`) or shown to the agent at once
    (`remove`). Of the last, some versions keep no other record, and others add an attachment.
    """

    def __init__(self) -> None:
        self._queued: list[Turn | None] = []
        self._shown: list[str] = []
        self._is_moving = False

    @property
    def waiting(self) -> list[Turn]:
        return [turn for turn in self._queued if turn]

    def follow(self, record: Record) -> list[Turn]:
        """What this record shows the agent to have been told."""
        attached = mapping(record, "attachment")
        if attached.get("type") == "queued_command":
            is_aside = _is_aside(record) or _is_aside(attached)
            return self._attached(None if is_aside else self._said(attached.get("prompt"), record))
        operation = record.get("operation") if record.get("type") == "queue-operation" else None
        if operation == "enqueue":
            self._queued.append(None if _is_aside(record) else self._said(record.get("content"), record))
        elif operation == "popAll":
            self._queued.clear()
        elif operation in ("dequeue", "remove") and self._queued:
            turn, self._is_moving = self._queued.pop(0), operation == "dequeue"
            if turn and operation == "remove":
                self._shown.append(turn.text)
                return [turn]
        return []

    def _attached(self, turn: Turn | None) -> list[Turn]:
        if not turn:
            return []
        if turn.text in self._shown:
            self._shown.remove(turn.text)
            return []
        self._queued = [None if queued and queued.text == turn.text else queued for queued in self._queued]
        return [turn]

    def overtaken_by(self, prompt: Turn) -> list[Turn]:
        """Those whose fate is not recorded, once a prompt has come that is not from the queue."""
        was_moving, self._is_moving, self._shown = self._is_moving, False, []
        if was_moving:
            return []
        overtaken, self._queued = self.waiting, []
        return [turn for turn in overtaken if turn.text != prompt.text]

    @staticmethod
    def _said(content: object, record: Record) -> Turn | None:
        turn = next((turn for turn in _prompt(text_of(content)) if turn.speaker == "person"), None)
        if turn and re.fullmatch(r"/[\w:-]+", turn.text):  # if it is for the agent, it is recorded again when it runs
            return None
        return turn and turn.but(interjected=True, at=time_of(record.get("timestamp")))


def sweep(path: str, root: str) -> Sweep | None:
    projects = os.path.dirname(os.path.dirname(path))
    own = [os.path.join(root, ".claude", name) for name in ("settings.json", "settings.local.json")]
    files = [os.path.join(os.path.dirname(projects), "settings.json"), *own, *_MANAGED_SETTINGS]
    return None if any("cleanupPeriodDays" in settings_in(file) for file in files) else Sweep(projects, days=30)


def one_shot() -> Program:
    """`--safe-mode` turns off hooks, MCP and CLAUDE.md, and unlike `--bare` keeps the login."""
    options = ["--safe-mode", "--tools", "", "--no-session-persistence", "--system-prompt", ROLE, "--model", "haiku"]
    return Program(["claude", "-p", *options], {"CLAUDECODE": ""}, overhead=500)
