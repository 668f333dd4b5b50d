"""From the breaches of a call or a turn to what is done: refusing, reminding, asking, warning or sending back."""

from __future__ import annotations

from memjog.rules import refusals
from memjog.rules.allowances import Allowances, Leave
from memjog.rules.reminders import Reminders
from memjog.rules.turns import TurnRecord, Warnings
from memjog.runs.events import BeforeCall, Delivery, action_mark

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memjog.rules.judge import Breach
    from memjog.rules.sites import Site
    from memjog.runs.events import Stop
    from memjog.runs.state import Context

MOST_SENT_BACK = 2


class Decision:
    """After `ruling`, `caught` are the breaches that the agent was told of."""

    def __init__(
        self, breaches: Sequence[Breach], sites: Sequence[Site], event: BeforeCall | Stop, context: Context
    ) -> None:
        self._event, self._origin, self._sites, self._context = event, event.origin, sites, context
        self._leave, self._reminders = context.state(Leave), Reminders(context, event)
        self._allowances = Allowances([site.workspace for site in sites], context)
        rules = [rule for site in sites for rule in site.rules]
        self._breaches = [breach for breach in breaches if not self._leave.is_paused(breach.rule.memory, rules)]
        self.caught: list[Breach] = []

    def ruling(self) -> Delivery:
        warnings, due = self._that("warn"), self._due_reminders()
        if not self._context.lasting:  # a reminder that cannot be remembered would stop the retry too
            warnings, due = warnings + due, []
        standing = self._without_leave(self._that("block") + self._that("ask") + due)
        if isinstance(self._event, BeforeCall):
            return self._on_call(self._event, standing, warnings)
        return self._on_stop(self._event, standing, warnings)

    def _that(self, do: str) -> list[Breach]:
        return [breach for breach in self._breaches if breach.rule.do == do]

    def _due_reminders(self) -> list[Breach]:
        reminders = self._that("remind")
        if reminders and self._reminders.is_retry():
            for first, *_ in refusals.by_memory(reminders):
                self._context.note(first.rule.on, "retried", first.rule.memory, "the held call was sent again")
        return [breach for breach in reminders if self._reminders.is_due(breach.rule)]

    def _without_leave(self, breaches: list[Breach]) -> list[Breach]:
        """The person's leave is used up only if that lets the action through."""
        groups = refusals.by_memory(breaches)
        if not groups:
            return []
        if not (isinstance(self._event, BeforeCall) and self._leave.use(action_mark(self._event))):
            lacking = self._allowances.use_all_or_none([first.rule.memory for first, *_ in groups])
            if marks := {memory.mark for memory in lacking}:
                return [breach for breach in breaches if breach.rule.memory.mark in marks]
        for first, *_ in groups:
            refusals.note(self._context, first, "allowed")
        return []

    def _on_call(self, event: BeforeCall, standing: list[Breach], warnings: list[Breach]) -> Delivery:
        if not standing:
            return self._warn(warnings, now=event.can_tell)
        action, kinds = action_mark(event), {breach.rule.do for breach in standing}
        is_asked_again = event.can_ask and self._leave.was_answered(action) and "remind" not in kinds
        if kinds != {"remind"}:
            self._leave.note_refusal(action)
        if "block" in kinds and not is_asked_again:
            return self._refuse(standing, "blocked", can_ask=event.can_ask)
        if "remind" in kinds:
            return self._remind([breach for breach in standing if breach.rule.do == "remind"], "reminded")
        if not event.can_ask:
            return self._refuse(standing, "unasked", can_ask=False)
        self._leave.note_question(action, (breach.rule for breach in standing))
        question = self._told(standing, "asked again" if "block" in kinds else "asked")
        return Delivery(question, hold=True, ask=True) + self._warn(warnings, now=False)

    def _refuse(self, breaches: list[Breach], kind: str, *, can_ask: bool) -> Delivery:
        """Reminders that are due come with it, so that the mended call is not stopped once more."""
        self._reminders.note_shown([breach for breach in breaches if breach.rule.do == "remind"])
        refusing = [breach for breach in breaches if breach.rule.do != "remind"]
        way_out = refusals.way_out(refusing, self._origin)
        ending = f"If the rule does not fit this case, tell the person. Only they can lift it, by {way_out}."
        if can_ask:
            ending += " If they answer that you may go ahead, send the very same call again, and they will be asked."
        notice = f"memjog: refused by {refusals.named(refusing)}. You can lift that by {way_out}."
        return Delivery(self._told(breaches, kind, ending), hold=True, notice=notice)

    def _remind(self, breaches: list[Breach], kind: str) -> Delivery:
        self._reminders.note_shown(breaches)
        known = self._sites[0].workspace.trust.known
        surfaces = [breach for breach in breaches if breach.rule.only_shows and breach.rule.memory.scope.repository]
        new = refusals.names([breach for breach in surfaces if breach.rule.memory.revision not in known])
        notice = new and f"memjog: the agent was shown {new}, which is new or changed in this repository's memory."
        return Delivery(self._told(breaches, kind), hold=True, notice=notice)

    def _on_stop(self, event: Stop, standing: list[Breach], warnings: list[Breach]) -> Delivery:
        turn = self._context.state(TurnRecord)
        refusing = [breach for breach in standing if breach.rule.do != "remind"]
        if standing and event.can_send_back and turn.sent_back < MOST_SENT_BACK:
            turn.sent_back += 1
            return self._send_back(standing, refusing) if refusing else self._remind(standing, "reminded at the end")
        for first, *_ in refusals.by_memory(refusing):
            refusals.note(self._context, first, "left broken")
        self._warn(warnings, now=False)
        broken = refusals.names(refusing + warnings)
        return Delivery(notice=broken and f"memjog: the turn ended with a rule still broken: {broken}.")

    def _send_back(self, breaches: list[Breach], refusing: list[Breach]) -> Delivery:
        self._reminders.note_shown([breach for breach in breaches if breach.rule.do == "remind"])
        self._leave.last = sorted({breach.rule.memory.mark for breach in refusing})
        way_out = refusals.way_out(refusing, self._origin, at_a_stop=True)
        text = self._told(breaches, "sent back", f"Only the person can lift a rule, by {way_out}.")
        notice = f"memjog: sent back to work by {refusals.named(refusing)}. You can lift that by {way_out}."
        return Delivery(text, hold=True, notice=notice)

    def _warn(self, breaches: list[Breach], *, now: bool) -> Delivery:
        if not breaches:
            return Delivery()
        self.caught += breaches
        text = refusals.compose(self._context, self._sites, breaches, "warned", self._origin.room // 3)
        if now:
            return Delivery(text)
        self._context.state(Warnings).add(text)
        return Delivery()

    def _told(self, breaches: list[Breach], kind: str, ending: str = "") -> str:
        self.caught += breaches
        return refusals.compose(self._context, self._sites, breaches, kind, self._origin.room, ending)
