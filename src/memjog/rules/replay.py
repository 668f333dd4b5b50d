"""What a memory's rules would have done in conversations that are over."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.memory import gates
from memjog.memory.actions import ChangeFiles
from memjog.memory.text import counted
from memjog.rules import explaining
from memjog.rules.calls import Call
from memjog.rules.files import Files
from memjog.rules.judge import Judge, Verdict
from memjog.rules.rule import Rule
from memjog.rules.steps import StepLog

_NOUNS = {"write": "write", "pre-read": "read", "pre-command": "command", "tool": "tool call", "stop": "turn"}
_VERBS = {"block": "refused", "ask": "asked about", "warn": "warned of"}


@dataclass(frozen=True)
class PastBreach:
    """`action` is a short, redacted excerpt, and `cause` says what about it broke the rule."""

    session: str
    host: str
    at: str
    action: str
    cause: str


@dataclass(frozen=True)
class Replay:
    """`judged` counts the actions that the rules' `match` covers. `broken` are those that broke one, newest first."""

    name: str
    conversations: int
    judged: int
    broken: tuple[PastBreach, ...]
    summary: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"broken": [asdict(breach) for breach in self.broken]}


def replay(name: str, rules: Sequence[Rule], streams: Iterable[tuple[Conversation, Iterable[Item], str]]) -> Replay:
    """Each stream is a conversation, what happened in it, and the root of its project."""
    conversations = judged = 0
    broken = []
    rules = list(rules)
    stopped = False
    for conversation, items, root in streams:
        conversations += 1
        for item, verdict in _verdicts(rules, conversation, items, root):
            judged += bool(verdict.breaches or verdict.kept)
            stopped |= bool(verdict.stopped)
            for breach in verdict.breaches[:1]:
                at = datetime.fromtimestamp(item.at or conversation.modified, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
                action = explaining.action(breach) or explaining.excerpt(getattr(item, "text", ""))
                broken.append(PastBreach(conversation.session, conversation.host, at, action, explaining.cause(breach)))
    broken.sort(key=lambda breach: breach.at, reverse=True)
    summary = (
        _summary(rules, len(broken), judged, conversations) + " A pattern ran too long, and was left out." * stopped
    )
    return Replay(name, conversations, judged, tuple(broken), summary)


def _verdicts(
    rules: list[Rule], conversation: Conversation, items: Iterable[Item], root: str
) -> Iterator[tuple[Item, Verdict]]:
    """Only the files that the conversation itself wrote are known. A rule that runs too long is struck out."""
    log, files, branch = StepLog(), Files(conversation.folder, [root]), ""
    for item in items:
        if isinstance(item, Turn):
            branch = item.branch or branch
            if item.is_prompt:
                log.begin_turn()
            if not item.final:
                continue
        depth = int(isinstance(item, ToolCall) and bool(item.subagent))
        facts = {"host": conversation.host, "depth": depth, **({"branch": branch} if branch else {})}
        judge = Judge([rule for rule in rules if _holds(rule.gate, facts) and _holds(rule.guard.gate, facts)], log)
        if isinstance(item, Turn):
            verdict = judge.stop(item.text)
        else:
            files.folder = item.folder or conversation.folder
            verdict = _played(item, judge, files)
        rules[:] = [rule for rule in rules if rule not in verdict.stopped]
        yield item, verdict


def _played(item: ToolCall, judge: Judge, files: Files) -> Verdict:
    for change in item.action.changes if isinstance(item.action, ChangeFiles) else ():
        if change.how == "put" and files.exists(change.path) is None:  # the hosts say so when they replace a file
            files.remember(change.path, None, exists="updated" in item.output or "overwrote" in item.output)
    verdict = judge.before(call := Call(item.action, files))
    if not item.refused:
        judge.after(call, failed=item.failed, output=item.output)
        if not item.failed and (call.named_writes or ">" in call.line):
            call.carry_out()
    return verdict


def _holds(gate: str | None, facts: dict[str, Any]) -> bool:
    return not gate or gates.holds(json.loads(gate), facts)


def _summary(rules: Sequence[Rule], broken: int, judged: int, conversations: int) -> str:
    if not conversations:
        return "There are no past conversations here to try it on."
    kinds, responses = {rule.on for rule in rules}, {rule.do for rule in rules}
    noun = _NOUNS[kinds.pop()] if len(kinds) == 1 else "action"
    verb = "caught" if len(responses) != 1 else "sent back" if noun == "turn" else _VERBS[responses.pop()]
    return f"It would have {verb} {broken:,} of {counted(judged, noun)}, in {counted(conversations, 'conversation')}."
