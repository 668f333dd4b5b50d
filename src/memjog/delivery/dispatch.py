"""From an event to the memories that the agent is given for it."""

from __future__ import annotations

from memjog.delivery import surfaces
from memjog.delivery.recipient import Recipient
from memjog.memory.text import tokens
from memjog.runs import frame
from memjog.runs.events import AfterCall, Delivery, Prompt, Start
from memjog.runs.state import About, Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.picks import Pick
    from memjog.delivery.preloaded import HostFiles
    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog
    from memjog.rules.calls import Call
    from memjog.runs.events import Event
    from memjog.runs.state import Context

    Loads = HostFiles | None

_SHARE_BESIDE_A_REPLY = 0.85
"""How much of the host's room a briefing may take when the same reply has more to say."""


def deliver(catalog: Catalog, event: Event, call: Call, context: Context, loads: Loads = None) -> Delivery:
    """Answer the event, and remember in its context what was given."""
    dispatch = Dispatch(catalog, event, call, loads)
    is_first_start = isinstance(event, Start) and not context.state(About).session  # a compaction also sends a start
    delivery = dispatch.for_context(context)
    if context.receipts and isinstance(event, Start):
        context.introduce(catalog.workspace, event.origin, idle=is_first_start)
    return delivery


class Dispatch:
    """One event against the memory as it is."""

    def __init__(self, catalog: Catalog, event: Event, call: Call, loads: Loads = None) -> None:
        self._catalog, self._event, self._origin, self._loads = catalog, event, event.origin, loads
        self._workspace, self._call = catalog.workspace, call
        self._recipient = Recipient(catalog, event.origin.host, int(bool(event.origin.subagent)), loads)
        self._is_fresh = isinstance(event, Start | Prompt)
        if self._is_fresh:
            catalog.refresh()
        else:
            catalog.glance()
        self._matches = surfaces.matching(self._recipient, event, self._call)

    def for_context(self, context: Context) -> Delivery:
        event = self._event
        if not isinstance(event, Start | Prompt | AfterCall):
            return Delivery()
        if isinstance(event, Start) and not event.resumed:
            context.begin_anew()
        opens = isinstance(event, Start) or event.opens
        briefing = context.state(Progress).briefing
        given = self._brief(context) if briefing == "owed" or (opens and briefing != "given") else Delivery()
        if isinstance(event, Start) and given.text:
            return given
        return given + self._inform(context, self._origin.room - (frame.size(given.text) if given.text else 0))

    def _refresh(self) -> None:
        if not self._is_fresh:
            digest, self._is_fresh = self._catalog.digest, True
            if self._catalog.refresh().digest != digest:
                self._matches = surfaces.matching(self._recipient, self._event, self._call)

    def _brief(self, context: Context) -> Delivery:
        from memjog.delivery import briefing, instructions, notices, pruning, recent_work, updates

        self._refresh()
        catalog, origin, project = self._catalog, self._origin, self._workspace.project
        progress = context.state(Progress)
        progress.briefing, progress.digest, progress.roots = (
            "given",
            catalog.digest,
            [project.root if project else None],
        )
        self._note_trust(context)
        updates.since_last_look(catalog, context)
        alerts = notices.standing(catalog) + notices.arrivals(catalog, announce=not origin.subagent)
        alerts += [] if origin.subagent else recent_work.by_another_host(self._workspace, origin.host)
        pointers = instructions.at_start(self._workspace, self._loads, context.instruction_folders)
        room = origin.room if isinstance(self._event, Start) else int(origin.room * _SHARE_BESIDE_A_REPLY)
        budget = briefing.budget_for(self._recipient, room)
        layout = briefing.compose(self._recipient, alerts + pointers, budget=budget)
        entries = [entry for section in layout.sections.values() for entry in section]
        updates.note_followed(context, (entry.card for entry in entries))
        summary = f"{len(entries)} given, {layout.left_out} left out for room"
        context.note("briefing", "briefed", None, summary, tokens=tokens(layout.text))
        for entry in entries:
            context.note("briefing", "delivered", entry.card, "", frame.RUNG_NAMES[entry.rung], tokens(entry.text))
        if not origin.subagent:
            pruning.prune(catalog)
        return Delivery(layout.text, notice=_notice([] if origin.subagent else alerts))

    def _inform(self, context: Context, room: int) -> Delivery:
        from memjog.delivery import instructions

        event, catalog, progress = self._event, self._catalog, context.state(Progress)
        if any(context.rung_given(pick.card) < pick.rung for pick in self._matches):
            self._refresh()
        if isinstance(event, Prompt):
            self._follow_trust(context)
        moved = self._has_moved(progress)
        opening = surfaces.opening(self._recipient, "workspace-open") if moved else []
        picks = [pick for pick in self._allowed(context, self._matches + opening) if self._is_new(context, pick)]
        alerts, notes = self._on_moving(context) if moved else ([], [])
        if isinstance(event, AfterCall):
            notes += instructions.on_touch(self._workspace, self._call, self._loads, context.instruction_folders)
        elif progress.digest != catalog.digest:
            from memjog.delivery import notices, updates

            progress.digest = catalog.digest
            alerts += notices.arrivals(catalog, announce=not self._origin.subagent)
            picked = {pick.card.id for pick in picks}
            notes += updates.withdrawals(catalog, context)
            news = [pick for pick in updates.since_last_look(catalog, context) if pick.card.id not in picked]
            picks += [pick for pick in news if self._is_wanted(pick.card)]
        for name in surfaces.memories_read(catalog, event, self._call):
            cards = sorted(catalog.named(name), key=lambda card: card.rank)
            context.mentioned.update({card.version: None for card in cards})
            for card in cards[:1]:
                context.note("memory-read", "read", card, "the agent read it")
        if self._workspace.settings.jogs and isinstance(event, Prompt | AfterCall):
            picks += self._jogs(event, context, {pick.card.id for pick in picks})
        return Delivery(self._compose(context, picks, alerts + notes, room), notice=_notice(alerts))

    def _note_trust(self, context: Context) -> None:
        if any(scope.repository for scope in self._catalog.scopes):
            context.state(Progress).untrusted = not self._workspace.trust.granted

    def _follow_trust(self, context: Context) -> None:
        """If the person has run `memjog trust` since the briefing, what it withheld is now news."""
        progress = context.state(Progress)
        if progress.untrusted and self._workspace.trust.granted:
            from memjog.delivery import updates

            progress.untrusted, progress.digest, progress.roots = False, None, []
            updates.forget_committed(self._catalog, context)

    def _has_moved(self, progress: Progress) -> bool:
        """Whether the context has not worked in this project before."""
        project = self._workspace.project
        if not project or project.root in progress.roots:
            return False
        progress.roots = [*progress.roots, project.root]
        return True

    def _on_moving(self, context: Context) -> tuple[list[str], list[str]]:
        """The alerts and the pointers that the briefing would have had, had the context begun in this project."""
        if not context.state(Progress).briefing:
            return [], []
        from memjog.delivery import instructions, notices

        self._note_trust(context)
        return notices.untrusted(self._catalog), instructions.on_moving(self._workspace, self._loads)

    def _jogs(self, event: Prompt | AfterCall, context: Context, picked: set[int]) -> list[Pick]:
        from memjog.delivery import jogs

        given, mentioned = context.given, context.mentioned

        def is_due(card: Card) -> bool:
            is_known = card.id in picked or card.version in mentioned or given.get(card.version, 0) > frame.NAME
            return self._recipient.is_ambient(card) and not is_known and self._is_wanted(card)

        return jogs.picks(self._recipient, event, self._call, context, is_due)

    def _is_wanted(self, card: Card) -> bool:
        """For a memory that no surface has asked for."""
        return not (self._recipient.withheld(card) or self._recipient.has_already(card))

    def _allowed(self, context: Context, picks: list[Pick]) -> list[Pick]:
        allowed = []
        for pick in surfaces.highest(picks):
            if reason := self._recipient.withheld(pick.card) or self._recipient.has_already(pick.card, in_full=True):
                _note_once(context, pick, "withheld", reason)
            else:
                allowed.append(pick)
        return allowed

    def _is_new(self, context: Context, pick: Pick) -> bool:
        if is_given := context.rung_given(pick.card) >= pick.rung:
            _note_once(context, pick, "skipped", "this context has already been given it")
        return not is_given

    def _compose(self, context: Context, picks: list[Pick], notes: list[str], room: int) -> str:
        if not picks and not notes:
            return ""
        from memjog.delivery import reply, updates

        text, given = reply.compose(self._recipient, context, picks, notes, room)
        updates.note_followed(context, (pick.card for pick in given))
        for pick in given:
            if pick.on in ("jog", "update"):  # neither uses up a surface: a hold must still come at its moment
                context.mentioned[pick.card.version] = None
            else:
                context.note_given(pick.card, pick.rung)
        return text


def _note_once(context: Context, pick: Pick, outcome: str, reason: str) -> None:
    context.note_once(pick.on, outcome, pick.card, f"{pick.evidence}, but {reason}")


def _notice(alerts: list[str]) -> str:
    return "memjog: " + " ".join(alerts) if alerts else ""
