"""Which conversations a run of extraction reads. All of them come through the gate."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from memjog.conversations.gate import Gate
from memjog.conversations.transcripts import OnFault
from memjog.conversations.types import Conversation, Synopsis, Turn
from memjog.errors import DeniedError, MemjogError
from memjog.extraction import jobs
from memjog.extraction.jobs import Job
from memjog.extraction.recoveries import Pitfalls

_COMPARED_CONVERSATIONS = 30


def in_file(gate: Gate, path: str) -> list[Conversation]:
    """Of a file that holds many, this project's. One that holds a single conversation may be of any project."""
    found = gate.transcripts.load(os.path.expanduser(path))
    session = gate.workspace.session
    meant = [
        each for each in found if not each.shares_file or each.session == session or gate.is_here(Synopsis.of(each))
    ]
    admitted = _admitted(gate, meant)
    if meant and not admitted:
        raise DeniedError(f"{path} is not read: it was forgotten, or took place where `recall_exclude` applies.")
    return admitted


def of_project(gate: Gate, on_fault: OnFault, *, past: bool) -> list[Conversation]:
    """Those that wait in the queue, and the latest one, or with `past` all of them, oldest first."""
    here, queued = gate.workspace, list[Conversation]()
    for job in jobs.waiting(here.home):
        if job.agent == here.agent and gate.is_here(
            Synopsis("", job.host, job.session, "", job.folder, touched=job.touched)
        ):
            with suppress(MemjogError, OSError):
                queued += of_job(gate, job)
    if past:
        chosen = [*reversed(list(gate.conversations(on_fault))), *queued]
    else:
        chosen = [*queued, *islice(filter(_has_the_person, gate.conversations(on_fault)), 1)]
    return list({(each.host, os.path.realpath(each.path), each.session): each for each in chosen}.values())


def of_job(gate: Gate, job: Job) -> list[Conversation]:
    """The hook has said where it took place, which a transcript need not."""
    found = gate.transcripts.load(job.transcript, job.session, job.host)
    return _admitted(gate, [replace(each, folder=each.folder or job.folder) for each in found])


def pitfalls(gate: Gate, conversations: list[Conversation]) -> Pitfalls:
    """A failure recurs if it is also in one of these conversations or of the project's latest."""
    latest = islice(gate.conversations(on_fault=lambda _: None), _COMPARED_CONVERSATIONS)
    return Pitfalls(lambda: dict.fromkeys([*conversations, *latest]))


def _admitted(gate: Gate, named: Iterable[Conversation]) -> list[Conversation]:
    opened = (Gate(gate.workspace, gate.transcripts, also=[Synopsis.of(each)]).opened(each) for each in named)
    return [conversation for conversation in opened if conversation]


def _has_the_person(conversation: Conversation) -> bool:
    return any(isinstance(item, Turn) and item.speaker == "person" for item in conversation.read(""))
