"""`memjog extract`."""

from __future__ import annotations

import signal
import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from memjog.api import Memjog
from memjog.errors import MemjogError
from memjog.extraction.stretches import Tally
from memjog.fronts.cli.options import json_option, pass_memjog
from memjog.fronts.cli.output import print_json, say, warn
from memjog.memory.rules import described
from memjog.memory.text import counted, one_line

if TYPE_CHECKING:
    from memjog.extraction.mining import Mined
    from memjog.extraction.questions import Question


@click.command("extract")
@click.argument("transcript", required=False)
@click.option("--past", is_flag=True, help="Read all of this project's conversations, oldest first.")
@click.option("--dry-run", is_flag=True, help="Ask the model and show what it finds, but keep nothing.")
@click.option("--print-prompt", is_flag=True, help="Show what would be sent, and call no model.")
@click.option("--again", is_flag=True, help="Read from the start, not from where the last run ended.")
@json_option
@pass_memjog
def extract_command(
    memjog: Memjog, transcript: str | None, past: bool, dry_run: bool, print_prompt: bool, again: bool, as_json: bool
) -> None:
    """Propose memories from what you told your agents.

    Reads what is new in TRANSCRIPT, by default in this project's latest conversation, with the
    model that `extract_model` names. What it finds waits in `memjog review`.
    """
    if transcript is not None and past:
        raise click.UsageError("Give TRANSCRIPT or --past, not both.")
    project = click.get_current_context().params["project"]
    if print_prompt:
        tally = Tally()
        questions = memjog.extraction.questions(
            transcript, past=past, again=again, tally=tally, warn=warn, project=project
        )
        _print_questions(list(questions), as_json)
        if tally.redactions:
            warn(f"{counted(tally.redactions, 'secret')} would be redacted before the call.")
        _warn_of_gaps(tally, "")
        return
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that a host's program is ended too
    progress = None if as_json else partial(_print_mined, dry_run=dry_run)
    results = memjog.extraction.run(
        transcript, past=past, dry_run=dry_run, again=again, progress=progress, warn=warn, project=project
    )
    if as_json:
        print_json(results)
    errors = {str(mined.error): mined.transcript for mined in results if mined.error}
    if not as_json and (not errors or any(mined.lessons for mined in results)):
        say(_summary(results, dry_run))
    if errors:
        raise MemjogError("\n".join(f"{path} was not read to its end. {error}" for error, path in errors.items()))


def _print_questions(questions: list[Question], as_json: bool) -> None:
    if as_json:
        print_json([vars(question) | {"tokens": question.tokens} for question in questions])
        return
    for question in questions[:1]:
        say(f"{question.instructions}\n", dim=True)
    for question in questions:
        say(f"{question.text}\n")
    tokens = sum(question.tokens for question in questions)
    say(f"That would take {counted(len(questions), 'call')} and about {counted(tokens, 'token')}. Nothing was sent.")


def _print_mined(mined: Mined, dry_run: bool) -> None:
    if mined.calls:
        say(f"{mined.transcript} {mined.session}".strip(), bold=True)
    for lesson in mined.lessons:
        outcome = lesson.outcome
        verb = "Found" if dry_run else "Proposed" if outcome.proposal else outcome.status.capitalize()
        say(f"  {verb} {outcome.name} in {outcome.scope}: {one_line(outcome.memory.body)}")
        for rule in described(outcome.memory.rules):
            say(f"    Rule: {rule}")
        say(f"    {'The error' if lesson.is_pitfall else 'You said'}: {lesson.quote}", dim=True)
    for dropped in mined.dropped:
        say(f"  Dropped, since {dropped.reason}: {dropped.text}", dim=True)
    if mined.redactions and mined.calls:
        say(f"  {counted(mined.redactions, 'secret')} redacted before the call.")
    _warn_of_gaps(mined, f"{mined.transcript}: ")


def _warn_of_gaps(tally: Tally, where: str) -> None:
    if tally.shortened:
        warn(f"{where}the middle of {counted(tally.shortened, 'long message')} was left out.")
    if tally.unreadable:
        warn(f"{where}passed over {counted(tally.unreadable, 'damaged or very long line')}.")


def _summary(results: list[Mined], dry_run: bool) -> str:
    if not results:
        return "No conversation was found. Run this in the project's folder, or name a transcript."
    calls = sum(mined.calls for mined in results)
    if not calls:
        return f"Nothing new in {counted(len(results), 'conversation')}, so no model was called."
    outcomes = [lesson.outcome for mined in results for lesson in mined.lessons]
    cost = f"{counted(calls, 'call')}, {counted(sum(mined.tokens for mined in results), 'token')}"
    if dry_run:
        return f"Found {counted(len(outcomes), 'memory')} ({cost}). This was a dry run: nothing was kept."
    if proposed := sum(bool(outcome.proposal) for outcome in outcomes):
        return f"Proposed {counted(proposed, 'memory')} ({cost}). See `memjog review`."
    return f"Saved {counted(len(outcomes), 'memory')} ({cost})." if outcomes else f"Nothing to keep ({cost})."
