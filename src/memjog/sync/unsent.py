"""What has changed on this machine since its last sync. The remote is not asked."""

from __future__ import annotations

from memjog.store.caller import Caller
from memjog.store.locks import locked
from memjog.store.reading import is_listing
from memjog.store.workspace import Workspace
from memjog.sync import requests, rounds
from memjog.sync.pairing import Pairing
from memjog.sync.report import Synced
from memjog.sync.repository import Repository
from memjog.sync.scope_map import ScopeMap, prefix_of
from memjog.sync.state import SyncState


def unsent(workspace: Workspace, wait: float = 60) -> list[str]:
    """The names of the memories that were added, changed or removed. It waits for a sync that is under way."""
    home = workspace.home
    everywhere = Workspace(home, caller=Caller("application", "sync"), settings=workspace.settings)
    with locked(requests.place(home, "sync.lock"), wait):
        state = SyncState.load(requests.place(home, ""))
        repository = Repository(requests.place(home, "repository.git"), rounds.remembered(home))
        with everywhere.write_lock():
            scopes = ScopeMap(everywhere, repository, repository.tree(state.commit)).scopes
    pairings = [Pairing(prefix, scope, {}, state, Synced(""), repository.blob_id) for prefix, scope in scopes.items()]
    ours = {pairing.prefix + file: id for pairing in pairings for file, id in pairing.ours.items()}
    held = {pairing.prefix + file for pairing in pairings for file in pairing.held}
    paths = ours.keys() | {path for path in state.base if prefix_of(path) in scopes and path not in held}
    changed = [path for path in paths if ours.get(path) != state.base.get(path) and not is_listing(path)]
    return sorted(path.removeprefix(prefix_of(path)).removesuffix(".md") for path in changed)
