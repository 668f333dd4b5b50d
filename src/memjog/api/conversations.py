"""Past conversations, with the hosts' readers handed to the layer below them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Unpack

from memjog import hosts
from memjog.api.access import Access, Target
from memjog.conversations import erasing, excerpts, refs, searching, streams
from memjog.conversations.gate import Gate
from memjog.conversations.results import Excerpt, Handoff, Recollection
from memjog.conversations.types import Conversation, Item, OnProgress
from memjog.delivery import past_conversations
from memjog.errors import DeniedError
from memjog.hosts import transcripts
from memjog.memory.periods import period
from memjog.runs import frame
from memjog.store import faults
from memjog.store.workspace import Workspace


class Conversations:
    """What the person and their agents said and did, on every host. Each call first reads what is new.

    An agent sees its own project's only, and an application none. With `seconds`, a call stops reading after that long,
    answers from the newest conversations, and says how many are unread.
    """

    def __init__(self, access: Access) -> None:
        self._access = access

    def search(
        self,
        query: str = "",
        *,
        all: bool = False,
        since: str | None = None,
        until: str | None = None,
        host: str | None = None,
        file: str | None = None,
        commits: bool = False,
        limit: int = 10,
        seconds: float | None = None,
        progress: OnProgress | None = None,
        **target: Unpack[Target],
    ) -> Recollection:
        """Best first, or with no query newest first. `all` searches every project's, and `commits` the log too."""
        gate = Gate(self._workspace(target), transcripts, everywhere=all)
        request = searching.Request(query, period(since, until), host or "", file or "", commits, limit)
        found = searching.search(gate, request, seconds, progress)
        if host and host not in hosts.readers():
            return found.but(notes=(*found.notes, f"memjog cannot read the conversations of {host}."))
        return found

    def read(
        self, ref: str, *, uncut: bool = False, progress: OnProgress | None = None, **target: Unpack[Target]
    ) -> Excerpt:
        """The passage that a result's `ref` names, with the turns around it. A session's id names its start.

        With `uncut` there are more of those turns, and none is shortened.
        """
        workspace, ref = self._workspace(target), ref.strip()
        if refs.is_of_item(ref):
            gate = Gate(workspace, transcripts, everywhere=not workspace.caller.is_model)
            return excerpts.at_item(gate, ref, uncut=uncut)
        gate = Gate(workspace, transcripts)
        if ref.startswith(refs.OF_COMMIT):
            from memjog.conversations import commits

            return commits.excerpt(searching.root_of(workspace), ref, gate.unwanted)
        return searching.excerpt(gate, ref, progress, uncut=uncut)

    def handoff(
        self,
        conversation: str | None = None,
        *,
        seconds: float | None = None,
        progress: OnProgress | None = None,
        **target: Unpack[Target],
    ) -> Handoff:
        """What an agent needs to carry on from the conversation of this session, by default the latest other one.

        A host's name means the latest with that host.
        """
        from memjog.conversations import handoff

        gate = Gate(self._workspace(target), transcripts)
        about, passages, notes = searching.to_carry_on(gate, conversation, seconds, progress)
        root = gate.checkout(about) or searching.root_of(gate.workspace)
        state = handoff.state(about, [each._replace(text=frame.defused(each.text)) for each in passages], root)
        text = past_conversations.handed_over(map(gate.unwanted.masked, state), whole=bool(about.modified))
        return Handoff(about.session, about.host, text, notes)

    def forget(self, conversation: str, **target: Unpack[Target]) -> list[str]:
        """Erase a conversation and its copies from all that memjog keeps, for good, and return their sessions.

        The host's own transcript is left alone.
        """
        workspace = self._access.workspace(target)
        workspace.require_person("forget a conversation")
        return erasing.forget(Gate(workspace, transcripts), conversation)

    def streams(self, **target: Unpack[Target]) -> Iterator[tuple[Conversation, Iterator[Item]]]:
        """This project's conversations whose transcripts still exist, newest first, and all that happened in each.

        Each is read when its turn comes. What was said is redacted, but a tool call is not.
        """
        workspace = self._workspace(target)
        return streams.streams(Gate(workspace, transcripts), partial(faults.log, workspace.home, "conversations"))

    def tidy(self, **target: Unpack[Target]) -> None:
        """Drop what the settings no longer allow memjog to keep. This reads no transcript."""
        erasing.tidy(self._access.workspace(target), transcripts)

    def _workspace(self, target: Target) -> Workspace:
        caller = self._access.caller
        if caller.role == "application" or caller.scopes is not None:
            raise DeniedError("An application cannot read the person's conversations.")
        workspace = self._access.workspace(target)
        if not workspace.settings.recall:
            erasing.tidy(workspace, transcripts)  # the setting may have been changed by hand
            raise DeniedError("Recall of conversations is turned off. `memjog config recall true` turns it on.")
        return workspace
