"""What the hook keeps up besides answering, when a context begins or a turn begins or ends. A tool call has none."""

from __future__ import annotations

from memjog.runs.events import Compact, Prompt, Stop, opens_context
from memjog.store import stays, suggest_runs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.runs.events import Event
    from memjog.store.workspace import Workspace


def before_answering(workspace: Workspace, event: Event) -> None:
    settings, origin = workspace.settings, event.origin
    if (settings.extract_model or settings.recall_archive) and isinstance(event, Prompt | Stop | Compact):
        from memjog.extraction import queue

        queue.notice(workspace, event)
    if isinstance(event, Prompt) and not origin.subagent:
        suggest_runs.end(workspace, origin.host, origin.session)
    if opens_context(event):
        workspace.settle()
        if workspace.project:
            stays.note(workspace.home, stays.Stay.of(workspace.project), origin.session)


def sync_in_background(workspace: Workspace, event: Event) -> str:
    """Returns a line for the person, at a run's start, if the last sync failed."""
    opens = opens_context(event)
    if not workspace.settings.auto_sync or not (opens or isinstance(event, Stop)):
        return ""
    if event.origin.subagent or workspace.is_read_only:
        return ""
    from memjog.sync import requests

    _, failure = requests.last_ending(workspace.home)
    requests.ask(workspace.home, requests.FETCH if opens else requests.SEND)
    return "memjog: The last sync did not finish. `memjog doctor` says why." if failure and opens else ""
