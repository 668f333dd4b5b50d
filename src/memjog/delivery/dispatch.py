"""From an event to the memories that the agent is given for it. A step imports what it needs: most are rare."""

from __future__ import annotations

from functools import cached_property

from memjog.delivery import instructions, surfaces
from memjog.delivery.recipient import Recipient
from memjog.runs import frame
from memjog.runs.events import ROOM, AfterCall, Delivery, Prompt, Start
from memjog.runs.state import About, Progress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memjog.delivery.picks import Pick
    from memjog.delivery.preloaded import HostFiles
    from memjog.delivery.task import Task
    from memjog.index.catalog import Catalog
    from memjog.rules.calls import Call
    from memjog.runs.events import Event
    from memjog.runs.state import Context

    Loads = HostFiles | None


def deliver(catalog: Catalog, event: Event, call: Call, context: Context, loads: Loads = None) -> Delivery:
    """Answer the event, and remember in its context what was given."""
    if not isinstance(event, Start | Prompt | AfterCall):
        return Delivery()
    is_first_start = isinstance(event, Start) and not context.state(About).session  # a compaction also sends a start
    if isinstance(event, Start) and not event.resumed:
        context.begin_anew()
    delivery = _Dispatch(catalog, event, call, context, loads).answer()
    if context.receipts and isinstance(event, Start):
        context.introduce(catalog.workspace, event.origin, idle=is_first_start)
    return delivery


class _Dispatch:
    """One event against the memory as it is. A tool call only glances at the files, until it has something to give."""

    def __init__(
        self, catalog: Catalog, event: Start | Prompt | AfterCall, call: Call, context: Context, loads: Loads
    ) -> None:
        self._catalog, self._workspace, self._context = catalog, catalog.workspace, context
        self._event, self._origin, self._call = event, event.origin, call
        self._recipient = Recipient(catalog, event.origin.host, int(bool(event.origin.subagent)), loads)
        self._progress = context.state(Progress)
        self._is_fresh = isinstance(event, Start | Prompt)
        if self._is_fresh:
            catalog.refresh()
        else:
            catalog.glance()
        self._matches = surfaces.matching(self._recipient, event, call)
        self._alerts: list[str] = []
        """Lines for the model and the person alike."""
        self._notes: list[str] = []
        """Lines for the model alone."""

    def answer(self) -> Delivery:
        event, progress = self._event, self._progress
        opens = isinstance(event, Start) or event.opens
        told = Delivery()
        if progress.briefing == "owed" or (opens and progress.briefing != "given"):
            told = self._brief()
            if isinstance(event, Start):
                return told
        if isinstance(event, Prompt):
            progress.jogs, progress.passed_over = 0, ()
        # A briefing that is chosen for this very prompt leaves nothing to jog.
        is_briefed_for_it = isinstance(event, Prompt) and bool(told.text or progress.room_for_task)
        told += self._inform(min(ROOM, self._room_after(told)), jogs=not is_briefed_for_it)
        if isinstance(event, Prompt) or (isinstance(event, Start) and event.task):
            self._note_topic()
        if isinstance(event, Start):  # a task that is handed over has filled the reply by itself
            progress.task_waits = bool(progress.room_for_task and (event.task or progress.task_waits))
        elif progress.room_for_task and (isinstance(event, Prompt) or progress.task_waits):
            told += self._finish_briefing(self._room_after(told))
        return told

    def _room_after(self, told: Delivery) -> int:
        return self._origin.room - (frame.size(told.text) if told.text else 0)

    def _refresh(self) -> None:
        if not self._is_fresh:
            digest, self._is_fresh = self._catalog.digest, True
            if self._catalog.refresh().digest != digest:
                self._matches = surfaces.matching(self._recipient, self._event, self._call)

    @cached_property
    def _task(self) -> Task:
        """A start that comes with its task, and a context that is at its first prompt, go by that alone."""
        from memjog.delivery.task import Task, Topic

        event = self._event
        if isinstance(event, Start) and event.task:
            return Task(self._catalog, event.task)
        is_first = self._progress.room_for_task and not self._progress.task_waits
        earlier = () if is_first else self._context.state(Topic).terms
        return Task(self._catalog, event.text if isinstance(event, Prompt) else "", earlier)

    def _brief(self) -> Delivery:
        from memjog.delivery import opening

        self._refresh()
        progress, project = self._progress, self._workspace.project
        progress.briefing, progress.digest = "given", self._catalog.digest
        progress.roots = [project.root if project else None]
        self._note_trust()
        text, alerts = opening.brief(self._recipient, self._event, self._context, lambda: self._task)
        return Delivery(text, notice=_notice(alerts))

    def _note_topic(self) -> None:
        from memjog.delivery.task import Topic

        if not self._origin.subagent:
            self._task.add_to(self._context.state(Topic))

    def _finish_briefing(self, room: int) -> Delivery:
        from memjog.delivery import opening

        self._refresh()
        return Delivery(opening.finish(self._recipient, self._origin, self._context, self._task, room))

    def _inform(self, room: int, *, jogs: bool) -> Delivery:
        """All but the briefing: what surfaces ask for, what is new, and jogs."""
        event, context = self._event, self._context
        if any(context.rung_given(pick.card) < pick.rung for pick in self._matches):
            self._refresh()
        if isinstance(event, Prompt):
            self._follow_trust()
        picks = self._due(self._matches + self._follow_move())
        if isinstance(event, AfterCall):
            loads = self._recipient.loads
            self._notes += instructions.on_touch(self._workspace, self._call, loads, context.instruction_folders)
            self._note_reads()
            self._note_save()
        else:
            picks += self._news({pick.card.id for pick in picks})
        if jogs and self._workspace.settings.jogs and not isinstance(event, Start):
            from memjog.delivery.jogs import Jogger

            jogger = Jogger(self._recipient, context, {pick.card.id for pick in picks})
            picks += jogger.for_prompt(self._task) if isinstance(event, Prompt) else jogger.for_call(event, self._call)
        return Delivery(self._compose(picks, room), notice=_notice(self._alerts))

    def _due(self, picks: list[Pick]) -> list[Pick]:
        """Those of surfaces' picks that are to be delivered. The others get a receipt that says why not."""
        recipient, context, due = self._recipient, self._context, []
        for pick in surfaces.highest(picks):
            if reason := recipient.withheld(pick.card) or recipient.has_already(pick.card, in_full=True):
                context.note_once(pick.on, "withheld", pick.card, f"{pick.evidence}, but {reason}")
            elif context.rung_given(pick.card) >= pick.rung:
                reason = f"{pick.evidence}, but this context has already been given it"
                context.note_once(pick.on, "skipped", pick.card, reason)
            else:
                due.append(pick)
        return due

    def _news(self, picked: set[int]) -> list[Pick]:
        """What has been saved, changed or forgotten since the context last heard."""
        catalog, context = self._catalog, self._context
        if self._progress.digest == catalog.digest:
            return []
        from memjog.delivery import notices, updates

        self._progress.digest = catalog.digest
        self._alerts += notices.arrivals(catalog, announce=not self._origin.subagent)
        withdrawn, successors = updates.withdrawals(self._recipient, context)
        self._notes += withdrawn
        news = surfaces.highest(updates.since_last_look(catalog, context) + successors)
        return [pick for pick in news if pick.card.id not in picked and self._recipient.wants(pick.card)]

    def _note_reads(self) -> None:
        for name in surfaces.memories_read(self._catalog, self._event, self._call):
            from memjog.index import uses

            cards = sorted(self._catalog.named(name), key=lambda card: card.rank)
            for card in cards:
                self._context.note_line(card)
            if cards:
                self._context.note("memory-read", "read", cards[0], "the agent read it")
            if not self._context.is_rehearsal:
                uses.note(self._catalog, cards[:1])

    def _note_save(self) -> None:
        """An agent needs no jog of what it has written itself."""
        if text := surfaces.text_saved(self._event):
            from memjog.memory.parsing import fingerprint

            self._refresh()
            for card in self._catalog.with_fingerprint(fingerprint(text)):
                self._context.note_line(card)

    def _note_trust(self) -> None:
        if any(scope.repository for scope in self._catalog.scopes):
            self._progress.untrusted = not self._workspace.trust.granted

    def _follow_trust(self) -> None:
        """If the person has run `memjog trust` since the briefing, what it withheld is now news."""
        progress = self._progress
        if progress.untrusted and self._workspace.trust.granted:
            from memjog.delivery import updates

            progress.untrusted, progress.digest, progress.roots = False, None, []
            updates.forget_committed(self._catalog, self._context)

    def _follow_move(self) -> list[Pick]:
        """In a project that is new to the context, what its briefing would have had, had it begun there."""
        project, progress = self._workspace.project, self._progress
        if not project or project.root in progress.roots:
            return []
        progress.roots = [*progress.roots, project.root]
        if progress.briefing:
            from memjog.delivery import notices

            self._note_trust()
            self._alerts += notices.untrusted(self._catalog)
            self._notes += instructions.on_moving(self._workspace, self._recipient.loads)
        return surfaces.opening(self._recipient, "workspace-open")

    def _compose(self, picks: list[Pick], room: int) -> str:
        notes = self._alerts + self._notes
        if not picks and not notes:
            return ""
        from memjog.delivery import reply, updates

        text, given = reply.compose(self._recipient, self._context, picks, notes, room)
        updates.note_followed(self._context, (pick.card for pick in given))
        for pick in given:
            if pick.on in ("jog", "update"):  # neither uses up a surface, which must still speak at its moment
                self._context.note_line(pick.card)
            else:
                self._context.note_given(pick.card, pick.rung)
        return text


def _notice(alerts: list[str]) -> str:
    return "memjog: " + " ".join(alerts) if alerts else ""
