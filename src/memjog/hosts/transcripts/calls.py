"""Pairing each tool call with its result, which most hosts record on a later line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from memjog.conversations.types import Item, ToolCall, Turn, with_final_answers
from memjog.hosts.transcripts import speech
from memjog.memory.actions import CallTool, ReadFiles


class PendingCalls:
    """The calls that have no result yet, by the host's ids for them."""

    def __init__(self) -> None:
        self._calls: dict[str, ToolCall] = {}

    def begin(self, id: object, call: ToolCall) -> None:
        self._calls[str(id)] = call

    def end(self, id: object, output: str, *, failed: bool | None, refused: bool = False) -> list[ToolCall]:
        """The call with its result; nothing if its start was not read."""
        if call := self._calls.pop(str(id), None):
            return [finished(call, output, failed=failed, refused=refused)]
        return []

    def drop(self, id: object) -> None:
        self._calls.pop(str(id), None)

    def abandon(self) -> list[ToolCall]:
        """Those that will get no result, since a new prompt or the transcript's end has come."""
        calls, self._calls = list(self._calls.values()), {}
        return calls


def finished(call: ToolCall, output: str, *, failed: bool | None, refused: bool) -> ToolCall:
    """The text of a file that was read is left out. It is most of a transcript, and tells nothing of the call."""
    output = "" if isinstance(call.action, ReadFiles) and not failed else speech.output(output)
    return call.but(output=output, failed=None if refused else failed, refused=refused)


def of_subagent(name: str, items: Iterable[Item]) -> Iterator[Item]:
    """Its calls, and what it concluded. Its `user` is its parent, and not the person."""
    for item in with_final_answers(items):
        if isinstance(item, ToolCall):
            yield item.but(subagent=name)
        elif item.final:
            yield Turn("report", item.text, at=item.at, branch=item.branch, folder=item.folder)


def with_reports(items: Iterable[Item], *delegations: str) -> Iterator[Item]:
    """For a host that gives what a subagent concluded as the result of a call of one of these tools."""
    for item in items:
        yield item
        if not isinstance(item, ToolCall) or not isinstance(item.action, CallTool):
            continue
        if item.action.name in delegations and item.output and item.failed is False:
            yield Turn("report", item.output, at=item.at, branch=item.branch, folder=item.folder)
