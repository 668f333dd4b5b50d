"""What a briefing says of past conversations. It goes by runs' records, and never opens their index."""

from __future__ import annotations

import json
import time
from contextlib import suppress

from memjog.memory.text import counted
from memjog.runs import frame
from memjog.runs.state import About

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.recipient import Recipient
    from memjog.runs.events import Origin
    from memjog.store.workspace import Workspace

_RECENT_SECONDS = 4 * 3_600
_MOST_RUNS = 20
_SEARCHABLE = "Past conversations here, with any agent, can be searched: {}."


def searchable(recipient: Recipient) -> list[str]:
    if not _may_recall(recipient.workspace):
        return []
    tool = "`search_memory` with past=true"  # no other system's tool has that argument
    return [_SEARCHABLE.format(tool if recipient.worded(tool) == tool else "`memjog recall` in a shell")]


def by_another_host(workspace: Workspace, origin: Origin) -> list[str]:
    """A line if another host has worked in this project in the last few hours."""
    if not workspace.project or not _may_recall(workspace):
        return []
    now, is_latest = time.time(), True
    for _, (_, changed, state) in zip(range(_MOST_RUNS), workspace.storage.runs.recorded(About.key), strict=False):
        if now - changed > _RECENT_SECONDS:
            break
        with suppress(ValueError, AttributeError, KeyError):
            run = json.loads(state or "{}")
            if run["project"] != workspace.project.root or run.get("idle") or run["session"] == workspace.session:
                continue
            if run["host"] not in ("", origin.host):
                command = f"{origin.command} continue" if origin.command else "memjog handoff"
                if not is_latest:
                    command += f" {run['session']}"
                return [frame.line(f"{run['host']} worked here {_ago(now - changed)}. `{command}` carries on from it.")]
            is_latest = False
    return []


def _may_recall(workspace: Workspace) -> bool:
    settings, caller = workspace.settings, workspace.caller
    if not settings.recall or caller.role == "application" or caller.scopes is not None:
        return False
    if not settings.recall_exclude:
        return True
    from memjog.conversations.projects import Projects

    return not Projects(workspace).is_here_excluded()


def _ago(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return f"{counted(minutes, 'minute') if minutes < 90 else counted(round(minutes / 60), 'hour')} ago"
