"""The one way to a conversation's text. Whatever reads one gets it from here, and so need not think about privacy.

The gate lets through only the conversations of the caller's project, and none that is forgotten or excluded. Within
one it leaves out what was done in an excluded place, masks purged texts, and redacts what was said.

A tool call keeps its secrets, since a rule must be judged on what really ran. `passages` gives the form of it that
may be shown or stored.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from memjog.conversations import passages
from memjog.conversations.privacy import Unwanted
from memjog.conversations.projects import Projects
from memjog.conversations.transcripts import OnFault, Transcripts, newest_first
from memjog.conversations.types import SPOKEN, Conversation, Item, Passage, Synopsis, ToolCall, Turn
from memjog.errors import DeniedError, MemjogError
from memjog.memory.actions import ChangeFiles, ReadFiles, RunCommand
from memjog.memory.frozen import Frozen
from memjog.store.project import file_label
from memjog.store.stays import Stay
from memjog.store.workspace import Workspace

_PATH_IN_A_LINE = re.compile(r"""(?<![^\s"'=<>(])(?:[A-Za-z]:[/\\]|\$\{?HOME\}?|[~/]|\.\.)[^\s"';|&<>()]{0,400}""")
_DIGESTS = ("summary", "report", "title")
"""These may tell of any part of a conversation."""


class Gate:
    """For one operation. It lets through the workspace's project, that of each of `also`, or with `everywhere` all."""

    def __init__(
        self, workspace: Workspace, transcripts: Transcripts, *, everywhere: bool = False, also: Sequence[Synopsis] = ()
    ) -> None:
        if everywhere and workspace.caller.is_model:
            raise DeniedError("An agent can search only its own project's conversations. Leave `--all` out.")
        self.workspace, self.transcripts, self._everywhere = workspace, transcripts, everywhere
        self.projects, self.unwanted = Projects(workspace), Unwanted(workspace.home)
        self.projects.note_checkouts()
        self._also = {about.key for about in also}
        self._wanted = [Stay.of(workspace.project)] if workspace.project else []
        self._wanted += [owner for about in also for owner in self._owners(about)]
        self._is_wanted = cache(lambda owner: any(map(owner.is_of, self._wanted)))

    def refresh(self) -> None:
        """Take in what has been forgotten or purged since the gate was made."""
        self.unwanted = Unwanted(self.workspace.home)

    def admits(self, about: Synopsis) -> bool:
        """As far as can be told without reading it: `opened` may yet find it to be a copy of a forgotten one."""
        return (self._everywhere or about.key in self._also or self.is_here(about)) and not self.is_private(about)

    def is_here(self, about: Synopsis) -> bool:
        """Outside any project, that is the conversations that took place in this very folder."""
        if owners := self._owners(about):
            return all(map(self._is_wanted, owners))
        if self.workspace.project or not about.folder:
            return False
        return self.projects.real_path(about.folder) == self.projects.real_path(self.workspace.folder or os.sep)

    def is_private(self, about: Synopsis) -> bool:
        if self.unwanted.forgotten.includes(about):
            return True
        return self._has_exclusions and self.projects.is_excluded(about.folder, self._owners(about))

    def conversations(self, on_fault: OnFault) -> Iterator[Conversation]:
        """Those that it lets through, newest first. A file is opened only when its turn comes."""
        for conversation in newest_first(self.transcripts, self.workspace.folder or "", on_fault):
            try:
                admitted = self.opened(conversation)
            except (OSError, MemjogError) as error:
                on_fault(error)
                continue
            if admitted:
                yield admitted

    def opened(self, conversation: Conversation) -> Conversation | None:
        """The conversation as it may be read, or None if it may not."""
        about = Synopsis.of(conversation)
        self.projects.note(about.folder, about.touched)
        if not self.admits(about):
            return None
        if self.unwanted.forgotten.signs and self.unwanted.is_forgotten(about, passages.opening(conversation)):
            return None

        @cache
        def has_strayed() -> bool:
            return any(self._is_elsewhere(item, about) for item in conversation.items())

        def let_through(items: Iterable[Item]) -> Iterator[Any]:
            for item in items:
                is_digest = isinstance(item, Turn) and item.speaker in _DIGESTS
                if not self._has_exclusions or not (self._is_elsewhere(item, about) or (is_digest and has_strayed())):
                    yield self._cleaned(item)

        owners = self._owners(about)
        return replace(
            conversation,
            read=lambda after: let_through(conversation.read(after)),
            subagents=lambda: let_through(conversation.subagents()),
            root=owners[0].root if owners else about.folder,
        )

    def passages(self, item: Item, root: str) -> list[Passage]:
        """What may be shown or stored of an item that it has let through."""
        found = passages.of(item, root)
        return found if isinstance(item, Turn) else self.unwanted.masked_passages(found)

    def stored(self, about: Synopsis, kept: Sequence[Passage]) -> list[Passage]:
        """What may still be read of passages that were stored earlier; nothing if the conversation is private."""
        if self.is_private(about) or self.unwanted.is_forgotten(about, passages.opening_of(kept)):
            return []
        allowed = list(kept)
        if self._has_exclusions:
            allowed = [passage for passage in kept if not self._was_elsewhere(passage, about)]
        if len(allowed) < len(kept):
            allowed = [passage for passage in allowed if passage.kind not in _DIGESTS]
        return self.unwanted.masked_passages(allowed)

    def project_id(self, about: Synopsis) -> str:
        owners = self._owners(about)
        return owners[0].project if len(owners) == 1 else ""

    def checkout(self, about: Synopsis) -> str:
        """The root of the checkout in which it took place, if that is still there and still of the same project."""
        owners = self._owners(about)
        return owners[0].root if len(owners) == 1 and self.projects.is_at(owners[0].root, owners[0]) else ""

    @property
    def _has_exclusions(self) -> bool:
        return bool(self.workspace.settings.recall_exclude)

    def _owners(self, about: Synopsis) -> list[Stay]:
        owners = self.projects.owners(about.folder, about.touched, about.session)
        if not owners and about.project and not os.path.isdir(about.folder):
            # An archived one may be older than any record of its folder.
            return [Stay(about.root, about.project, remote=about.remote)]
        if about.remote and all(self.projects.came_later(owner, about.touched, about.remote) for owner in owners):
            return [Stay(about.folder, file_label(about.remote), remote=about.remote)]
        return owners

    def _cleaned(self, item: Item) -> Item:
        if isinstance(item, ToolCall):
            if self.unwanted.has_texts:
                return item.but(action=self._masked(item.action), output=self.unwanted.masked(item.output))
            return item
        # Masked before it is cut, and again after it is redacted, as the purged memory was.
        text = self.unwanted.masked(passages.cleaned(self.unwanted.masked(item.text), "person"))
        if text == item.text:
            return item
        from memjog.redaction import MARKER

        return item.but(text=text, redactions=max(0, text.count(MARKER) - item.text.count(MARKER)))

    def _masked(self, value: Any) -> Any:
        """An action, or a part of one, with no purged text in any of its strings."""
        if isinstance(value, str):
            return self.unwanted.masked(value)
        if isinstance(value, Frozen):
            return value.but(**{key: self._masked(getattr(value, key)) for key in value._fields})
        if isinstance(value, dict):
            return {key: self._masked(each) for key, each in value.items()}
        return type(value)(map(self._masked, value)) if isinstance(value, list | tuple) else value

    def _is_elsewhere(self, item: Item, about: Synopsis) -> bool:
        """Whether it was said or done in an excluded place, or names a file there."""
        return self._any_excluded(item.folder, _paths(item) if isinstance(item, ToolCall) else [], about)

    def _was_elsewhere(self, passage: Passage, about: Synopsis) -> bool:
        named = [] if passage.kind in SPOKEN else _PATH_IN_A_LINE.findall(passage.text)
        return self._any_excluded(passage.folder, named, about)

    def _any_excluded(self, folder: str, paths: Iterable[str], about: Synopsis) -> bool:
        folder = folder or about.folder
        expanded = (os.path.expanduser(re.sub(r"^\$\{?HOME\}?", "~", path.replace("\0", ""))) for path in paths)
        places = [folder, *(os.path.join(folder, path) for path in expanded)]
        return any(
            self.projects.is_excluded(place, self.projects.owners(place, about.touched))
            for place in places
            if place != about.folder
        )


def _paths(call: ToolCall) -> list[str]:
    action = call.action
    if isinstance(action, RunCommand):
        return [*filter(None, [action.folder]), *_PATH_IN_A_LINE.findall(action.line)]
    if isinstance(action, ChangeFiles):
        return [change.path for change in action.changes]
    return list(action.paths if isinstance(action, ReadFiles) else action.reads)
