"""What memories' rules would have done in conversations that are over."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from memjog.conversations.types import Conversation, Item, ToolCall, Turn
from memjog.memory import gates
from memjog.memory.actions import ChangeFiles
from memjog.memory.text import counted
from memjog.rules import explaining
from memjog.rules.judge import Breach, Verdict
from memjog.rules.kinds import Subject
from memjog.rules.landing import Landing
from memjog.rules.playing import PlayedRun
from memjog.rules.reach import is_about_branches
from memjog.rules.rule import Rule, RuleMemory
from memjog.store.checkout import Checkout
from memjog.store.files import is_inside, memjog_home
from memjog.store.project import find_root

_NOUNS = {"write": "write", "pre-read": "read", "pre-command": "command", "tool": "tool call", "stop": "turn"}
_VERBS = {"block": "refused", "remind": "sent a reminder for", "ask": "asked about", "warn": "warned of"}
_STRONGEST_FIRST = ("block", "remind", "ask", "warn")
_MANY, _LARGE_SHARE = 3, 0.1
"""A rule that blocks in this many conversations, and in this share of them, is likely too broad."""


@dataclass(frozen=True)
class PastBreach:
    """`action` is a short, redacted excerpt, and `cause` says what about it broke the rule.

    `do` is that rule's, and `recall --show` opens `ref` at the action.
    """

    session: str
    host: str
    at: str
    action: str
    cause: str
    do: str
    ref: str


@dataclass(frozen=True)
class Replay:
    """`judged` counts the actions that the rules' `match` covers. `broken` are those that broke one, newest first.

    Of the `conversations` that were read, it `spoke_in` some. Unless it is `complete`, older ones were left for time.
    """

    name: str
    conversations: int
    judged: int
    broken: tuple[PastBreach, ...]
    summary: str
    spoke_in: int = 0
    too_broad: bool = False
    complete: bool = True

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"broken": [asdict(breach) for breach in self.broken]}


def replay(
    rules: Sequence[Rule], streams: Iterable[tuple[Conversation, Iterable[Item]]], seconds: float | None = None
) -> list[Replay]:
    """One for each memory that the rules are of, in one pass. After `seconds`, no more of the streams is read."""
    tallies: dict[RuleMemory, _Tally] = {}
    for rule in rules:
        tallies.setdefault(rule.memory, _Tally()).rules.append(rule)
    deadline = time.monotonic() + (float("inf") if seconds is None else seconds)
    conversations, complete = 0, True
    for conversation, items in streams:
        conversations += 1
        run = _PastRun([rule for rule in rules if rule not in tallies[rule.memory].stopped], conversation)
        for item in items:
            for memory, verdict in _by_memory(run.play(item)).items():
                tallies[memory].add(verdict, conversation, item)
            if time.monotonic() > deadline:
                break
        if time.monotonic() > deadline:
            complete = False
            break
    return [tally.replay(memory.name, conversations, complete=complete) for memory, tally in tallies.items()]


class _PastRun(PlayedRun):
    def __init__(self, rules: Sequence[Rule], conversation: Conversation) -> None:
        super().__init__(rules, conversation.root or conversation.folder)
        self._conversation, self._branch, self._subagent = conversation, "", ""
        self._reminded: set[tuple[str, RuleMemory]] = set()

    def play(self, item: Item) -> Verdict:
        """A reminder that its context has had is kept, and a rule that runs too long is struck out."""
        self._branch = item.branch or self._branch
        self._subagent = item.subagent if isinstance(item, ToolCall) else ""
        self.files.folder = item.folder or self._conversation.folder
        verdict = self._play_call(item) if isinstance(item, ToolCall) else self._play_turn(item)
        reminders = [breach for breach in verdict.breaches if breach.rule.do == "remind"]
        for breach in reminders:
            if (self._subagent, breach.rule.memory) in self._reminded:
                verdict.breaches.remove(breach)
                verdict.kept.append((breach.rule, breach.topic))
        self._reminded |= {(self._subagent, breach.rule.memory) for breach in reminders}
        if verdict.stopped:
            self.rules = [rule for rule in self.rules if rule not in verdict.stopped]
        return verdict

    def _play_turn(self, turn: Turn) -> Verdict:
        if turn.speaker == "summary":  # the conversation was compacted, which begins a new context
            self._reminded = {(subagent, memory) for subagent, memory in self._reminded if subagent}
        is_command = turn.text.startswith(("/memjog", "$memjog"))
        if turn.is_prompt:
            self.begin_turn(by_command=is_command)
        if turn.speaker in ("person", "plan") and not is_command:
            self.hear(turn.text)
        return self.judge_turn(turn.text) if turn.final else Verdict()

    def _play_call(self, item: ToolCall) -> Verdict:
        if isinstance(item.action, ChangeFiles):
            was_there = "updated" in item.output or "overwrote" in item.output  # as the hosts say of a file replaced
            for change in item.action.changes:
                if change.how == "put" and self.files.exists(change.path) is None:
                    self.files.remember(change.path, None, exists=was_there)
        call = self.call(item.action)
        verdict = self.judge(call)
        if not item.refused:
            self.carry_out(call, failed=item.failed, output=item.output)
        return verdict

    def covers(self, rule: Rule, subject: Subject, landing: Landing) -> bool:
        return not rule.memory.scope.project or self.counts(landing)

    def counts(self, landing: Landing) -> bool:
        """Outside the project the disk says whose a folder is. If that is gone, git can only have run in another's."""
        if landing.path is None:
            return True
        if self.is_in_new_repository(landing):
            return False
        if self.root_of(landing.path):
            return True
        if other := find_root(landing.path, memjog_home()):
            return Checkout(other).common == Checkout(self.root).common
        return os.path.exists(landing.path) or not (landing.command and landing.command.program == "git")

    def root_of(self, path: str) -> str | None:
        """A worktree is told by the name that agents give to the folder of them."""
        folder = self.files.folder
        if not is_inside(path, self.root):
            return self.root if is_inside(path, folder) else None
        start = folder if is_inside(path, folder) else self.root
        return path if "worktree" in os.path.relpath(path, start) else self.root

    def branch_at(self, root: str | None) -> str | None:
        return self._branch if root == self.root else None

    def why_off(self, rule: Rule, landing: Landing) -> str:
        facts: dict[str, object] = {"host": self._conversation.host, "depth": 1 if self._subagent else 0}
        if is_about_branches(rule):
            facts["branch"] = self.branch_of(landing)
            if not facts["branch"]:
                return "the branch on which it ran is not known"
        is_open = all(gates.holds(json.loads(gate), facts) for gate in (rule.gate, rule.memory.gate) if gate)
        return "" if is_open else "its gate did not hold"


def _by_memory(verdict: Verdict) -> dict[RuleMemory, Verdict]:
    parts: dict[RuleMemory, Verdict] = {}
    for breach in verdict.breaches:
        parts.setdefault(breach.rule.memory, Verdict()).breaches.append(breach)
    for rule, topic in verdict.kept:
        parts.setdefault(rule.memory, Verdict()).kept.append((rule, topic))
    for rule in verdict.stopped:
        parts.setdefault(rule.memory, Verdict()).stopped.append(rule)
    return parts


@dataclass
class _Tally:
    """What one memory's rules have done so far."""

    rules: list[Rule] = field(default_factory=list)
    judged: int = 0
    broken: list[PastBreach] = field(default_factory=list)
    stopped: list[Rule] = field(default_factory=list)

    def add(self, verdict: Verdict, conversation: Conversation, item: Item) -> None:
        self.stopped += verdict.stopped
        if verdict.breaches or verdict.kept:
            self.judged += 1
        if verdict.breaches:
            breach = min(verdict.breaches, key=lambda breach: _STRONGEST_FIRST.index(breach.rule.do))
            self.broken.append(_past(breach, conversation, item))

    def replay(self, name: str, conversations: int, *, complete: bool) -> Replay:
        broken = sorted(self.broken, key=lambda breach: breach.at, reverse=True)
        spoke_in = len({past.session for past in broken})
        blocked_in = len({past.session for past in broken if past.do == "block"})
        too_broad = blocked_in >= max(_MANY, _LARGE_SHARE * conversations)
        summary = " ".join(self._summary(conversations, spoke_in, too_broad=too_broad, complete=complete))
        return Replay(name, conversations, self.judged, tuple(broken), summary, spoke_in, too_broad, complete)

    def _summary(self, conversations: int, spoke_in: int, *, too_broad: bool, complete: bool) -> Iterator[str]:
        if not conversations:
            yield "There are no past conversations here to try it on."
            return
        kinds, responses = {rule.on for rule in self.rules}, {rule.do for rule in self.rules}
        noun = _NOUNS[kinds.pop()] if len(kinds) == 1 else "action"
        verb = _VERBS[responses.pop()] if len(responses) == 1 else "caught"
        if noun == "turn" and verb != "caught":
            verb = "warned of" if verb == "warned of" else "sent back"
        where = (
            counted(conversations, "conversation")
            if complete
            else f"the newest {counted(conversations, 'conversation')}"
        )
        if self.judged:
            yield f"It would have {verb} {len(self.broken):,} of {counted(self.judged, noun)}, in {where}."
        else:
            yield f"It would have {verb} no {noun} in {where}: none that it is about came up."
        if spoke_in and conversations > 1:
            yield f"That happened in {spoke_in:,} of those conversations."
        if too_broad:
            yield "A rule that blocks so often is likely too broad: narrow it, or make it `remind`."
        if self.stopped:
            yield "A pattern ran too long, and was left out."


def _past(breach: Breach, conversation: Conversation, item: Item) -> PastBreach:
    at = datetime.fromtimestamp(item.at or conversation.modified, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    action = explaining.action(breach) or explaining.excerpt(item.text if isinstance(item, Turn) else "")
    cause = explaining.cause(breach)
    return PastBreach(conversation.session, conversation.host, at, action, cause, breach.rule.do, item.ref)
