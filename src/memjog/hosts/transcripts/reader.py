"""What a host's module `transcripts` provides."""

from typing import Protocol

from memjog.conversations.types import Conversation


class Reader(Protocol):
    """A reader may also have `one_shot() -> Program`, which lets extraction ask that host's model.

    A host that deletes old transcripts by itself has `sweep(path, root) -> Sweep | None`, which is None if the person
    has chosen how long they are kept. `root` is the project's, whose settings may say so.
    """

    def paths(self, folder: str) -> list[str]:
        """Its transcripts, of every project. Settings in the working `folder` may name more places to look."""

    def recognises(self, path: str) -> bool:
        """Whether the file looks like one of its transcripts."""

    def conversations(self, path: str) -> list[Conversation]:
        """Those in the file, less any of subagents. This reads no more than the file's opening."""
