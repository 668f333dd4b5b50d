"""What rules would have done in past conversations, so that their cost is known before they are approved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from memjog.memory.record import Memory
from memjog.memory.text import one_line, shorten
from memjog.store.scope import Scope
from memjog.store.workspace import Workspace

if TYPE_CHECKING:
    from memjog.rules.replay import Replay

_SAMPLES = 3


def replays(workspace: Workspace, memories: Mapping[str, tuple[Memory, Scope]], seconds: float) -> dict[str, Replay]:
    """Under the keys of those that have rules. It is empty for a caller that may read no conversation."""
    if not any(memory.rules or memory.surfaces for memory, _ in memories.values()):
        return {}
    from memjog.hosts import past_conversations
    from memjog.rules.compiling import rules_of
    from memjog.rules.replay import replay

    rules = {key: rules_of(memory, scope) for key, (memory, scope) in memories.items()}
    keys = [key for key in rules if rules[key]]
    if not keys or not past_conversations.may_be_read(workspace):
        return {}
    every = [rule for key in keys for rule in rules[key]]
    return dict(zip(keys, replay(every, past_conversations.newest_first(workspace), seconds), strict=True))


def lines(replay: Replay) -> Iterator[str]:
    """Its summary, and a sample from each of the latest few conversations in which a rule was broken."""
    yield replay.summary
    latest = {past.session: past for past in reversed(replay.broken)}
    for past in sorted(latest.values(), key=lambda past: past.at, reverse=True)[:_SAMPLES]:
        yield one_line(f"- {past.at[:10]} {past.ref}: {shorten(past.cause, 200)}")
