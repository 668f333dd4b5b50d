"""`memjog-hook HOST`: a host's payload on stdin, its reply on stdout, and exit status 0 whatever happens.

This runs on every tool call, so it and all that it imports keep to cheap standard modules.
"""

from __future__ import annotations

import gc
import json
import os
import sys

from memjog import hosts
from memjog.delivery.dispatch import deliver, note_turn
from memjog.errors import MemjogError
from memjog.formats.links import with_links
from memjog.hosts import callers
from memjog.index.catalog import with_catalog
from memjog.store import files
from memjog.store.project import find_root
from memjog.store.settings import Settings, load_settings
from memjog.store.workspace import Caller, Workspace, as_label, is_read_only_process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.events import Delivery, Event


def main() -> None:
    gc.disable()  # the process is over in milliseconds, and collecting would take a tenth of them
    try:
        data = sys.stdin.buffer.read()
        if not os.environ.get("MEMJOG_HOOKS_OFF"):
            sys.stdout.write(respond(sys.argv[1] if len(sys.argv) > 1 else "", data))
            sys.stdout.flush()
    except BaseException as error:  # noqa: BLE001 - a fault in memjog must never stop the agent
        from memjog.store import faults

        faults.log(files.memjog_home(), " ".join(["hook", *sys.argv[1:2]]), error)
    finally:
        os._exit(0)  # an orderly shutdown would take a tenth of the hook's time, and nothing is left open


def respond(name: str, data: bytes) -> str:
    """The reply to a payload, in ASCII, so that no locale can spoil it."""
    host = hosts.load(name)
    payload = json.loads(data.decode("utf-8", "replace").removeprefix("\ufeff"))
    if not isinstance(payload, dict) or not (event := host.decode(payload)):
        return ""
    event.loads = lambda path: host.loads(path, event.project or event.folder)
    delivery = _command_result(event) or answer(event)
    if not delivery.hold:
        callers.note(files.memjog_home(), event)
    reply = host.reply(payload, delivery)
    return json.dumps(reply) + "\n" if reply else ""


def _command_result(event: Event) -> Delivery | None:
    if not event.prompt.startswith(("/memjog", "$memjog")):
        return None
    from memjog.fronts.hook import slash

    return slash.answer(event, answer)


def answer(event: Event) -> Delivery:
    home, complaint = files.memjog_home(), ""
    if event.kind == "turn" and not event.begins:
        return note_turn(home, event)
    try:
        settings = load_settings(home)
    except MemjogError as error:
        settings, complaint = Settings(), f"memjog is running on its default settings. {error}"
    event.folder = event.folder or event.project or os.getcwd()
    event.agent = as_label(event.agent or os.environ.get("MEMJOG_AGENT", ""))
    workspace = Workspace(
        home,
        _place_of_work(event, home),
        profile=as_label(os.environ.get("MEMJOG_PROFILE", "")),
        agent=event.agent,
        session=event.session,
        caller=Caller("agent", event.host, read_only=is_read_only_process()),
        settings=settings,
    )
    if settings.extract_model and event.kind in ("prompt", "stop", "compact"):
        from memjog.extraction import queue

        queue.notice(workspace, event)
    if workspace.project and event.begins:
        workspace.project.settle()
    scopes = with_links(workspace, workspace.scopes)
    delivery = with_catalog(workspace, scopes, lambda catalog: deliver(catalog, event), hurried=True)
    if complaint and event.begins and delivery.text:
        delivery.notice = f"{complaint} {delivery.notice}".strip()
    return delivery


def _place_of_work(event: Event, home: str) -> str:
    """A shell that steps out to /tmp is still at work on the project that it was started in, and an agent
    that was started above its repositories is at work on the one whose file it touches.
    """
    paths = [*event.writes, *event.reads] if event.kind in ("before", "after") else []
    touched = [os.path.dirname(os.path.join(event.folder, path.replace("\0", ""))) for path in paths[:1]]
    others = [folder for folder in (event.project, *touched) if folder and folder != event.folder]
    if not others or find_root(event.folder, home):
        return event.folder
    return next((folder for folder in others if find_root(folder, home)), event.project or event.folder)
