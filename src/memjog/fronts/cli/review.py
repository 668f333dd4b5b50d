"""review."""

from __future__ import annotations

import sys
from contextlib import suppress
from typing import Any

import click

from memjog.api import Memjog
from memjog.api.inbox import Inbox
from memjog.approvals.proposals import Proposal
from memjog.errors import MemjogError
from memjog.fronts.cli.options import json_option, pass_memjog
from memjog.fronts.cli.output import print_diff, print_json, say, warn
from memjog.fronts.cli.rules import print_replay
from memjog.memory.text import counted, one_line, printable

_ALL = "all"
_CHOICES = {"a": "accept", "e": "edit", "c": "change scope", "r": "reject", "s": "skip", "q": "quit"}


@click.command("review")
@click.option("--accept", multiple=True, metavar="ID", help="Accept this proposal, or `all`. Repeatable.")
@click.option("--reject", multiple=True, metavar="ID", help="Reject this proposal, or `all`. Repeatable.")
@click.option("--scope", metavar="SCOPE", help="With --accept ID, save it there instead; else only this scope's.")
@click.option("--text", help="With --accept ID, save this text instead; `-` reads stdin.")
@click.option("--name", help="With --accept ID, save it under this name instead.")
@click.option("--force", is_flag=True, help="Accept over a conflict. History keeps what is replaced.")
@json_option
@pass_memjog
def review_command(
    memjog: Memjog, accept: tuple[str, ...], reject: tuple[str, ...], scope: str | None, as_json: bool, **changes: Any
) -> None:
    """Accept or reject the changes that wait for you."""
    if (changes["text"] is not None or changes["name"]) and (len(accept) != 1 or _ALL in accept):
        raise click.UsageError("--text and --name go with one --accept ID.")
    if set(accept) & set(reject):
        raise click.UsageError("A proposal is either accepted or rejected.")
    if changes["text"] == "-":
        changes["text"] = sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape")
    inbox = memjog.inbox
    if accept or reject:
        _settle(inbox, accept, reject, scope, changes, as_json)
        return
    for problem in inbox.problems():
        warn(problem)
    waiting = inbox.list(scope=scope)
    if as_json:
        print_json(waiting)
    elif not waiting:
        say("Nothing is waiting here.")
    elif sys.stdin.isatty() and sys.stdout.isatty():
        _step_through(memjog, waiting)
    else:
        for proposal in waiting:
            _show(memjog, proposal)
        say(f"{counted(len(waiting), 'proposal')} waiting. Settle with `memjog review --accept ID` or `--reject ID`.")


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
    orders = [*((id, True) for id in accept), *((id, False) for id in reject)]
    for given, accepted in sorted(orders, key=lambda order: order[0] == _ALL):
        named = [id for id, _ in orders if id != _ALL]
        ids = [p.id for p in inbox.list(scope=scope) if not p.id.startswith(tuple(named))] if given == _ALL else [given]
        for id in ids:
            try:
                if accepted:
                    done.append(inbox.accept(id, scope=None if given == _ALL else scope, **changes).to_json())
                else:
                    done.append(_reject(inbox, id))
            except MemjogError as error:
                failures.append(str(error))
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


def _show(memjog: Memjog, proposal: Proposal, place: str = "") -> None:
    verb = "forget" if proposal.removes else "move to" if proposal.action == "move" else "save"
    more = f" and {len(proposal.others)} more" if proposal.others and proposal.action != "move" else ""
    verb = "replace" if proposal.replaces and verb == "save" else verb
    say(one_line(f"{place}{proposal.id}: {verb} {proposal.name}{more} in {proposal.scope}"), bold=True)
    say(one_line(f"From {proposal.by}, {proposal.at}. It waits because {proposal.reason}."), dim=True)
    if proposal.quote:
        say(f"You said: “{one_line(proposal.quote)}”")
    for sentence in proposal.rules_in_words:
        say(f"Rule: {one_line(sentence)}")
    if proposal.rules and not proposal.removes and memjog.conversations.is_indexed():
        with suppress(MemjogError):  # a rule that is off has been shown as such
            print_replay(memjog.rules.replay_proposal(proposal.id), 3)
    if proposal.conflict:
        say("Conflict: the memory has changed since. Accepting would do this to it:", fg="yellow")
    print_diff(proposal.diff, "  ")
    say()


def _step_through(memjog: Memjog, waiting: list[Proposal]) -> None:
    inbox = memjog.inbox
    for number, listed in enumerate(waiting, 1):
        try:
            proposal = inbox.read(listed.id)  # an earlier answer may have changed its target
        except MemjogError:
            continue
        _show(memjog, proposal, f"[{number}/{len(waiting)}] ")
        if not _ask(inbox, proposal):
            break
        say()
    if left := len(inbox.list()):
        say(f"{counted(left, 'proposal')} still waiting.")


def _ask(inbox: Inbox, proposal: Proposal) -> bool:
    """Whether to go on to the next."""
    keys = [key for key in _CHOICES if not (proposal.removes and key in "ec")]
    question = ", ".join(f"[{key}]{_CHOICES[key][1:]}" for key in keys)
    changes: dict[str, Any] = {}
    while True:
        key = click.prompt(question, type=click.Choice(keys, case_sensitive=False), default="s", show_choices=False)
        if key in "sq":
            return bool(key == "s")
        if key == "c":
            changes["scope"] = click.prompt("Scope", default=printable(changes.get("scope", proposal.scope)))
            continue
        if key == "e":
            edited = click.edit(changes.get("text", proposal.text), extension=".md")
            changes |= {"text": edited} if edited else {}
            say(f"The text is now:\n{edited.strip()}" if edited else "The text is as it was.")
            continue
        try:
            # A conflict was shown with its diff, so accepting it is the person's choice.
            if key == "a":
                say(inbox.accept(proposal.id, force=proposal.conflict and "scope" not in changes, **changes).message)
            else:
                say(_reject(inbox, proposal.id)["message"])
            return True
        except MemjogError as error:
            warn(str(error))
