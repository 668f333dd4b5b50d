"""A project's past conversations, for whatever can also do without them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from memjog.conversations.gate import Gate
from memjog.conversations.streams import streams
from memjog.conversations.types import Conversation, Item
from memjog.hosts import transcripts
from memjog.store import faults
from memjog.store.workspace import Workspace


def may_be_read(workspace: Workspace) -> bool:
    caller = workspace.caller
    return bool(workspace.settings.recall) and caller.role != "application" and caller.scopes is None


def newest_first(workspace: Workspace) -> Iterator[tuple[Conversation, Iterator[Item]]]:
    """As the gate lets them through; none if the caller may not read them."""
    if may_be_read(workspace):
        yield from streams(Gate(workspace, transcripts), partial(faults.log, workspace.home, "conversations"))
