"""Learning from conversations, with the hosts' readers and programs handed to the layer below them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TypeVar, Unpack

from memjog.api.access import Access, Target
from memjog.conversations.privacy import Unwanted
from memjog.conversations.projects import Projects
from memjog.conversations.types import Conversation, Turn
from memjog.errors import DeniedError, InvalidError, MemjogError
from memjog.extraction import jobs, mining, models, status, watermarks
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
from memjog.store.project import find_root
from memjog.store.workspace import Workspace

T = TypeVar("T")
Transcript = str | os.PathLike[str] | None

_COMPARED_CONVERSATIONS = 30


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
        **target: Unpack[Target],
    ) -> list[Mined]:
        """Read what is new in a transcript, by default in this project's latest, or with `past` in all of them.

        A failure is a result's `error`. It stops at the cap, and at the second failure with no answer between.
        `progress` is given each result as it comes.
        """
        workspace = self._workspace(target)
        models.check(workspace.settings)
        if not dry_run:
            workspace.check_writable(workspace.default_scope())
        results, failures = [], 0
        for conversation, with_catalog, pitfalls in self._chosen(transcript, past, target):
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
        **target: Unpack[Target],
    ) -> Iterator[Question]:
        """What `run` would send. No model is called, and none need be set. `tally` counts what is left out."""
        for chosen in self._chosen(transcript, past, target):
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
        self, transcript: Transcript, past: bool, target: Target
    ) -> Iterator[tuple[Conversation, mining.WithCatalog, Pitfalls]]:
        """Unless a project is named, what is learnt goes to the one in which the conversation took place."""
        here = self._workspace(target)
        conversations = _conversations(here, transcript, past)
        pitfalls: dict[str, Pitfalls] = {}
        for conversation in conversations:
            own = not target.get("project") and os.path.isdir(conversation.folder)
            folder = find_root(conversation.folder, here.home) if own and transcript else None
            defaults = Target(project=folder or here.folder, profile=here.profile, agent=here.agent)
            known = pitfalls.setdefault(folder or "", _pitfalls(self._access.workspace(defaults), conversations))
            yield conversation, _catalogs(here.home, conversation.host, defaults), known


def run_job(home: str, job: Job) -> bool:
    """Mine a queued conversation, for the worker. False if that is worth another try later."""
    if not os.path.isfile(job.transcript) or not os.path.isdir(job.folder):
        return True
    watermarks.prune(home)
    for conversation in _queued(home, job):
        if watermarks.read(home, conversation).is_given_up:
            continue
        host, target = conversation.host, Target(project=job.folder, profile=job.profile, agent=job.agent)
        pitfalls, ask = _pitfalls(Workspace(home, job.folder), [conversation]), partial(_ask, home, host)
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


def _conversations(here: Workspace, transcript: Transcript, past: bool) -> list[Conversation]:
    if transcript is not None and past:
        raise InvalidError("Give a transcript or `past`, not both.")
    is_here = partial(Projects(here.home).is_here, here)
    if transcript is not None:
        found = transcripts.load(os.path.expanduser(transcript))
        return [c for c in found if not c.shares_file or c.session == here.session or is_here(c.folder)]
    found = _of_project(here)
    queued: list[Conversation] = []
    for job in jobs.waiting(here.home):
        with suppress(MemjogError, OSError):
            is_mine = job.agent == here.agent and is_here(job.folder)
            queued += _queued(here.home, job) if is_mine else []
    latest = islice(filter(_has_the_person, reversed(found)), 1)
    return list(dict.fromkeys([*found, *queued] if past else [*queued, *latest]))


def _has_the_person(conversation: Conversation) -> bool:
    return any(isinstance(item, Turn) and item.speaker == "person" for item in conversation.read(""))


def _pitfalls(here: Workspace, conversations: list[Conversation]) -> Pitfalls:
    """A failure recurs if it is also in one of these conversations or of the project's latest."""
    return Pitfalls(lambda: dict.fromkeys([*conversations, *_of_project(here)[-_COMPARED_CONVERSATIONS:]]))


def _of_project(here: Workspace) -> list[Conversation]:
    is_here = partial(Projects(here.home).is_here, here)
    found = transcripts.find(here.folder or "", is_here, partial(faults.log, here.home, "extraction"))
    return _unforgotten(here.home, found)


def _queued(home: str, job: Job) -> list[Conversation]:
    return _unforgotten(home, transcripts.load(job.transcript, job.session, job.host))


def _unforgotten(home: str, conversations: list[Conversation]) -> list[Conversation]:
    forgotten = Unwanted(home).sessions
    return [each for each in conversations if each.session not in forgotten]
