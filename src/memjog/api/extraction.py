"""Learning from conversations, with the hosts' readers and programs handed to the layer below them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar, Unpack

from memjog.api.access import Access, Target
from memjog.conversations.gate import Gate
from memjog.conversations.projects import Projects
from memjog.conversations.types import Conversation, Synopsis
from memjog.errors import DeniedError, InvalidError
from memjog.extraction import choosing, mining, models, status, watermarks
from memjog.extraction.jobs import Job
from memjog.extraction.mining import Mined
from memjog.extraction.questions import Answer, Question, QuotaError
from memjog.extraction.recoveries import Pitfalls
from memjog.extraction.spend import CapError
from memjog.extraction.status import Status
from memjog.extraction.stretches import Tally
from memjog.hosts import transcripts
from memjog.index.catalog import Catalog
from memjog.store import faults
from memjog.store.caller import Caller
from memjog.store.workspace import Workspace

T = TypeVar("T")
Transcript = str | os.PathLike[str] | None
Warn = Callable[[str], object] | None


class Extraction:
    """No model is called unless the settings name one, and every call counts against the daily cap."""

    def __init__(self, access: Access) -> None:
        self._access = access

    def run(
        self,
        transcript: Transcript = None,
        *,
        past: bool = False,
        dry_run: bool = False,
        again: bool = False,
        progress: Callable[[Mined], object] | None = None,
        warn: Warn = None,
        **target: Unpack[Target],
    ) -> list[Mined]:
        """Read what is new in a transcript, by default in this project's latest, or with `past` in all of them.

        A failure is a result's `error`. It stops at the cap, and at the second failure with no answer between.
        `progress` is given each result as it comes, and `warn` a sentence on each transcript that cannot be opened.
        """
        workspace = self._workspace(target)
        models.check(workspace.home, workspace.settings)
        if not dry_run:
            workspace.check_writable(workspace.default_scope())
        results, failures = [], 0
        for conversation, with_catalog, pitfalls in self._chosen(transcript, past, warn, target):
            ask = partial(_ask, workspace.home, conversation.host)
            mined = mining.mine(workspace.home, conversation, with_catalog, pitfalls, ask, dry_run=dry_run, again=again)
            results.append(mined)
            if progress:
                progress(mined)
            if mined.error:
                failures += 1
            elif mined.calls:
                failures = 0
                status.note(workspace.home, None)
            if failures == 2 or isinstance(mined.error, CapError | QuotaError):
                break
        return results

    def questions(
        self,
        transcript: Transcript = None,
        *,
        past: bool = False,
        again: bool = False,
        tally: Tally | None = None,
        warn: Warn = None,
        **target: Unpack[Target],
    ) -> Iterator[Question]:
        """What `run` would send. No model is called, and none need be set. `tally` counts what is left out."""
        for chosen in self._chosen(transcript, past, warn, target):
            yield from mining.questions(self._access.home, *chosen, tally or Tally(), again=again)

    def ask(self, instructions: str, text: str) -> str:
        """The model's answer to one question, which is redacted first."""
        self._workspace({})
        return _ask(self._access.home, self._access.caller.host, Question(instructions, text)).text

    def status(self) -> Status:
        return status.status(self._access.home, self._workspace({}).settings)

    def _workspace(self, target: Target) -> Workspace:
        if self._access.caller.scopes is not None:
            raise DeniedError("A caller that is confined to some scopes cannot use extraction.")
        return self._access.workspace(target)

    def _chosen(
        self, transcript: Transcript, past: bool, warn: Warn, target: Target
    ) -> Iterator[tuple[Conversation, mining.WithCatalog, Pitfalls]]:
        """Unless a project is named, what is learnt goes to the one in which the conversation took place."""
        if transcript is not None and past:
            raise InvalidError("Give a transcript or `past`, not both.")
        here = self._workspace(target)
        gate = Gate(here, transcripts)
        if transcript is None:
            on_fault = (lambda error: warn(str(error))) if warn else partial(faults.log, here.home, "extraction")
            conversations = choosing.of_project(gate, on_fault, past=past)
        else:
            conversations = choosing.in_file(gate, os.fspath(transcript))
        pitfalls: dict[str, Pitfalls] = {}
        for conversation in conversations:
            own = gate.checkout(Synopsis.of(conversation)) if transcript and not target.get("project") else ""
            place = Target(project=own or here.folder, profile=here.profile, agent=here.agent)
            if own not in pitfalls:
                pitfalls[own] = choosing.pitfalls(Gate(self._access.workspace(place), transcripts), conversations)
            yield conversation, _catalogs(here.home, conversation.host, place), pitfalls[own]


def run_job(home: str, job: Job) -> bool:
    """Mine a queued conversation, for the worker. False if that is worth another try later."""
    if not os.path.isfile(job.transcript):
        return True
    folder = Projects(Workspace(home)).surviving_root(job.folder, job.touched, job.session)
    if not folder:
        return True
    watermarks.prune(home)
    gate = Gate(Workspace(home, folder), transcripts)
    for conversation in choosing.of_job(gate, job):
        if watermarks.read(home, conversation).is_given_up:
            continue
        host, target = conversation.host, Target(project=folder, profile=job.profile, agent=job.agent)
        pitfalls, ask = choosing.pitfalls(gate, [conversation]), partial(_ask, home, host)
        mined = mining.mine(home, conversation, _catalogs(home, host, target), pitfalls, ask, dry_run=False)
        if mined.calls or mined.error:
            status.note(home, mined.error)
        if mined.error:
            return watermarks.read(home, conversation).is_given_up
    return True


def _ask(home: str, host: str, question: Question) -> Answer:
    return models.ask(home, question, partial(transcripts.one_shot, host))


def _catalogs(home: str, host: str, target: Target) -> mining.WithCatalog:
    """Whoever starts it, extraction writes as itself, and so needs approval."""
    access = Access(home, Caller("extraction", host), target)

    def with_catalog(work: Callable[[Catalog], T], /) -> T:
        return access.run(work, {})

    return with_catalog
