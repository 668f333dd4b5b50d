"""Archiving straight from the transcripts, for the background worker. It makes no index."""

from __future__ import annotations

import os
from collections.abc import Callable

from memjog.conversations import archive, reading
from memjog.conversations.indexing import Transcripts, Visible
from memjog.conversations.types import Conversation
from memjog.errors import MemjogError
from memjog.store.workspace import Workspace


def archive_all(
    workspace: Workspace, transcripts: Transcripts, folder: str, on_fault: Callable[[Exception], object]
) -> None:
    """Every project's conversations that the archive lacks or that have gone on. A fault in one holds up no other."""
    if not (workspace.settings.recall and workspace.settings.recall_archive):
        return
    visible = Visible(workspace, everywhere=True)
    for host, path in transcripts.files(folder):
        try:
            for conversation in transcripts.opened(host, path) if os.path.isfile(path) else ():
                _archive(conversation, visible)
        except (OSError, MemjogError) as error:
            on_fault(error)


def _archive(conversation: Conversation, visible: Visible) -> None:
    workspace, about = visible.workspace, reading.unread(conversation)
    if visible.admits(about) and not archive.has(workspace.home, about, conversation.modified):
        about, passages = reading.read(conversation, about, [], visible.projects, visible.unwanted)
        with workspace.write_lock():
            if visible.unwanted.is_current():
                archive.keep(workspace.home, about, passages)
