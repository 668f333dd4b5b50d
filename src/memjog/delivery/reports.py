"""Delivery as a person looks at it: the briefing's cost, a run's receipts, and why a memory did or did not fire."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from typing import Any

from memjog.delivery import briefing, instructions, notices
from memjog.delivery.dispatch import deliver
from memjog.delivery.page import PER_CHARACTER, PlacedPick
from memjog.delivery.recipient import Recipient
from memjog.delivery.task import Task
from memjog.errors import NotFoundError
from memjog.index.cards import Card
from memjog.index.catalog import Catalog
from memjog.memory.rules import described
from memjog.memory.surfaces import flaws_of
from memjog.memory.text import tokens
from memjog.rules.enforcement import enforce
from memjog.rules.sites import sites_of
from memjog.runs import frame
from memjog.runs.events import Event, Prompt, Start
from memjog.runs.state import About, Context, Progress
from memjog.store.storage import Storage
from memjog.store.workspace import Workspace

FULL_TEXT_WARNING_TOKENS = 500


@dataclass(frozen=True)
class Briefed:
    """A memory in the briefing. Its `part` is `start`, or `task` if it was chosen for the task, for this `reason`."""

    name: str
    scope: str
    section: str
    rung: str
    tokens: int
    characters: int
    part: str
    reason: str


@dataclass(frozen=True)
class Briefing:
    """`left_out` counts the memories that got no line of their own. `budget` is in characters."""

    text: str
    tokens: int
    left_out: int
    budget: int
    entries: tuple[Briefed, ...]
    warnings: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"entries": list(map(asdict, self.entries)), "warnings": list(self.warnings)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Briefing:
        entries = tuple(Briefed(*(entry[f.name] for f in fields(Briefed))) for entry in data["entries"])
        return cls(data["text"], data["tokens"], data["left_out"], data["budget"], entries, tuple(data["warnings"]))


@dataclass(frozen=True)
class Receipt:
    """`context` is a subagent's id.

    `outcome` is briefed, delivered, read, skipped, withheld or left out. For a rule it is blocked, reminded, held (by
    a surface), retried, asked, warned, sent back, left broken, kept, timed out or unchecked. What the person did is
    allowed, paused or (for a rule that asks) approved.
    """

    at: str
    context: str
    event: str
    outcome: str
    name: str
    scope: str
    rung: str
    tokens: int
    reason: str
    action: str = ""
    """A short, redacted excerpt of a call that was held or broke a rule."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Run:
    """One session of a host; `at` is when it last had an event worth noting."""

    session: str
    host: str
    project: str
    at: str

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def brief(
    recipient: Recipient,
    loads: Callable[[str], bool] | None,
    *,
    point: bool = True,
    room: int | None = None,
    pinned: Card | None = None,
    prompt: str = "",
) -> Briefing:
    """The briefing that a context would get now, both parts in one text, with no trace left of having looked."""
    catalog = recipient.catalog
    notes = notices.standing(catalog) + notices.arrivals(catalog, announce=False)
    if point:
        notes += instructions.at_start(catalog.workspace, loads, {})
    budget = briefing.budget_for(recipient, room)
    layout = briefing.Briefer(recipient).whole(notes, budget, Task(catalog, prompt), pinned)
    entries = tuple(map(_briefed, layout.entries))
    warnings = [f"{path}: {problem}" for _, path, problem in catalog.problems()]
    in_full = sum(entry.tokens for entry in entries if entry.rung == "content")
    if in_full > FULL_TEXT_WARNING_TOKENS:
        warnings.append(
            f"The memories given in full take about {in_full} tokens, past the advised {FULL_TEXT_WARNING_TOKENS}."
            " Shorten or forget some, or give them a surface and `ambient: false`."
        )
    return Briefing(
        layout.text, tokens(layout.text), layout.left_out, budget // PER_CHARACTER, entries, tuple(warnings)
    )


def _briefed(entry: PlacedPick) -> Briefed:
    card, text, section = entry.card, entry.text, briefing.heading_of(entry.card).removesuffix(":")
    rung = frame.RUNG_NAMES[entry.rung]
    return Briefed(card.name, card.scope.name, section, rung, tokens(text), len(text), entry.part, entry.evidence)


def runs(storage: Storage) -> Iterator[Run]:
    """Newest first."""
    for label, changed, state in storage.runs.recorded(About.key):
        about = About.loaded(state)
        yield Run(about.session or label, about.host, about.project, _time(changed))


def find_run(workspace: Workspace, session: str | None) -> Run | None:
    """The run whose id starts so, else the latest in this project, else the latest."""
    known = list(runs(workspace.storage))
    if session:
        fitting = sorted((run for run in known if run.session.startswith(session)), key=lambda r: r.session != session)
        if not fitting:
            raise NotFoundError(f"There is no record of a run `{session[:80]}`. `memjog why --runs` lists them.")
        return fitting[0]
    project = workspace.project
    return next((run for run in known if project and run.project == project.root), known[0] if known else None)


def receipts(storage: Storage, run: Run) -> list[Receipt]:
    return [Receipt(_time(row[0]), *row[1:]) for row in storage.runs.receipts(run.session)]


def rehearse(catalog: Catalog, events: list[Event]) -> list[Receipt]:
    """What each event would bring in a fresh context; a prompt is its first, after the start. Nothing is remembered."""
    found, workspace = [], catalog.workspace
    for event in events:
        context = Context(is_rehearsal=True)
        progress = context.state(Progress)
        progress.digest = catalog.refresh().digest
        progress.roots = [workspace.project.root if workspace.project else None]
        before = [Start(event.origin, prompt_follows=True)] if isinstance(event, Prompt) else []
        for each in [*before, event]:
            sites = sites_of(workspace, each, lambda at: catalog.scopes if at is workspace else at.scopes)
            if not enforce(sites, each, context).hold:
                deliver(catalog, each, sites[0].call, context)
        found += [Receipt(_time(row[0]), *row[1:]) for row in context.receipts]
    return found


def account(recipient: Recipient, card: Card) -> list[str]:
    """In sentences, the ways in which a memory can reach an agent here."""
    (memory,) = recipient.catalog.memories([card])
    rules = [f"Its rule: {sentence}" for sentence in described(memory.rules)]
    if reason := recipient.withheld(card):
        return [f"It is not delivered here, because {reason}.", *([] if recipient.unfit(card) else rules)]
    lines = _unasked(recipient, card)
    if card.scope.on_trial:
        lines.insert(0, "It is on trial: it waits in `memjog review`, and until then any rule of it only reminds.")
    for surface in memory.surfaces:
        patterns = "".join(f" `{pattern}`" for pattern in surface.match)
        effect = "blocks" if surface.block else "holds once" if surface.holds else f"gives its {surface.at}"
        if isinstance(surface.gate, dict) and not recipient.passes(json.dumps(surface.gate)):
            effect += ", but that gate does not hold here"
        lines += [f"On {surface.on}{patterns} it {effect}.", *flaws_of(surface)]
    if not memory.surfaces:
        lines.append("It has no surfaces.")
    return [*lines, *rules, *memory.warnings]


def _unasked(recipient: Recipient, card: Card) -> list[str]:
    """Whether it comes in the briefing, or as a jog."""
    entries = brief(recipient, None).entries
    place = next((entry for entry in entries if entry.name == card.name and entry.part == briefing.START), None)
    lines = [f"It is in the briefing, which gives its {place.rung}."] if place else []
    if not card.ambient:
        return [*lines, "With `ambient: false`, only its surfaces deliver it."]
    if not recipient.is_ambient(card):
        return [
            *lines,
            "The setting `ambient` is off, and it does not say `ambient: true`, so only surfaces deliver it.",
        ]
    if not place:
        lines.append(
            "The briefing has no room for every memory, and gives this one if it bears on the task: try `--prompt`."
            " `pinned: true` would give it always."
        )
    if recipient.workspace.settings.jogs:
        lines.append(
            "If the agent lacks its line, it is jogged by a prompt or an error on its subject, by a file that it names,"
            " and by its cues."
        )
    return lines


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
