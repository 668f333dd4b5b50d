"""review."""

from __future__ import annotations

import shutil
import sys
from typing import Any

import click

from memjog.api import Memjog
from memjog.api.inbox import Inbox
from memjog.approvals.proposals import Proposal
from memjog.errors import MemjogError, NotFoundError
from memjog.fronts import proposal_words
from memjog.fronts.cli.options import json_option, pass_memjog
from memjog.fronts.cli.output import print_diff, print_json, print_table, say, warn
from memjog.fronts.cli.write import read_text
from memjog.memory.text import counted, one_line, printable, shorten

_ALL = "all"
_REPLAY_SECONDS = 20
_SHORTEST_ID_OF_DIGITS = 4
_CHOICES = {
    "a": "[a]ccept",
    "m": "accept as re[m]inder",
    "e": "[e]dit",
    "c": "[c]hange scope",
    "r": "[r]eject",
    "s": "[s]kip",
    "q": "[q]uit",
}


@click.command("review")
@click.option("--accept", multiple=True, metavar="ID", help="Accept this proposal, or `all`. Repeatable.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject this proposal, or `all`. Repeatable.")
@click.option("--scope", metavar="SCOPE", help="With --accept ID, save it there instead; else only this scope's.")
@click.option("--text", help="With --accept ID, save this text instead; `-` reads stdin.")
@click.option("--name", help="With --accept ID, save it under this name instead.")
@click.option("--remind", is_flag=True, help="With --accept, make reminders of the rules that would refuse or ask.")
@click.option("--force", is_flag=True, help="Accept over a conflict. History keeps what is replaced.")
@json_option
@pass_memjog
def review_command(
    memjog: Memjog, accept: tuple[str, ...], reject: tuple[str, ...], scope: str | None, as_json: bool, **changes: Any
) -> None:
    """Accept or reject the changes that wait for you."""
    _check_options(accept, reject, changes)
    inbox = memjog.inbox
    if accept or reject:
        if changes["text"] == "-":
            changes["text"] = read_text()
        return _settle(inbox, accept, reject, scope, changes, as_json)
    for problem in inbox.problems():
        warn(problem)
    waiting = inbox.list(scope=scope)
    if as_json:
        return print_json(waiting)
    if not waiting:
        return say("Nothing is waiting here.")
    review = _Review(inbox, waiting)
    return review.ask() if sys.stdin.isatty() and sys.stdout.isatty() else review.print_all()


def _check_options(accept: tuple[str, ...], reject: tuple[str, ...], changes: dict[str, Any]) -> None:
    if (changes["text"] is not None or changes["name"]) and (len(accept) != 1 or _ALL in accept):
        raise click.UsageError("--text and --name go with one --accept ID.")
    if changes["remind"] and not accept:
        raise click.UsageError("--remind goes with --accept.")
    if set(accept) & set(reject):
        raise click.UsageError("A proposal is either accepted or rejected.")
    for id in (*accept, *reject):
        if id.isdigit() and len(id) < _SHORTEST_ID_OF_DIGITS:
            raise click.UsageError(
                f"Nothing was changed: `{id}` looks like a place in a list, which shifts as proposals come and go. "
                "Give the id that `memjog review` shows."
            )


def _settle(
    inbox: Inbox,
    accept: tuple[str, ...],
    reject: tuple[str, ...],
    scope: str | None,
    changes: dict[str, Any],
    as_json: bool,
) -> None:
    """Those named by id go first, so that `all` means all the others. One that fails does not stop the rest."""
    done: list[dict[str, Any]] = []
    failures: list[str] = []

    def settle(id: str, *, accepted: bool, to_scope: str | None = None) -> None:
        try:
            done.append(inbox.accept(id, scope=to_scope, **changes).to_json() if accepted else _reject(inbox, id))
        except MemjogError as error:
            failures.append(str(error))

    named = tuple(id for id in (*accept, *reject) if id != _ALL)
    for id in named:
        settle(id, accepted=id in accept, to_scope=scope)
    if _ALL in (*accept, *reject):
        for proposal in inbox.list(scope=scope):
            if not proposal.id.startswith(named):
                settle(proposal.id, accepted=_ALL in accept)
    if as_json:
        print_json(done)
    elif done or not failures:
        say("\n".join(result["message"] for result in done) or "Nothing is waiting here.")
    if failures:
        raise MemjogError("\n".join(dict.fromkeys(failures)))


def _reject(inbox: Inbox, id: str) -> dict[str, Any]:
    proposal = inbox.reject(id)
    message = f"Rejected the proposal for {proposal.name} in {proposal.scope}."
    return proposal.to_json() | {"status": "rejected", "message": message}


class _Review:
    """The proposals that were waiting when it began, each under a number that stays the same to its end."""

    def __init__(self, inbox: Inbox, waiting: list[Proposal]) -> None:
        self._inbox, self._numbered = inbox, dict(enumerate(waiting, 1))
        if sys.stderr.isatty() and any(proposal.rules for proposal in waiting):
            say("Trying the rules on your past conversations...", dim=True, err=True)
        self._replays = inbox.replays([proposal.id for proposal in waiting], seconds=_REPLAY_SECONDS)

    def print_all(self) -> None:
        if len(self._numbered) > 1:
            self._print_lines(self._numbered, by_id=True)
        for proposal in self._numbered.values():
            self._print(proposal)
        count = counted(len(self._numbered), "proposal")
        say(f"{count} waiting. Settle with `memjog review --accept ID` or `--reject ID`.")

    def ask(self) -> None:
        if any(proposal.suggested for proposal in self._numbered.values()):
            self._from_one_screen()
        else:
            self._step_through()
        if left := len(self._inbox.list()):
            say(f"{counted(left, 'proposal')} still waiting.")

    def _from_one_screen(self) -> None:
        while waiting := self._still_waiting():
            self._print_lines(waiting)
            choices = click.Choice(["a", "s", "q", *map(str, waiting)], case_sensitive=False)
            question = "[a]ccept all, open one by its number, [s]tep through them, [q]uit"
            answer = click.prompt(question, type=choices, default="q", show_choices=False)
            if answer == "a":
                accepted = self._inbox.accept_all(proposal.id for proposal in waiting.values())
                say(f"Accepted {counted(len(accepted), 'proposal')}.")
                if len(accepted) < len(waiting):
                    say("A removal, a conflict, or a change that came by sync is accepted only on its own.\n")
            elif answer == "s":
                return self._step_through()
            elif answer == "q" or not self._open(int(answer)):
                break
        return None

    def _step_through(self) -> None:
        if len(self._numbered) > 1 and not any(proposal.suggested for proposal in self._numbered.values()):
            self._print_lines(self._numbered)
        for number in self._numbered:
            if not self._open(number):
                break

    def _still_waiting(self) -> dict[int, Proposal]:
        now = {proposal.id: proposal for proposal in self._inbox.list()}
        return {number: now[listed.id] for number, listed in self._numbered.items() if listed.id in now}

    def _print_lines(self, waiting: dict[int, Proposal], *, by_id: bool = False) -> None:
        width = max(30, (shutil.get_terminal_size((160, 24)).columns - 30) // 2)
        rows = []
        for number, proposal in waiting.items():
            replay = self._replays.get(proposal.id)
            gist = shorten(proposal_words.gist(proposal), min(width, 60))
            label = proposal.id if by_id else number
            rows.append((label, gist, proposal_words.tally(proposal, replay), proposal_words.effect(proposal, replay)))
        print_table(rows)
        if read := max((replay.conversations for replay in self._replays.values()), default=0):
            say(f"`broken` counts what agents did in your latest {counted(read, 'conversation')} here.", dim=True)
        say()

    def _print(self, proposal: Proposal, place: str = "") -> None:
        say(f"{place}{proposal.id}: {proposal_words.headline(proposal)}", bold=True)
        say(one_line(f"From {proposal.by}, {proposal.at}. It waits because {proposal.reason}."), dim=True)
        for line in proposal_words.particulars(proposal, self._replays.get(proposal.id)):
            say(line)
        if proposal.conflict:
            say("Conflict: the memory has changed since. Accepting would do this to it:", fg="yellow")
        print_diff(proposal.diff, "  ")
        say()

    def _open(self, number: int) -> bool:
        """Show one in full and ask about it. Returns whether the person wants to go on."""
        try:
            proposal = self._inbox.read(self._numbered[number].id)  # an earlier answer may have changed its target
        except NotFoundError:
            return True
        self._print(proposal, f"[{number}/{len(self._numbered)}] ")
        goes_on = _ask_about(self._inbox, proposal)
        say()
        return goes_on


def _ask_about(inbox: Inbox, proposal: Proposal) -> bool:
    """Returns whether the person wants to go on."""
    offered = {"m": proposal.blocks, "e": not proposal.removes, "c": not proposal.removes}
    keys = [key for key in _CHOICES if offered.get(key, True)]
    question = ", ".join(_CHOICES[key] for key in keys)
    changes: dict[str, Any] = {}
    while True:
        key = click.prompt(question, type=click.Choice(keys, case_sensitive=False), default="s", show_choices=False)
        if key in "sq":
            return bool(key == "s")
        if key == "c":
            changes["scope"] = click.prompt("Scope", default=printable(changes.get("scope", proposal.scope)))
        elif key == "e":
            edited = click.edit(changes.get("text", proposal.text), extension=".md")
            changes |= {"text": edited} if edited else {}
            say(f"The text is now:\n{edited.strip()}" if edited else "The text is as it was.")
        elif _try_to_settle(inbox, proposal, key, changes):
            return True


def _try_to_settle(inbox: Inbox, proposal: Proposal, key: str, changes: dict[str, Any]) -> bool:
    force = proposal.conflict and "scope" not in changes  # the conflict was shown with its diff
    try:
        if key == "r":
            say(_reject(inbox, proposal.id)["message"])
        else:
            say(inbox.accept(proposal.id, force=force, remind=key == "m", **changes).message)
    except MemjogError as error:
        warn(str(error))
        return False
    return True
