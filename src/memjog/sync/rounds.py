"""A sync: fetch, merge and push, again if another machine pushed in between."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from memjog.errors import InvalidError, MemjogError
from memjog.store import files
from memjog.store.git import GitError
from memjog.store.locks import locked
from memjog.store.project import Project
from memjog.store.workspace import Caller, Workspace
from memjog.store.writer import Batch, writing
from memjog.sync import remotes
from memjog.sync.layout import Layout, prefix_of
from memjog.sync.ledger import Ledger
from memjog.sync.pairing import Pairing
from memjog.sync.report import Synced
from memjog.sync.repository import BRANCH, Blob, Repository, blob_id

_MARK = "memjog.json"
_BOILERPLATE = r"(?i)(readme|licen[cs]e)(\.\w+)?|\.git\w+"
_ROUNDS = 5
_WAIT_SECONDS = 60


def remembered(home: str) -> str:
    return str(files.read_record(os.path.join(home, "sync", "remote.json")).get("remote", ""))


def sync(workspace: Workspace, remote: str) -> Synced:
    """The remote is remembered once it has answered and proved fit."""
    folder = os.path.join(workspace.home, "sync")
    with locked(os.path.join(folder, "sync.lock"), _WAIT_SECONDS):
        repository, report = Repository(os.path.join(folder, "repository.git"), remote), Synced(remotes.shown(remote))
        try:
            branches = repository.fetch()
            _check_fit(repository, branches, report.remote)
            if remote != remembered(workspace.home):
                files.write_record(os.path.join(folder, "remote.json"), {"remote": remote})
            _Rounds(workspace, folder, repository, report).run(branches.get(BRANCH, ""))
        except GitError as error:
            received = " What it had for this machine has arrived." if report.received else ""
            raise MemjogError(
                f"The sync with {report.remote} did not finish, and nothing is lost.{received}"
                f"\n{remotes.advice(str(error), remote)}\n{error}"
            ) from None
        report.notes = list(dict.fromkeys(report.notes))
        return report


def _check_fit(repository: Repository, branches: Mapping[str, str], remote: str) -> None:
    """A slip of the finger must not push private memory to a team's code."""
    for commit in [branches[BRANCH]] if BRANCH in branches else branches.values():
        tree = repository.tree(commit)
        if _MARK in tree:
            with suppress(ValueError, LookupError, TypeError):
                files.check_version(remote, json.loads(repository.read([tree[_MARK].id])[tree[_MARK].id])["version"])
        elif not all(re.fullmatch(_BOILERPLATE, path) for path in tree):
            raise InvalidError(f"{remote} holds other files, so nothing was synced. Use an empty, private repository.")


class _Rounds:
    def __init__(self, workspace: Workspace, folder: str, repository: Repository, report: Synced) -> None:
        self._root = workspace.project.root if workspace.project else ""
        # What arrives was approved, or written by the person, on the machine that it comes from.
        self._workspace = Workspace(workspace.home, caller=Caller("application", "sync"), settings=workspace.settings)
        self._folder, self._repository, self._report = folder, repository, report
        self._ledger = Ledger.load(folder)

    def run(self, tip: str) -> None:
        for attempts_left in reversed(range(_ROUNDS)):
            self._catch_up(tip)
            if not (changes := self._merge(tip)):
                break
            try:
                self._push(tip, changes)
                break
            except GitError:
                tip, tried = self._repository.fetch().get(BRANCH, ""), tip
                if tip == tried or not attempts_left:
                    raise
                self._report.sent, self._report.conflicts, self._report.refused = [], [], []

    def _catch_up(self, tip: str) -> None:
        """Learn what became of the last push, and whether the remote still has the history that was merged."""
        ledger = self._ledger
        ledger.close_push(arrived=bool(tip and ledger.pushing) and self._repository.descends(tip, ledger.pushing))
        if ledger.commit not in ("", tip) and not (tip and self._repository.descends(tip, ledger.commit)):
            ledger.base = {}
            self._report.notes.append("The remote's history is not the one last seen, so nothing counts as removed.")
        ledger.commit = tip

    def _merge(self, tip: str) -> dict[str, bytes | None]:
        """Land what the remote has changed, and return what it lacks."""
        tree = self._repository.tree(tip)
        with writing(self._workspace) as batch:
            assert batch.history
            self._ledger.close_landing(batch.history.edits(self._ledger.landing))  # if the last sync was killed
            layout = Layout(self._workspace, self._repository, tree)
            self._report.notes += layout.notes
            self._learn_choices()
            pairings = self._pair(layout, tree)
            blobs = self._repository.read(id for pairing in pairings for id in pairing.needs())
            self._receive(batch, pairings, blobs)
            changes = {path: data for pairing in pairings for path, data in pairing.outgoing(blobs)}
        changes |= {path: data for path, data in layout.aliases.items() if path not in tree}
        if changes and _MARK not in tree:
            changes[_MARK] = json.dumps({"version": files.VERSION}).encode() + b"\n"
        return changes

    def _learn_choices(self) -> None:
        """Once its proposal is settled, either way, the remote's version has been seen, and ours is the newer."""
        for path, (theirs, proposal) in list(self._ledger.offered.items()):
            if not os.path.exists(proposal):
                self._ledger.agree(path, theirs)
                del self._ledger.offered[path]

    def _pair(self, layout: Layout, tree: Mapping[str, Blob]) -> list[Pairing]:
        theirs: dict[str, dict[str, Blob]] = defaultdict(dict)
        known: dict[str, list[str]] = defaultdict(list)
        for path, blob in tree.items():
            theirs[prefix := prefix_of(path)][path.removeprefix(prefix)] = blob
        for path in self._ledger.base:
            known[prefix := prefix_of(path)].append(path.removeprefix(prefix))
        pairings = [Pairing(p, scope, theirs[p], self._ledger, self._report) for p, scope in layout.scopes.items()]
        for pairing in pairings:
            pairing.recall(known[pairing.prefix])
        return pairings

    def _receive(self, batch: Batch, pairings: list[Pairing], blobs: Mapping[str, bytes]) -> None:
        """An undo reaches only this project and what belongs to none, so each other project gets a step of its own."""
        here = self._root and Project(self._root, self._workspace.home).id  # an alias may just have changed it
        groups: dict[str, list[Pairing]] = defaultdict(list)
        for pairing in pairings:
            groups["" if pairing.scope.project == here else pairing.scope.project].append(pairing)
        for _, group in sorted(groups.items(), reverse=True):
            for pairing in group:
                pairing.make_room(batch, blobs)
            batch.commit("move")
            for pairing in group:
                pairing.receive(batch, blobs)
            self._land(batch)
            for pairing in group:
                pairing.note_received()
        held = {pairing.prefix + file for pairing in pairings for file in pairing.held}
        settled = [self._ledger.offered.pop(path)[1] for path in self._ledger.offered.keys() - held]
        self._ledger.save(self._folder)
        for proposal in settled:  # the two sides have come to agree by themselves
            files.remove(proposal)

    def _land(self, batch: Batch) -> None:
        assert batch.history
        if edits := batch.edits:
            self._ledger.landing = batch.history.next_step()
            self._ledger.save(self._folder)
            batch.commit("sync")
        self._ledger.close_landing(edits)

    def _push(self, tip: str, changes: Mapping[str, bytes | None]) -> None:
        ledger = self._ledger
        ledger.pushing = self._repository.commit(tip, changes)
        ledger.pushed = {p: blob_id(data) for p, data in changes.items() if prefix_of(p)}
        ledger.save(self._folder)
        self._repository.push(ledger.pushing)
        ledger.close_push(arrived=True)
        ledger.save(self._folder)
