"""suggest."""

from __future__ import annotations

from collections.abc import Sequence

import click

from memjog.api import Memjog
from memjog.fronts.cli.options import complete_name, json_option, pass_memjog, scope_option
from memjog.fronts.cli.output import print_json, say, warn
from memjog.memory.rules import described
from memjog.memory.text import counted
from memjog.suggestions.suggestion import Suggestion


@click.command("suggest")
@click.argument("name", required=False, shell_complete=complete_name)
@click.option("--apply", is_flag=True, help="Add surfaces and cues, as one step; rules go to the inbox.")
@click.option("--no-model", is_flag=True, help="Do not ask the configured model.")
@click.option("--show", "stage", metavar="STAGE", help="Print what a stage of `/memjog suggest` would give the agent.")
@scope_option
@json_option
@pass_memjog
def suggest_command(
    memjog: Memjog, name: str | None, apply: bool, no_model: bool, stage: str | None, scope: str | None, as_json: bool
) -> None:
    """Propose when each memory should reach an agent.

    With `extract_model` set, it proposes cues and rules too.

    `/memjog suggest`, typed in an agent, does more and needs no model of its own. Its stages are rules, history, tidy
    and cues.
    """
    if stage is not None:
        if name or apply or scope or as_json:
            raise click.UsageError("--show goes with no NAME, --apply, --scope or --json.")
        return say(memjog.upkeep.suggest_stage(stage))
    found = memjog.upkeep.suggest(name, scope=scope, apply=apply, model=not no_model, warn=warn)
    if as_json:
        return print_json(found)
    for suggestion in found:
        _show(suggestion)
    if not found:
        say("There is nothing to suggest.")
    elif apply:
        _say_what_changed(found)
    else:
        say("Nothing was changed. `memjog suggest --apply` adds these; give a name to add one memory's.")
    if not (no_model or memjog.settings("extract_model")["extract_model"]):
        say("Cues and rules take a model: type `/memjog suggest` in your agent, or set `extract_model`.")
    return None


def _show(suggestion: Suggestion) -> None:
    say(f"{suggestion.name} ({suggestion.scope})", bold=True)
    for surface, reason in zip(suggestion.surfaces, suggestion.reasons, strict=True):
        say(f"  on {surface.on} {', '.join(surface.match)}: {reason}")
    for cue in suggestion.cues:
        say(f"  cue: {cue}")
    for sentence in described(suggestion.rules):
        say(f"  rule: {sentence}")


def _say_what_changed(found: Sequence[Suggestion]) -> None:
    applied = [suggestion for suggestion in found if suggestion.applied]
    if applied:
        added = " and ".join(key for key in ("surfaces", "cues") if any(getattr(each, key) for each in applied))
        say(f"Added {added} to {counted(len(applied), 'memory')}. `memjog undo` takes that back.")
    if waiting := sum(bool(suggestion.proposal) for suggestion in found):
        say(f"The rules for {counted(waiting, 'memory')} are not in force until you accept them in `memjog review`.")
    if left := sum(not (suggestion.applied or suggestion.proposal) for suggestion in found):
        say(f"{counted(left, 'memory')} did not change: see `memjog review` for approval, `memjog check` for faults.")
