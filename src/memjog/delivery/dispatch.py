"""From an event to what the agent is given for it."""

from __future__ import annotations

from memjog.delivery import frame, surfaces
from memjog.delivery.calls import Call
from memjog.delivery.events import Delivery
from memjog.delivery.holds import Holds
from memjog.delivery.receipts import Context, open_context
from memjog.delivery.recipient import Recipient
from memjog.memory.text import fold, tokens

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.candidates import Offer
    from memjog.delivery.events import Event
    from memjog.index.cards import Card
    from memjog.index.catalog import Catalog

_SHARE_BESIDE_A_REPLY = 0.85
"""How much of the host's room a briefing may take when the same reply has more to say."""


def deliver(catalog: Catalog, event: Event) -> Delivery:
    """Answer the event, and remember in its context what was given."""
    moment = Moment(catalog, event)
    with open_context(catalog.workspace.home, event.session, event.subagent) as context:
        delivery = moment.answer(context)
        if context.receipts and not context.state("about"):
            root = catalog.workspace.project.root if catalog.workspace.project else ""
            context.state("about").update(session=event.session, host=event.host, project=root)
    if delivery.hold and not context.lasting and not moment.blocks:
        delivery.hold = False  # a hold that cannot be remembered would refuse the retry too
    return delivery


def note_turn(home: str, event: Event) -> Delivery:
    """The model has read every reply so far. There is nothing to say, so no memory need be looked at."""
    with open_context(home, event.session, event.subagent) as context:
        Holds(context, event).were_read()
    return Delivery()


class Moment:
    """One event against the memory as it is. The slow work is done before the context is locked."""

    def __init__(self, catalog: Catalog, event: Event) -> None:
        self._catalog, self._event, self._workspace = catalog, event, catalog.workspace
        project = self._workspace.project
        self._call = Call(event, project.root if project else None)
        self._recipient = Recipient(catalog, event.host, int(bool(event.subagent)))
        thorough = event.kind in ("start", "prompt")
        catalog.refresh() if thorough else catalog.glance()
        self._matches = surfaces.matching(self._recipient, self._call)
        self._is_fresh = thorough
        self.blocks = False

    def answer(self, context: Context) -> Delivery:
        event = self._event
        if event.begins == "always":
            context.begin_anew()
        briefing = self._brief(context) if self._briefing_is_due(context) else Delivery()
        room = event.room - (frame.size(briefing.text) if briefing.text else 0)
        if event.kind in ("prompt", "turn") or (event.kind == "after" and event.memory):
            Holds(context, event).were_read()
        if event.kind == "before":
            rest = self._before_call(context, room)
        elif event.kind in ("prompt", "after") or (event.kind == "start" and not briefing.text):
            rest = self._inform(context, room)
        else:
            rest = Delivery()
        text = "\n".join(filter(None, [briefing.text, rest.text]))
        return Delivery(text, hold=rest.hold, notice=briefing.notice or rest.notice)

    def _briefing_is_due(self, context: Context) -> bool:
        if self._event.kind not in ("start", "prompt", "after"):
            return False
        briefing = context.state("context").get("briefing")
        return briefing == "owed" or (bool(self._event.begins) and briefing != "given")

    def _refresh(self) -> None:
        if not self._is_fresh:
            digest, self._is_fresh = self._catalog.digest, True
            if self._catalog.refresh().digest != digest:
                self._matches = surfaces.matching(self._recipient, self._call)

    def _brief(self, context: Context) -> Delivery:
        from memjog.delivery import briefing, instructions, notices, pruning, updates

        self._refresh()
        catalog, event, project = self._catalog, self._event, self._workspace.project
        context.state("context").update(briefing="given", digest=catalog.digest, roots=[project and project.root])
        self._note_trust(context)
        updates.since_last_look(catalog, context)
        alerts = notices.standing(catalog) + notices.arrivals(catalog, announce=not event.subagent)
        pointers = instructions.at_start(self._workspace, event.loads, context.state("instructions"))
        room = event.room if event.kind == "start" else int(event.room * _SHARE_BESIDE_A_REPLY)
        budget = min(briefing.BUDGET // (2 if event.subagent else 1), room * 8)
        layout = briefing.compose(self._recipient, alerts + pointers, budget=budget)
        entries = [entry for section in layout.sections.values() for entry in section]
        updates.note_followed(context, (entry.card for entry in entries))
        summary = f"{len(entries)} given, {layout.left_out} left out for room"
        context.note("briefing", "briefed", None, summary, tokens=tokens(layout.text))
        for entry in entries:
            context.note("briefing", "delivered", entry.card, "", frame.RUNG_NAMES[entry.rung], tokens(entry.text))
        if not event.subagent:
            pruning.prune(catalog)
        return Delivery(layout.text, notice=_notice([] if event.subagent else alerts))

    def _before_call(self, context: Context, room: int) -> Delivery:
        if not self._matches:
            return Delivery()
        self._refresh()  # never stop a call on the word of a rule that has just been edited away
        offers, holds = self._allowed(context, self._matches), Holds(context, self._event)
        self.blocks = any(offer.block for offer in offers)
        if self.blocks:
            due = [offer for offer in offers if offer.block or self._is_new(context, offer)]
        elif holds.is_retry():
            due = []
        else:
            due = [offer for offer in offers if holds.is_unread(offer) or self._is_new(context, offer)]
        if not due:
            return Delivery()
        holds.hold(due, retry_passes=not self.blocks)
        outcome = "blocked" if self.blocks else "held" if context.lasting else "delivered"
        return Delivery(self._compose(context, due, [], room, outcome), hold=True)

    def _inform(self, context: Context, room: int) -> Delivery:
        from memjog.delivery import instructions

        event, catalog = self._event, self._catalog
        if any(context.state("given").get(offer.card.version, -1) < offer.rung for offer in self._matches):
            self._refresh()
        if event.kind == "prompt":
            self._follow_trust(context)
        moved = self._has_moved(context)
        opening = surfaces.opening(self._recipient, "workspace-open") if moved else []
        offers = [offer for offer in self._allowed(context, self._matches + opening) if self._is_new(context, offer)]
        alerts, notes = self._on_moving(context) if moved else ([], [])
        if event.kind == "after":
            notes += instructions.on_touch(self._workspace, self._call, context.state("instructions"))
        elif context.state("context").get("digest") != catalog.digest:
            from memjog.delivery import notices, updates

            context.state("context")["digest"] = catalog.digest
            alerts += notices.arrivals(catalog, announce=not event.subagent)
            offered = {offer.card.id for offer in offers}
            notes += updates.withdrawals(catalog, context)
            news = updates.since_last_look(catalog, context)
            offers += [
                offer for offer in news if offer.card.id not in offered and not self._recipient.withheld(offer.card)
            ]
        if self._workspace.settings.jogs and event.kind != "start":
            offers += self._jogs(context, {offer.card.id for offer in offers})
        return Delivery(self._compose(context, offers, alerts + notes, room, "delivered"), notice=_notice(alerts))

    def _note_trust(self, context: Context) -> None:
        if self._catalog.folders(lambda scope: scope.repository):
            context.state("context")["untrusted"] = not self._workspace.trust.granted

    def _follow_trust(self, context: Context) -> None:
        """If the person has run `memjog trust` since the briefing, what it withheld is now news."""
        state = context.state("context")
        if state.get("untrusted") and self._workspace.trust.granted:
            from memjog.delivery import updates

            state.update(untrusted=False, digest=None, roots=[])
            updates.forget_committed(self._catalog, context)

    def _has_moved(self, context: Context) -> bool:
        """Whether the context has not worked in this project before."""
        project, roots = self._workspace.project, context.state("context").setdefault("roots", [])
        if not project or project.root in roots:
            return False
        roots.append(project.root)
        return True

    def _on_moving(self, context: Context) -> tuple[list[str], list[str]]:
        """The alerts and the pointers that the briefing would have had, had the context begun in this project."""
        if "briefing" not in context.state("context"):
            return [], []
        from memjog.delivery import instructions, notices

        self._note_trust(context)
        return notices.untrusted(self._catalog), instructions.on_moving(self._workspace, self._event.loads)

    def _jogs(self, context: Context, offered: set[int]) -> list[Offer]:
        from memjog.delivery import jogs

        given, mentioned = context.state("given"), context.state("mentioned")
        for name in surfaces.memories_read(self._catalog, self._call):
            mentioned.update({card.version: None for card in self._catalog.cards("key = ?", fold(name))})

        def is_due(card: Card) -> bool:
            is_known = card.id in offered or card.version in mentioned or given.get(card.version, 0) > frame.NAME
            return bool(card.ambient) and not is_known and not self._recipient.withheld(card)

        return jogs.offers(self._recipient, self._call, context.state("jogs"), is_due)

    def _allowed(self, context: Context, offers: list[Offer]) -> list[Offer]:
        allowed = []
        for offer in surfaces.highest(offers):
            if reason := self._recipient.withheld(offer.card):
                _note_once(context, offer, "withheld", reason)
            else:
                allowed.append(offer)
        return allowed

    def _is_new(self, context: Context, offer: Offer) -> bool:
        if is_given := context.state("given").get(offer.card.version, -1) >= offer.rung:
            _note_once(context, offer, "skipped", "this context has already been given it")
        return not is_given

    def _compose(self, context: Context, offers: list[Offer], notes: list[str], room: int, outcome: str) -> str:
        if not offers and not notes:
            return ""
        from memjog.delivery import reply, updates

        text, given = reply.compose(self._recipient, context, offers, notes, room, outcome)
        updates.note_followed(context, (offer.card for offer in given))
        for offer in given:
            if offer.on in ("jog", "update"):  # neither uses up a surface: a hold must still come at its moment
                context.state("mentioned")[offer.card.version] = None
            else:
                _mark_given(context.state("given"), offer)
        return text


def _mark_given(given: dict[str, int], offer: Offer) -> None:
    """Its other versions are forgotten, so that a change back to one of them is delivered too."""
    memory = offer.card.version.removesuffix(offer.card.edition)
    for version in [v for v in given if v.startswith(memory) and " " not in v[len(memory) :]]:
        del given[version]
    given[offer.card.version] = offer.rung


def _note_once(context: Context, offer: Offer, outcome: str, reason: str) -> None:
    noted, key = context.state("noted"), f"{outcome} {offer.card.version}"
    if key not in noted:
        noted[key] = None
        context.note(offer.on, outcome, offer.card, f"{offer.evidence}, but {reason}")


def _notice(alerts: list[str]) -> str:
    return "memjog: " + " ".join(alerts) if alerts else ""
