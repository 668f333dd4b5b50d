"""What to mention at an event, in the run's own project and in any other whose files a call has read."""

from __future__ import annotations

import os

from memjog.delivery import concern
from memjog.index.catalog import with_catalog
from memjog.memory.actions import ChangeFiles, ReadFiles
from memjog.rules.calls import Call
from memjog.rules.files import Disk
from memjog.runs.events import AfterCall, Delivery
from memjog.store.files import is_inside

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memjog.delivery.dispatch import Loads
    from memjog.index.catalog import Catalog
    from memjog.memory.actions import Action
    from memjog.rules.sites import Site
    from memjog.runs.events import Event
    from memjog.runs.state import Context


def mention(
    sites: list[Site], event: Event, context: Context, loads: Loads, *, taken: int = 0, hurried: bool = False
) -> Delivery:
    """`taken` is how many bytes of the reply the rules have used."""
    own, *guests = sites
    worktrees = [site.root for site in guests if site.root and own.is_same_project(site.workspace)]
    call = own.call.among(Disk(own.call.files.folder, [*worktrees, *own.call.files.roots])) if worktrees else own.call
    visits = [(own, event, call)]
    if isinstance(event, AfterCall) and not event.failed:
        others = [site for site in guests if site.root not in worktrees]
        visits += [(site, *visit) for site in others for visit in _as_made_there(site, event)]
    told = Delivery()
    for site, its_event, call in visits:
        room = its_event.origin.room - taken - len(told.text.encode())
        told += _mention_at(site, its_event.but(origin=its_event.origin.but(room=room)), call, context, loads, hurried)
    return told


def _mention_at(site: Site, event: Event, call: Call, context: Context, loads: Loads, hurried: bool) -> Delivery:
    def work(catalog: Catalog) -> Delivery:
        if isinstance(event, AfterCall) and concern.is_routine(catalog.glance(), event, call, context):
            return Delivery()
        from memjog.delivery.dispatch import deliver

        with context.tentatively():  # it is done again if the index proves damaged
            return deliver(catalog, event, call, context, loads)

    return with_catalog(site.workspace, site.scopes, work, hurried=hurried, scans=site.scans)


def _as_made_there(site: Site, event: AfterCall) -> Iterator[tuple[AfterCall, Call]]:
    """A call's reads and writes in another project that has memory, as calls of their own."""
    root, absolute = site.root, site.call.files.absolute
    if not root or not any(scope.project and os.path.isdir(scope.folder) for scope in site.scopes):
        return

    def is_there(path: str) -> bool:
        return is_inside(os.path.realpath(absolute(path)), root)

    actions: list[Action] = []
    if changes := [change.but(path=absolute(change.path)) for change in site.call.changes if is_there(change.path)]:
        actions.append(ChangeFiles(tuple(changes)))
    if reads := [absolute(path) for path in site.call.read_paths if is_there(path)]:
        actions.append(ReadFiles(tuple(reads)))
    for action in actions:
        yield event.but(origin=event.origin.but(folder=root), action=action), Call(action, Disk(root, [root]))
