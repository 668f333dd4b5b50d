"""`memjog-hook HOST`: a host's payload on stdin, its reply on stdout, and exit status 0 whatever happens.

This runs on every tool call, so it and all that it imports keep to cheap standard modules.
"""

from __future__ import annotations

import gc
import json
import os
import sys

from memjog import hosts, responding
from memjog.fronts import restart_if_ascii
from memjog.hosts import callers
from memjog.hosts.workspaces import open_workspace
from memjog.rules.calls import call_of
from memjog.runs.events import (
    AfterCall,
    BeforeCall,
    Compact,
    Delivery,
    ModelCalled,
    Prompt,
    Start,
    opens_context,
    with_room_for_briefing,
)
from memjog.sources.host_files import LoadedFiles
from memjog.sources.links import with_links
from memjog.store import files
from memjog.store.caller import Caller
from memjog.store.project import find_root
from memjog.store.runs import RunFiles
from memjog.store.settings import usable_settings
from memjog.store.workspace import as_label, is_read_only_process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memjog.runs.events import Event
    from memjog.store.scope import Scope
    from memjog.store.workspace import Workspace


def main() -> None:
    gc.disable()  # the process is over in milliseconds, and collecting would take a tenth of them
    name, reply = "".join(sys.argv[1:2]), ""
    try:
        restart_if_ascii()
        data = sys.stdin.buffer.read()
        if not os.environ.get("MEMJOG_HOOKS_OFF"):
            reply = respond(name, data)
    except BaseException as error:  # noqa: BLE001 - a fault in memjog must never stop the agent
        from memjog.store import faults

        faults.log(files.memjog_home(), " ".join(["hook", *sys.argv[1:2]]), error)
    finally:
        try:
            print(reply or hosts.load(name).facts.silence, end="", flush=True)
        finally:
            os._exit(0)  # an orderly shutdown would take a tenth of the hook's time, and nothing is left open


def respond(name: str, data: bytes) -> str:
    """The reply to a payload, in ASCII, so that no locale can spoil it."""
    host = hosts.load(name)
    payload = json.loads(data.decode("utf-8", "replace").removeprefix("\ufeff"))
    event = host.decode(payload) if isinstance(payload, dict) else None
    if not event:
        return ""
    home = files.memjog_home()
    event = host.complete(event, payload, home)
    started_in = event.origin.project or event.origin.folder

    def respond_to(event: Event) -> Delivery:
        return answer(home, event, lambda path: host.loads(path, started_in))

    if isinstance(event, Prompt) and event.text.startswith(("/memjog", "$memjog")):
        delivery = _answer_command(event, respond_to)
    else:
        delivery = sum(map(respond_to, [*host.missed(event, home), event]), Delivery())
    if delivery.ask or not delivery.hold:
        callers.note(home, event)
    reply = host.reply(event, payload, delivery)
    return json.dumps(reply) + "\n" if reply else ""


def answer(home: str, event: Event, loads: Callable[[str], bool]) -> Delivery:
    if isinstance(event, ModelCalled | Compact):
        from memjog.rules.reminders import take_note

        take_note(RunFiles(home), event)
    if isinstance(event, ModelCalled) and not event.prompted:
        return Delivery()
    event, workspace = _placed(event, home)
    loaded = LoadedFiles(workspace, event.origin.host, loads)

    def typed(since: float) -> list[str]:
        from memjog.fronts.hook.typed import typed_since

        return typed_since(event.origin, since)

    if isinstance(event, BeforeCall | AfterCall) and not opens_context(event):
        return responding.respond(workspace, _scopes_of, event, loaded, typed, hurried=True)
    from memjog.fronts.hook import chores

    chores.before_answering(workspace, event)
    delivery = responding.respond(workspace, _scopes_of, event, loaded, typed, hurried=True)
    return delivery + Delivery(notice=chores.sync_in_background(workspace, event))


def _answer_command(event: Prompt, respond_to: Callable[[Event], Delivery]) -> Delivery:
    from memjog.fronts.hook import slash

    result = slash.answer(event, respond_to)
    if not result:
        return respond_to(event)
    if result.for_person:  # the prompt goes no further, so the model can be told nothing with it
        return result
    result += respond_to(ModelCalled(event.origin, prompted=True, by_command=True))
    if event.opens:  # the command may be the run's first prompt, which brings the briefing
        result += respond_to(Start(event.origin, resumed=True))
    return result


def _placed(event: Event, home: str) -> tuple[Event, Workspace]:
    """The event with what its payload left open, and the workspace that it happened in."""
    origin, facts, settings = event.origin, hosts.load(event.origin.host).facts, usable_settings(home)
    agent = as_label(origin.agent or os.environ.get("MEMJOG_AGENT", ""))
    origin = origin.but(folder=origin.folder or origin.project or os.getcwd(), agent=agent, command=facts.command)
    event = with_room_for_briefing(event.but(origin=origin), settings.briefing_characters, facts.room)
    caller, folder = Caller("agent", origin.host, read_only=is_read_only_process()), _place_of_work(event, home)
    return event, open_workspace(home, folder, caller, agent=agent, session=origin.session, settings=settings)


def _scopes_of(workspace: Workspace) -> list[Scope]:
    return with_links(workspace, workspace.delivered_scopes)


def _place_of_work(event: Event, home: str) -> str:
    """A shell that steps out to /tmp is still at work on the project that it was started in, and an agent
    that was started above its repositories is at work on the one whose file it touches.
    """
    origin, call = event.origin, call_of(event, ()) if isinstance(event, BeforeCall | AfterCall) else None
    paths = [*call.named_writes, *call.named_reads] if call else []
    touched = [os.path.dirname(os.path.join(origin.folder, path.replace("\0", ""))) for path in paths[:1]]
    others = [folder for folder in (origin.project, *touched) if folder and folder != origin.folder]
    if not others or find_root(origin.folder, home):
        return origin.folder
    return next((folder for folder in others if find_root(folder, home)), origin.project or origin.folder)
