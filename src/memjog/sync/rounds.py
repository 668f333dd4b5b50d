"""A sync: fetch, merge and push, again if another machine pushed in between."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from memjog.approvals.policy import writing
from memjog.errors import InvalidError, MemjogError
from memjog.store import files, known_folders
from memjog.store.caller import Caller
from memjog.store.git import GitError
from memjog.store.locks import locked
from memjog.store.project import Project
from memjog.store.versions import DamagedError, RecordFormat
from memjog.store.workspace import Workspace
from memjog.store.writer import Batch
from memjog.sync import remotes, requests
from memjog.sync.pairing import Pairing
from memjog.sync.purged import PurgedTexts
from memjog.sync.removals import Choice
from memjog.sync.report import Synced
from memjog.sync.repository import BRANCH, Blob, Repository, is_damaged, start_afresh
from memjog.sync.scope_map import ScopeMap, prefix_of
from memjog.sync.state import SyncState

_MARK = "memjog.json"
REPOSITORY_FORMAT = RecordFormat()
"""Of the mark at the repository's top, and so of its layout. Raising its version would lock older machines out."""
_REMOTE = RecordFormat({"remote": str}, advice="Name the remote again: `memjog sync REMOTE`.")
_BOILERPLATE = r"(?i)(readme|licen[cs]e)(\.\w+)?|\.git\w+"
_ROUNDS = 5
_WAIT_SECONDS = 60


def remembered(home: str) -> str:
    return str(_REMOTE.read(os.path.join(home, "sync", "remote.json")).get("remote", ""))


def sync(workspace: Workspace, remote: str, removals: Choice | None = None) -> Synced:
    """The remote is remembered once it has answered and proved fit. How a sync with it ended is kept for `doctor`."""
    try:
        report = _sync(workspace, remote, removals)
    except MemjogError as error:
        with suppress(DamagedError):
            if remote == remembered(workspace.home):
                requests.note_ending(workspace.home, str(error))
        raise
    requests.note_ending(workspace.home, report.unfinished)
    return report


def _sync(workspace: Workspace, remote: str, removals: Choice | None) -> Synced:
    folder = os.path.join(workspace.home, "sync")
    copy, report = os.path.join(folder, "repository.git"), Synced(remotes.shown(remote))

    def attempt() -> None:
        repository = Repository(copy, remote)
        branches = repository.fetch()
        _check_fit(repository, branches, report.remote)
        _REMOTE.write(os.path.join(folder, "remote.json"), {"remote": remote})
        _Rounds(workspace, folder, repository, report, removals).run(branches.get(BRANCH, ""))

    with locked(os.path.join(folder, "sync.lock"), _WAIT_SECONDS):
        for repairs_left in (2, 1, 0):  # a damaged copy is made anew with SHA-1, which the remote may not use
            try:
                attempt()
                break
            except GitError as error:
                if not (repairs_left and _repair(copy, remote, error, report)):
                    received = " What it had for this machine has arrived." if report.received else ""
                    raise MemjogError(
                        f"The sync with {report.remote} did not finish, and nothing is lost.{received}"
                        f"\n{remotes.advice(str(error), remote)}\n{error}"
                    ) from None
    report.notes = list(dict.fromkeys(report.notes))
    return report


def _repair(copy: str, remote: str, error: GitError, report: Synced) -> bool:
    """Make this machine's copy of the repository anew, if that is where the fault lies."""
    if remotes.uses_another_hash(str(error)):
        start_afresh(copy, "sha256" if Repository(copy, remote).hash_name == "sha1" else "sha1")
    elif is_damaged(copy):
        start_afresh(copy, "sha1")
        report.notes.append(f"{copy} was damaged, and has been fetched again from the remote.")
    else:
        return False
    return True


def _check_fit(repository: Repository, branches: Mapping[str, str], remote: str) -> None:
    """A slip of the finger must not push private memory to a team's code."""
    commits = [branches[BRANCH]] if BRANCH in branches else list(branches.values())
    for commit in commits:
        tree = repository.tree(commit)
        if _MARK in tree:
            with suppress(DamagedError):
                REPOSITORY_FORMAT.parse(repository.read([tree[_MARK].id]).get(tree[_MARK].id), remote)
        elif not all(re.fullmatch(_BOILERPLATE, path) for path in tree):
            raise InvalidError(f"{remote} holds other files, so nothing was synced. Use an empty, private repository.")


class _Rounds:
    def __init__(
        self, workspace: Workspace, folder: str, repository: Repository, report: Synced, removals: Choice | None
    ) -> None:
        self._root = workspace.project.root if workspace.project else ""
        # What arrives was approved, or written by the person, on the machine that it comes from.
        self._workspace = Workspace(workspace.home, caller=Caller("application", "sync"), settings=workspace.settings)
        self._folder, self._repository, self._report = folder, repository, report
        self._removals = removals
        try:
            self._state = SyncState.load(folder)
        except DamagedError as error:
            self._state = SyncState()
            report.notes.append(str(error))

    def run(self, tip: str) -> None:
        for attempts_left in reversed(range(_ROUNDS)):
            report = self._report  # of an earlier round, only what arrived still holds
            report.sent, report.conflicts, report.refused, report.unconfirmed = [], [], [], []
            self._catch_up(tip)
            changes = self._merge(tip)
            if not changes:
                break
            try:
                self._push(tip, changes)
                break
            except GitError:
                tip, tried = self._repository.fetch().get(BRANCH, ""), tip
                if tip == tried or not attempts_left:
                    raise

    def _catch_up(self, tip: str) -> None:
        """Learn what became of the last push, and whether the remote still has the history that was merged."""
        state = self._state
        state.close_push(arrived=bool(tip and state.pushing) and self._repository.descends(tip, state.pushing))
        if state.commit not in ("", tip) and not (tip and self._repository.descends(tip, state.commit)):
            state.base = {}
            self._report.notes.append("The remote's history is not the one last seen, so nothing counts as removed.")
        state.commit = tip

    def _merge(self, tip: str) -> dict[str, bytes | None]:
        """Land what the remote has changed, and return what it lacks."""
        tree = self._repository.tree(tip)
        with writing(self._workspace) as batch:
            assert batch.history
            left_by_a_kill = batch.history.edits(self._state.landing)
            self._state.close_landing(left_by_a_kill, self._repository.blob_id)
            scope_map = ScopeMap(self._workspace, self._repository, tree)
            self._report.notes += scope_map.notes
            self._learn_choices()
            pairings = self._pair(batch, scope_map, tree)
            blobs = self._repository.read(id for pairing in pairings for id in pairing.needs())
            purged = PurgedTexts(self._workspace.home, batch.history, self._repository, tree)
            self._receive(batch, pairings, blobs, purged)
            changes = {path: data for pairing in pairings for path, data in pairing.outgoing(blobs, purged)}
            changes |= purged.save()
        changes |= {path: data for path, data in scope_map.aliases.items() if path not in tree}
        if changes and _MARK not in tree:
            changes[_MARK] = REPOSITORY_FORMAT.dump({})
        return changes

    def _learn_choices(self) -> None:
        """Once its proposal is settled, either way, the remote's version has been seen, and ours is the newer."""
        for path, (theirs, proposal) in list(self._state.offered.items()):
            if not os.path.exists(proposal):
                self._state.agree(path, theirs)
                del self._state.offered[path]

    def _pair(self, batch: Batch, scope_map: ScopeMap, tree: Mapping[str, Blob]) -> list[Pairing]:
        theirs: dict[str, dict[str, Blob]] = defaultdict(dict)
        known: dict[str, list[str]] = defaultdict(list)
        for path, blob in tree.items():
            prefix = prefix_of(path)
            theirs[prefix][path.removeprefix(prefix)] = blob
        for path in self._state.base:
            prefix = prefix_of(path)
            known[prefix].append(path.removeprefix(prefix))
        pairings = [
            Pairing(p, scope, theirs[p], self._state, self._report, self._repository.blob_id)
            for p, scope in scope_map.scopes.items()
        ]
        losses = sum(pairing.find_losses(batch, known[pairing.prefix]) for pairing in pairings)
        for pairing in pairings:
            pairing.weigh_losses(losses, self._removals)
        return pairings

    def _receive(self, batch: Batch, pairings: list[Pairing], blobs: Mapping[str, bytes], purged: PurgedTexts) -> None:
        """An undo reaches only this project and what belongs to none, so each other project gets a step of its own."""
        here = self._root and Project(self._root, self._workspace.home).id  # an alias may just have changed it
        groups: dict[str, list[Pairing]] = defaultdict(list)
        for pairing in pairings:
            groups["" if pairing.scope.project == here else pairing.scope.project].append(pairing)
        for _, group in sorted(groups.items(), reverse=True):
            if purged.news:
                for pairing in group:
                    pairing.forget_purged(batch, blobs, purged)
                batch.commit("sync")
            for pairing in group:
                pairing.make_room(batch, blobs)
            batch.commit("move")
            for pairing in group:
                pairing.receive(batch, blobs, purged)
            self._land(batch)
            for pairing in group:
                pairing.note_received()
        held = {pairing.prefix + file for pairing in pairings for file in pairing.held}
        settled = [self._state.offered.pop(path)[1] for path in self._state.offered.keys() - held]
        self._state.save(self._folder)
        for pairing in pairings:
            known_folders.note_refilled(self._workspace.home, pairing.scope)
        for proposal in settled:  # the two sides have come to agree by themselves
            files.remove(proposal)

    def _land(self, batch: Batch) -> None:
        assert batch.history
        if edits := batch.edits:
            self._state.landing = batch.history.next_step()
            self._state.save(self._folder)
            batch.commit("sync")
        self._state.close_landing(edits, self._repository.blob_id)

    def _push(self, tip: str, changes: Mapping[str, bytes | None]) -> None:
        state = self._state
        state.pushing = self._repository.commit(tip, changes)
        state.pushed = {p: self._repository.blob_id(data) for p, data in changes.items() if prefix_of(p)}
        state.save(self._folder)
        self._repository.push(state.pushing)
        state.close_push(arrived=True)
        state.save(self._folder)
