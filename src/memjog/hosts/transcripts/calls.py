"""Pairing each tool call with its result, which most hosts record on a later line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from memjog.conversations.types import Item, ToolCall
from memjog.hosts.transcripts import speech
from memjog.memory.actions import Action, ReadFiles


class PendingCalls:
    """The calls that have no result yet, by the host's ids for them."""

    def __init__(self) -> None:
        self._calls: dict[str, tuple[Action, float, str, str]] = {}

    def begin(self, id: object, action: Action, at: float, folder: str, subagent: str = "") -> None:
        self._calls[str(id)] = action, at, folder, subagent

    def end(self, id: object, output: str, *, failed: bool | None, refused: bool = False) -> list[ToolCall]:
        """The call with its result; nothing if its start was not read."""
        if not (begun := self._calls.pop(str(id), None)):
            return []
        action, at, folder, subagent = begun
        return [finished(action, at, folder, output, failed=failed, refused=refused, subagent=subagent)]

    def drop(self, id: object) -> None:
        self._calls.pop(str(id), None)

    def abandon(self) -> list[ToolCall]:
        """Those that will get no result, since a new prompt or the transcript's end has come."""
        return [call for id in list(self._calls) for call in self.end(id, "", failed=None)]


def finished(
    action: Action, at: float, folder: str, output: str, *, failed: bool | None, refused: bool, subagent: str = ""
) -> ToolCall:
    """The text of a file that was read is left out. It is most of a transcript, and tells nothing of the call."""
    output = "" if isinstance(action, ReadFiles) and not failed else speech.output(output)
    return ToolCall(action, at, folder, output, None if refused else failed, refused, subagent)


def of_subagent(name: str, items: Iterable[Item]) -> Iterator[ToolCall]:
    """Only its calls, since its `user` is its parent and not the person."""
    return (item.but(subagent=name) for item in items if isinstance(item, ToolCall))
